package pane

import (
	"slices"

	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// mark lays over the painting the measured interval, the picked burst, the drag and the cursor.
func (p *Timeline) mark() {
	if p.view() == nil || p.Plot.Empty() {
		return
	}
	boxes := slices.Concat(p.markerBoxes(), p.regionBoxes(), p.linkBoxes(), p.pickBoxes())
	switch cursor := p.env.cursor; {
	case p.gesture != nil:
		boxes = append(boxes, band(p.gesture.area, p.Px(1))...)
	case cursor.trace == p.trace:
		line := p.axis().area(trace.Span{From: cursor.time, To: cursor.time})
		boxes = append(boxes, kit.Box{Area: line, Fill: kit.Veil(kit.Colors().Text, 0.55)})
	}
	p.SetBoxes(boxes)
}

// regionBoxes returns the boxes that mark the measured interval.
func (p *Timeline) regionBoxes() []kit.Box {
	if model.IsEmpty(p.trace.Region) {
		return nil
	}
	area := p.axis().area(p.trace.Region)
	area.Min.Y = p.Ruler.Min.Y
	c := kit.Colors().Warning
	return append(outline(area, p.Px(1), c), kit.Box{Area: area, Fill: kit.Veil(c, 0.12)})
}

// linkBoxes returns the line that joins the picked slice to its launch, or to its work.
// It runs along the row of the earlier end, and then across to the other.
func (p *Timeline) linkBoxes() []kit.Box {
	pick := p.trace.Pick
	v := p.view()
	if pick.View != p.id || !pick.Link.IsThread || v.Window.Level != trace.Thread || !p.hasRows() {
		return nil
	}
	earlier, later := model.End{Row: pick.Row, Time: pick.Burst.From}, pick.Link
	if later.Time < earlier.Time {
		earlier, later = later, earlier
	}
	from, to := v.Position(earlier.Row), v.Position(later.Row)
	if from < 0 || to < 0 || from == to {
		return nil
	}
	middle := func(position int) int {
		lane := p.lanes(position, position+1)
		return (lane.Min.Y + lane.Max.Y) / 2
	}
	along := p.axis().area(trace.Span{From: earlier.Time, To: later.Time})
	along.Min.Y = middle(from)
	along.Max.Y = middle(from) + p.Px(1)
	across := p.axis().area(trace.Span{From: later.Time, To: later.Time})
	across.Min.Y = min(middle(from), middle(to))
	across.Max.Y = max(middle(from), middle(to))
	return []kit.Box{{Area: along, Fill: kit.Veil(kit.Colors().Text, 1)}, {Area: across, Fill: kit.Veil(kit.Colors().Text, 1)}}
}

// pickBoxes returns the boxes that mark the picked burst. Two colours make the mark show on any burst.
func (p *Timeline) pickBoxes() []kit.Box {
	pick := p.trace.Pick
	position := p.view().Position(pick.Row)
	if pick.View != p.id || position < 0 || model.IsEmpty(pick.Burst) || !p.hasRows() {
		return nil
	}
	area := p.axis().area(pick.Burst).Intersect(p.lanes(position, position+1))
	return append(outline(area, p.Px(3), kit.Colors().Page), outline(area, p.Px(2), kit.Colors().Text)...)
}
