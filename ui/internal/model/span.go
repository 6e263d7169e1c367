package model

import (
	"math"

	"github.com/prvlens/prvlens/trace"
)

const (
	// minSpan is the least time that a view shows, in the trace's unit.
	minSpan = 4
	// maxSpan keeps the ends of a stretched span within an int64.
	maxSpan = 1 << 61
)

// IsEmpty reports whether a span covers no time. The model uses an empty span for "none".
func IsEmpty(s trace.Span) bool { return s.From >= s.To }

// TimeAt returns the time that lies a part of the way through a span.
func TimeAt(s trace.Span, part float64) int64 {
	return s.From + int64(math.Floor(part*float64(s.Duration())))
}

// Shifted returns a span moved by a part of its length.
func Shifted(s trace.Span, part float64) trace.Span {
	by := int64(math.Round(part * float64(s.Duration())))
	return trace.Span{From: s.From + by, To: s.To + by}
}

// Scaled returns a span stretched about the time that lies a part of the way through it.
func Scaled(s trace.Span, factor, part float64) trace.Span {
	length := float64(s.Duration())
	scaled := min(math.Round(length*factor), maxSpan)
	if factor > 1 { // rounding must not keep a short span from growing
		scaled = max(scaled, length+1)
	}
	from := s.From + int64(math.Round(part*(length-scaled)))
	return trace.Span{From: from, To: from + int64(scaled)}
}

// Within returns a span moved, and if need be cut, to lie between 0 and end.
func Within(s trace.Span, end int64) trace.Span {
	length := min(max(s.Duration(), minSpan), end)
	from := max(0, min(s.From, end-length))
	return trace.Span{From: from, To: from + length}
}
