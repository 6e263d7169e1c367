package calltree

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/keyname"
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
	highlight := t.OnHover
	t.OnHover = func(at image.Point) {
		highlight(at)
		t.showHint(t.LineAt(at))
	}
	return t
}

// profile returns the profile that the rows belong to.
func (t *Tree) profile() *profile.Profile { return t.owner.rows.Question.Profile }

// showHint explains the line under the pointer, or clears the hint if line is -1.
func (t *Tree) showHint(line int) {
	if line < 0 {
		t.owner.hint()
		return
	}
	row := t.Rows[line]
	if t.axis == profile.Metrics {
		t.owner.hint(row.Name, t.profile().About[row.Node].Help)
	} else {
		t.owner.hint(t.profile().Trees[t.axis].Path(row.Node), keyname.Local("Ctrl+click adds to the selection."))
	}
}

func (t *Tree) edit(change func(*profile.Pane)) {
	change(&t.owner.state.Panes[t.axis])
	t.owner.changed()
}

var titles = [...]string{profile.Metrics: "Metric", profile.Calls: "Call path", profile.System: "System"}

func (t *Tree) syncBar() {
	mode := t.owner.state.Panes[t.axis].Mode
	setMode := func(m profile.Mode) { t.edit(func(p *profile.Pane) { p.Mode = m }) }
	t.Bar.Set([]kit.Field{kit.Choice(titles[t.axis], t.axis.ModeNames(), mode, setMode)})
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
	area := t.Line(line)
	left := t.Px(valueWidth + 6 + indent*t.Rows[line].Depth)
	return image.Rect(left, area.Min.Y, left+t.Px(16), area.Max.Y)
}

func (t *Tree) click(line int, at image.Point) {
	row := t.Rows[line]
	withControl := kit.Mods()&(fyne.KeyModifierControl|fyne.KeyModifierShortcutDefault) != 0
	t.edit(func(p *profile.Pane) {
		switch {
		case row.HasChildren && at.In(t.Handle(line)):
			p.Expanded = toggled(p.Expanded, row.Node)
			// What is selected below a node that closes would be out of sight.
			if t.hasSelectedBelow(line) {
				p.Selected = []int{row.Node}
			}
		case withControl && t.canAdd(row, p.Selected):
			p.Selected = toggled(p.Selected, row.Node)
		default:
			p.Selected = []int{row.Node}
		}
	})
}

// hasSelectedBelow reports whether a descendant of a line's node is shown and selected.
func (t *Tree) hasSelectedBelow(line int) bool {
	for _, below := range t.Rows[line+1:] {
		if below.Depth <= t.Rows[line].Depth {
			break
		}
		if below.Selected {
			return true
		}
	}
	return false
}

// canAdd reports whether a row's value can be added to those selected: seconds and bytes cannot.
func (t *Tree) canAdd(row profile.Row, selected []int) bool {
	about := t.profile().About
	return t.axis != profile.Metrics || len(selected) == 0 || about[selected[0]].Unit == about[row.Node].Unit
}

// selectAlone selects a node with all below it, and opens the way to it.
func (t *Tree) selectAlone(node int) {
	t.edit(func(p *profile.Pane) {
		p.Selected = []int{node}
		p.Expanded = t.profile().Trees[t.axis].Ancestors(node)
	})
}

// valueText writes a row's value. A count with too many digits for the width gets a prefix, as in "66.01 T".
func valueText(font *ink.Font, row profile.Row, width int) string {
	text := row.Unit.Format(row.Value)
	if row.Unit == profile.Count && font.Width(text) > width {
		return humanize.SIWithDigits(row.Value, 2, "")
	}
	return font.Fit(text, width)
}

func (t *Tree) paintRow(pen ink.Pen, line int) {
	row := t.Rows[line]
	y := pen.Middle()
	handle := t.Handle(line)
	if row.Selected {
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Accent, 0.22))
	}
	cell := image.Rect(pen.Px(4), pen.Area.Min.Y+pen.Px(2), pen.Px(valueWidth+4), pen.Area.Max.Y-pen.Px(2))
	kit.ShareBar(pen, cell, row.Share, ink.Mix(pen.Theme.Page, pen.Theme.Warning, 0.4))
	pen.TextBefore(cell.Max.X-pen.Px(3), y, pen.Theme.Text, valueText(pen.Font, row, cell.Dx()))
	if row.HasChildren {
		// The handle is a minus, or for a collapsed row a plus.
		middle := (handle.Min.X + handle.Max.X) / 2
		arm := pen.Px(3)
		pen.Fill(image.Rect(middle-arm, y, middle+arm+pen.Px(1), y+pen.Px(1)), pen.Theme.Text)
		if !row.Expanded {
			pen.Fill(image.Rect(middle, y-arm, middle+pen.Px(1), y+arm+pen.Px(1)), pen.Theme.Text)
		}
	}
	pen.Text(handle.Max.X, y, pen.Theme.Text, pen.Fit(row.Name, pen.Area.Max.X-handle.Max.X-pen.Px(8)))
}
