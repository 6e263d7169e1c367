package calltree

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A Tree is one of the three panes.
type Tree struct {
	*kit.List
	Bar  *kit.Form
	Rows []profile.Row

	owner *Browser
	axis  profile.Axis
}

func newTree(owner *Browser, axis profile.Axis) *Tree {
	t := &Tree{Bar: kit.NewBar(nil), owner: owner, axis: axis}
	t.List = kit.NewList(t.paintRow)
	t.OnLine = t.click
	hover := t.OnHover
	t.OnHover = func(at image.Point) {
		if hover(at); t.LineAt(at) < 0 {
			owner.hint()
		} else if p, row := owner.rows.Question.Profile, t.Rows[t.LineAt(at)]; axis == profile.Metrics {
			owner.hint(row.Name, p.About[row.Node].Help)
		} else {
			owner.hint(p.Trees[axis].Path(row.Node), "Ctrl+click adds to the selection.")
		}
	}
	return t
}

func (t *Tree) edit(change func(*profile.Pane)) {
	change(&t.owner.state.Panes[t.axis])
	t.owner.changed()
}

func (t *Tree) syncBar() {
	title, mode := [...]string{"Metric", "Call path", "System"}[t.axis], t.owner.state.Panes[t.axis].Mode
	t.Bar.Set([]kit.Field{kit.Choice(title, t.axis.ModeNames(), mode, func(m profile.Mode) { t.edit(func(p *profile.Pane) { p.Mode = m }) })})
}

// toggled returns a list, never nil, with a node added or taken out.
func toggled(nodes []int, node int) []int {
	if i := slices.Index(nodes, node); i >= 0 {
		return slices.Delete(slices.Clone(nodes), i, i+1)
	}
	return append(slices.Clip(nodes), node)
}

const (
	valueWidth = 72
	indent     = 12
)

// Handle returns the pixels that expand and collapse a row.
func (t *Tree) Handle(line int) image.Rectangle {
	area, left := t.Line(line), t.Px(valueWidth+6+indent*t.Rows[line].Depth)
	return image.Rect(left, area.Min.Y, left+t.Px(16), area.Max.Y)
}

func (t *Tree) click(line int, at image.Point) {
	row := t.Rows[line]
	t.edit(func(p *profile.Pane) {
		switch {
		case row.HasChildren && at.In(t.Handle(line)):
			p.Expanded = toggled(p.Expanded, row.Node)
			// What is selected below a node that closes would be out of sight.
			for _, below := range t.Rows[line+1:] {
				if below.Depth <= row.Depth {
					break
				} else if below.Selected {
					p.Selected = []int{row.Node}
				}
			}
		case kit.Mods()&(fyne.KeyModifierControl|fyne.KeyModifierShortcutDefault) != 0 && t.adds(row, p.Selected):
			p.Selected = toggled(p.Selected, row.Node)
		default:
			p.Selected = []int{row.Node}
		}
	})
}

// adds reports whether a row's value can be added to those selected: seconds and bytes cannot.
func (t *Tree) adds(row profile.Row, selected []int) bool {
	about := t.owner.rows.Question.Profile.About
	return t.axis != profile.Metrics || len(selected) == 0 || about[selected[0]].Unit == about[row.Node].Unit
}

// selectAlone selects a node with all below it, and opens the way to it.
func (t *Tree) selectAlone(node int) {
	t.edit(func(p *profile.Pane) {
		p.Selected, p.Expanded = []int{node}, t.owner.rows.Question.Profile.Trees[t.axis].Ancestors(node)
	})
}

func (t *Tree) paintRow(pen ink.Pen, line int) {
	row, y, handle := t.Rows[line], pen.Middle(), t.Handle(line)
	if row.Selected {
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Accent, 0.22))
	}
	cell := image.Rect(pen.Px(4), pen.Area.Min.Y+pen.Px(2), pen.Px(valueWidth+4), pen.Area.Max.Y-pen.Px(2))
	kit.ShareBar(pen, cell, row.Share, ink.Mix(pen.Theme.Page, pen.Theme.Warning, 0.4))
	pen.TextBefore(cell.Max.X-pen.Px(3), y, pen.Theme.Text, pen.Fit(row.Unit.Format(row.Value), cell.Dx()))
	if middle, arm := (handle.Min.X+handle.Max.X)/2, pen.Px(3); row.HasChildren {
		pen.Fill(image.Rect(middle-arm, y, middle+arm+pen.Px(1), y+pen.Px(1)), pen.Theme.Text)
		if !row.Expanded {
			pen.Fill(image.Rect(middle, y-arm, middle+pen.Px(1), y+arm+pen.Px(1)), pen.Theme.Text)
		}
	}
	pen.Text(handle.Max.X, y, pen.Theme.Text, pen.Fit(row.Name, pen.Area.Max.X-handle.Max.X-pen.Px(8)))
}
