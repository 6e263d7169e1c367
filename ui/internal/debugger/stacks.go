package debugger

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A stacksPanel shows the merged stacks of all ranks, whatever the group is.
type stacksPanel struct {
	w       *Window
	content fyne.CanvasObject
	list    *kit.List
	rows    []stackRow
}

// A stackRow is the head of a group, or one of its frames.
type stackRow struct {
	group debug.Group
	frame int // -1 for the head
}

func newStacksPanel(w *Window) *stacksPanel {
	p := &stacksPanel{w: w}
	p.list = kit.NewList(p.paintRow)
	p.list.OnLine = func(i int, _ image.Point) {
		w.chooseStack(p.rows[i].group, p.rows[i].frame)
		w.sync()
	}
	w.hintOn(p.list, func(i int, _ image.Point) string {
		row := p.rows[i]
		if row.frame >= 0 {
			return describeFrame(row.group.Stack[row.frame])
		}
		return capitalized(row.group.String()) + "  ·  Click to choose them"
	})
	title := newHeading()
	title.set("Stacks", "the rarest first")
	p.content = title.over(p.list, nil)
	return p
}

func (p *stacksPanel) sync() {
	p.rows = nil
	for _, g := range debug.Groups(p.w.state.Ranks) {
		for frame := -1; frame < len(g.Stack); frame++ {
			p.rows = append(p.rows, stackRow{g, frame})
		}
	}
	focus := p.w.focus
	shown := slices.Index(focus.BriefLevels(), p.w.level)
	p.list.Marked = slices.IndexFunc(p.rows, func(row stackRow) bool {
		return row.frame >= 0 && row.frame == shown && slices.Contains(row.group.Ranks, focus.Number)
	})
	p.list.Length = len(p.rows)
	p.list.Refresh()
}

func (p *stacksPanel) paintRow(pen ink.Pen, i int) {
	row := p.rows[i]
	if row.frame >= 0 {
		paintFrame(pen, pen.Px(20), row.group.Stack[row.frame])
		return
	}
	if i > 0 {
		pen.Fill(image.Rect(0, pen.Area.Min.Y, pen.Area.Max.X, pen.Area.Min.Y+1), pen.Theme.Rule)
	}
	c := statusColor(pen.Theme, row.group.Status)
	x := paintBadge(pen, pen.Px(6), pen.Area.Dx()/2, row.group.Ranks, c) + pen.Px(8)
	pen.Text(x, pen.Middle(), c, pen.FitStart(row.group.Doing, pen.Area.Max.X-x-pen.Px(8)))
}
