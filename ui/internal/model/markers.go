package model

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/trace"
)

// ReportText is what the user has written for the report. Sessions store it.
type ReportText struct {
	Title   string `json:"title,omitempty"`
	Remarks string `json:"remarks,omitempty"`
}

// AddMarker keeps a note about a span, or about a moment if that is empty.
func (t *Trace) AddMarker(m figure.Mark) {
	t.Markers = append(slices.Clone(t.Markers), m)
	sortMarkers(t.Markers)
	t.model.OnChange()
}

// RemoveMarker removes a marker, if the trace has it.
func (t *Trace) RemoveMarker(m figure.Mark) {
	if i := slices.Index(t.Markers, m); i >= 0 {
		t.Markers = slices.Concat(t.Markers[:i], t.Markers[i+1:])
		t.model.OnChange()
	}
}

// ShowMarker zooms to a marker's span, or brings its moment to the middle.
func (t *Trace) ShowMarker(m figure.Mark) {
	const widening = 1.2
	if !IsEmpty(m.Span) {
		t.ShowTime(Scaled(m.Span, widening, 0.5))
		return
	}
	half := t.Covered(VisibleRange).Duration() / 2
	t.ShowTime(trace.Span{From: m.From - half, To: m.From + half})
}

func sortMarkers(markers []figure.Mark) {
	slices.SortStableFunc(markers, func(a, b figure.Mark) int { return cmp.Compare(a.From, b.From) })
}

type savedMarker struct {
	Range [2]int64 `json:"range"` // from and to
	Note  string   `json:"note"`
}

func (t *Trace) saveMarkers() (saved []savedMarker) {
	for _, m := range t.Markers {
		saved = append(saved, savedMarker{Range: [2]int64{m.From, m.To}, Note: m.Label})
	}
	return saved
}

// restoreMarkers keeps also those that lie past the trace's end, so that no note is lost.
func (t *Trace) restoreMarkers(saved []savedMarker) {
	t.Markers = nil
	for _, m := range saved {
		from := max(0, m.Range[0])
		t.Markers = append(t.Markers, figure.Mark{Span: trace.Span{From: from, To: max(from, m.Range[1])}, Label: m.Note})
	}
	sortMarkers(t.Markers)
}
