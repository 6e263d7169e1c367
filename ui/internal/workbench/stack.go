package workbench

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// stack lays timelines out from the top, and shares the spare height by weight.
type stack struct {
	slots []slot
	lead  int // the position of the first timeline in sight
}

// A slot is the room that a timeline asks for.
type slot struct{ least, weight float32 }

// rulerHeight is the extra height of the first timeline in sight, which shows the ruler for those below it.
const rulerHeight = 22

// top returns where a timeline begins if all have their least height.
func (s *stack) top(position int) (y float32) {
	for _, slot := range s.slots[:position] {
		y += slot.least
	}
	return y
}

func (s *stack) MinSize(objects []fyne.CanvasObject) fyne.Size {
	size := fyne.NewSize(0, rulerHeight+s.top(len(s.slots)))
	for _, o := range objects {
		size.Width = max(size.Width, o.MinSize().Width)
	}
	return size
}

func (s *stack) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var total float32
	for _, slot := range s.slots {
		total += slot.weight
	}
	spare := max(0, size.Height-s.MinSize(objects).Height)
	var y float32
	for i, o := range objects {
		height := s.slots[i].least
		if total > 0 {
			height += float32(int(spare * s.slots[i].weight / total)) // whole units keep the edges sharp
		} else if i == len(objects)-1 {
			height += spare
		}
		if i == min(s.lead, len(objects)-1) {
			height += rulerHeight
		}
		o.Move(fyne.NewPos(0, y))
		o.Resize(fyne.NewSize(size.Width, height))
		y += height
	}
}

// stacked returns the timelines that the stack holds.
func (ws *workspace) stacked() []*model.View {
	t := ws.trace
	if v := t.Timeline(); t.Maximised == model.TimelineMaximised && v != nil && !v.Detached {
		return []*model.View{v}
	}
	return t.DockedTimelines()
}

func (ws *workspace) slotOf(v *model.View) slot {
	rows := v.NumRows(ws.trace.Info())
	isOfProfiler := v.RowSet != view.EveryRow
	if isOfProfiler && !v.Unfolded { // Its rows follow a click, which must not move the timelines under the pointer.
		rows = ws.trace.NumAllRows(v)
	}
	switch {
	case v.Height > 0 && ws.trace.Maximised == model.NothingMaximised:
		return slot{least: max(v.Height, pane.LeastHeight)}
	case v.Unfolded && isOfProfiler && rows == 1:
		return slot{least: 1.5 * pane.LeastHeight, weight: 3}
	case v.Unfolded:
		return slot{least: 2 * pane.LeastHeight, weight: 2}
	case rows <= 2:
		return slot{least: pane.LeastHeight, weight: 0.5}
	case isOfProfiler && v.Style.Colors == timeline.Code: // Its rows differ, and each should show its name.
		return slot{least: pane.LeastHeight, weight: min(9, float32(rows)/2)}
	}
	return slot{least: pane.LeastHeight, weight: 1}
}

func (ws *workspace) syncTimelines() {
	var objects []fyne.CanvasObject
	var slots []slot
	views := ws.stacked()
	for _, v := range views {
		objects = append(objects, ws.pane(v.ID).Object())
		slots = append(slots, ws.slotOf(v))
	}
	if len(views) == 0 {
		objects = []fyne.CanvasObject{ws.noTimelines}
		slots = []slot{{weight: 1}}
	}
	hasMarkers := len(views) > 0 && len(ws.trace.Markers) > 0
	if !slices.Equal(slots, ws.stack.slots) || !slices.Equal(objects, ws.timelines.Objects) || hasMarkers != ws.markers.Visible() {
		if len(slots) != len(ws.stack.slots) {
			ws.revealed = 0
		}
		ws.stack.slots = slots
		ws.timelines.Objects = objects
		kit.SetVisible(ws.overview.Surface, len(views) > 0)
		kit.SetVisible(ws.focus.Surface, len(views) > 0)
		kit.SetVisible(ws.markers.Surface, hasMarkers)
		ws.upper.Refresh()
	}
	if v := ws.trace.Timeline(); v != nil && v.ID != ws.revealed && !v.Detached {
		ws.revealed = v.ID
		ws.reveal(slices.Index(views, v))
	}
	ws.syncRulers()
}

// reveal scrolls no further than it takes to show all of a timeline.
func (ws *workspace) reveal(position int) {
	room := ws.scroll.Size().Height
	bottom := ws.stack.top(position+1) + rulerHeight
	y := min(ws.stack.top(position), max(ws.scroll.Offset.Y, bottom-room))
	if room > 0 && y != ws.scroll.Offset.Y {
		ws.scroll.ScrollToOffset(fyne.NewPos(0, y))
	}
}

// syncRulers keeps a ruler in sight as the timelines scroll, when all have their least height.
func (ws *workspace) syncRulers() {
	views := ws.stacked()
	lead := 0
	for lead < len(views)-1 && ws.stack.top(lead) < ws.scroll.Offset.Y {
		lead++
	}
	for i, v := range views {
		ws.pane(v.ID).(*pane.Timeline).Lead(i == lead)
	}
	if lead != ws.stack.lead {
		ws.stack.lead = lead
		ws.stack.Layout(ws.timelines.Objects, ws.timelines.Size())
	}
}

// resize gives a timeline a height. Those above it keep theirs, so that its lower edge follows the pointer.
func (ws *workspace) resize(id int, height float32) {
	if ws.trace.Maximised != model.NothingMaximised {
		return
	}
	heights := map[int]float32{}
	for i, v := range ws.stacked() {
		heights[v.ID] = ws.timelines.Objects[i].Size().Height
		if v.ID == id {
			heights[v.ID] = height
		}
		if i == ws.stack.lead {
			heights[v.ID] -= rulerHeight
		}
		if v.ID == id {
			heights[id] = max(heights[id], pane.LeastHeight)
			ws.trace.SetHeights(heights)
			return
		}
	}
}

// drop moves a timeline to the place of the one that lies some distance below its top.
func (ws *workspace) drop(id int, distance float32) {
	y := ws.pane(id).Object().Position().Y + distance
	var target *model.View
	for i, v := range ws.stacked() {
		if i == 0 || ws.timelines.Objects[i].Position().Y <= y {
			target = v
		}
	}
	ws.trace.MoveTo(id, target.ID)
}

// shareHeights takes from all timelines the heights that the user gave them.
func (w *Workbench) shareHeights() {
	heights := map[int]float32{}
	for _, v := range w.trace().Views {
		heights[v.ID] = 0
	}
	w.trace().SetHeights(heights)
}
