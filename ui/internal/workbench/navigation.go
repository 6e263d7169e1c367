package workbench

import (
	"image"
	"math"
	"slices"

	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

const (
	zoomStep = 1.5
	panStep  = 0.15 // the part of the time in sight that one key pans by
)

// showTime moves the timeline, and those that are linked to it.
func (w *Workbench) showTime(span trace.Span, gesture string) {
	w.trace().Zoom(w.timeline().ID, model.Zoom{Span: span, Gesture: gesture})
}

func (w *Workbench) visibleTime() trace.Span { return w.trace().Range(w.timeline()) }

// zoom keeps the picked place where it is, if it is in sight, and else the middle.
func (w *Workbench) zoom(factor float64) {
	span := w.visibleTime()
	pick := w.trace().Pick
	part := 0.5
	if pick.View != 0 && span.From <= pick.From && pick.From < span.To {
		part = float64(pick.From-span.From) / float64(span.Duration())
	}
	w.showTime(model.Scaled(span, factor, part), "keys")
}

func (w *Workbench) hasSelection() bool {
	return w.hasTimeline() && (w.hasPick() || !model.IsEmpty(w.trace().Region))
}

// fitSelection shows the measured interval, or else the picked burst, with a margin.
func (w *Workbench) fitSelection() {
	span := w.trace().Region
	if model.IsEmpty(span) {
		span = w.trace().Pick.Burst
	}
	w.showTime(model.Scaled(span, 1.2, 0.5), "")
}

// table returns the pane of the selected view, or nil if that is no table on screen.
func (w *Workbench) table() *pane.Table {
	table, _ := w.workspaces[w.trace()].pane(w.view().ID).(*pane.Table)
	return table
}

// move scrolls the selected table, or else pans the timeline.
func (w *Workbench) move(right, down int) {
	switch table := w.table(); {
	case table != nil:
		table.Scroll(image.Pt(right, down))
	case !w.hasTimeline():
	case right != 0:
		w.showTime(model.Shifted(w.visibleTime(), panStep*float64(right)), "keys")
	default:
		w.moveRows(down)
	}
}

func (w *Workbench) page(direction int) {
	if table := w.table(); table != nil {
		table.Scroll(image.Pt(0, direction*max(1, table.Layout.Sight.Dy()-1)))
	} else if w.hasTimeline() {
		w.moveRows(direction * int(w.trace().RowSpan(w.timeline()).Duration()))
	}
}

func (w *Workbench) moveRows(by int) {
	t := w.trace()
	v := w.timeline()
	rows := t.RowSpan(v)
	rows.From, rows.To = rows.From+int64(by), rows.To+int64(by)
	t.Zoom(v.ID, model.Zoom{Rows: t.RowsIn(v, rows), SetRows: true, Gesture: "keys"})
}

// toEdge goes to the start (-1) or the end (1) of the selected table, or else of the trace.
func (w *Workbench) toEdge(direction int) {
	if table := w.table(); table != nil {
		table.Scroll(image.Pt(0, direction*math.MaxInt32/2))
	} else if w.hasTimeline() {
		from := int64(max(0, direction)) * w.trace().Info().End
		w.showTime(trace.Span{From: from, To: from + w.visibleTime().Duration()}, "")
	}
}

// stepBurst picks the burst before (-1) or after (1) the picked one.
func (w *Workbench) stepBurst(direction int) {
	pick := w.trace().Pick
	time := pick.Burst.To
	if direction < 0 {
		time = pick.Burst.From - 1
	}
	w.trace().GoTo(pick.View, pick.Row, time)
}

func (w *Workbench) selectNeighbour(direction int) {
	t := w.trace()
	i := slices.IndexFunc(t.Views, func(v model.View) bool { return v.ID == t.Selected })
	next := (i + direction + len(t.Views)) % len(t.Views)
	t.Select(t.Views[next].ID)
}

func (w *Workbench) hasOtherTrace() bool { return len(w.model.Traces) > 1 }

func (w *Workbench) nextTrace() {
	traces := w.model.Traces
	next := (slices.Index(traces, w.trace()) + 1) % len(traces)
	w.model.Show(traces[next])
}
