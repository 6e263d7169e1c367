package trace

// A Span is a range of time in a trace's unit, from From up to To.
type Span struct{ From, To int64 }

// Duration returns the length of the span.
func (s Span) Duration() int64 { return s.To - s.From }

// Overlap returns for how long an interval lies inside the span.
func (s Span) Overlap(begin, end int64) int64 {
	return max(0, min(end, s.To)-max(begin, s.From))
}
