package trace

// A Span is a range of time in a trace's unit, from From up to To.
type Span struct{ From, To int64 }

// Duration returns the length of the span.
func (s Span) Duration() int64 { return s.To - s.From }

// Clip returns the part of the span that lies in another. It takes no time if there is none.
func (s Span) Clip(other Span) Span {
	from := max(s.From, other.From)
	return Span{From: from, To: max(from, min(s.To, other.To))}
}
