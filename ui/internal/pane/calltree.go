package pane

import (
	"context"
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/engine"
	"github.com/prvlens/prvlens/internal/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// CallTree is the tab that browses the profile: metrics, call paths and the
// system side by side, each restricted to what is selected on its left.
type CallTree struct {
	panel[profile.Profile]
	Trees [3]*Tree
	Flame *Flame

	calls *fyne.Container // the tree, or the flame graph
	rows  kit.Future[browsing, browsed]
}

type browsing struct {
	Profile *profile.Profile
	Browser profile.Browser
}

type browsed struct {
	panes [3][]profile.Row
	paths []profile.Summary
}

// A Tree is one of the three panes.
type Tree struct {
	*kit.List
	Bar  *kit.Form
	Rows []profile.Row

	owner *CallTree
	axis  profile.Axis
}

// NewCallTree returns the tab of a trace.
func (e *Env) NewCallTree(t *model.Trace) *CallTree {
	c := &CallTree{calls: container.NewStack()}
	var columns [3]fyne.CanvasObject
	for axis := range c.Trees {
		c.Trees[axis] = newTree(e, c, profile.Axis(axis))
		var body fyne.CanvasObject = c.Trees[axis].Surface
		if profile.Axis(axis) == profile.Calls {
			body = c.calls
		}
		columns[axis] = container.NewBorder(c.Trees[axis].Bar.Container, nil, nil, nil, body)
	}
	c.Flame = newFlame(e, func(node int) { c.Trees[profile.Calls].selectAlone(node) })
	right := container.NewHSplit(columns[1], columns[2])
	all := container.NewHSplit(columns[0], right)
	all.Offset, right.Offset = 0.28, 0.66
	c.init(e, t, all, (*engine.Snapshot).Profile, c.Sync)
	c.rows.Compute = func(_ context.Context, q browsing) (browsed, error) {
		return browsed{q.Profile.Browse(q.Browser), q.Profile.Summarize(q.Browser.Panes[profile.Metrics])}, nil
	}
	c.rows.Done = c.showRows
	return c
}

// Busy implements [Pane].
func (c *CallTree) Busy() bool { return c.panel.Busy() || c.rows.Busy() }

// Sync implements [Pane].
func (c *CallTree) Sync() {
	t, q := c.trace, &c.trace.Inquiry
	c.Bar.Set([]kit.Field{
		c.scopeField(profileScope),
		kit.Check("Flat", q.Browser.Flat, func(on bool) { t.Inquire(func(q *model.Inquiry) { q.Browser.Flat, q.Flame = on, false }) }),
		kit.Check("Flame graph", q.Flame, func(on bool) {
			t.Inquire(func(q *model.Inquiry) {
				if q.Browser.Flat, q.Flame = false, on; on { // it starts from the root
					q.Browser.Panes[profile.Calls].Selected, q.Browser.Panes[profile.Calls].Expanded = nil, nil
				}
			})
		}),
	})
	if q.Flame {
		kit.SetObjects(c.calls, c.Flame.Surface)
	} else {
		kit.SetObjects(c.calls, c.Trees[profile.Calls].Surface)
	}
	p, missing := c.ask(t.Covered(q.Profile))
	c.tell("collapsed is inclusive, expanded exclusive · " + c.covered())
	for _, tree := range c.Trees {
		tree.syncBar()
	}
	if calls := c.Trees[profile.Calls]; calls.Empty != missing {
		calls.Empty = missing
		calls.Refresh()
	}
	if p == nil {
		return
	}
	if q.Browser.Panes[profile.System].Expanded == nil {
		q.Browser = p.FirstLook()
	}
	c.rows.Ask(browsing{p, q.Browser})
}

func (c *CallTree) showRows() {
	for axis, tree := range c.Trees {
		tree.Rows, tree.Length = c.rows.Answer.panes[axis], len(c.rows.Answer.panes[axis])
		tree.Marked = slices.IndexFunc(tree.Rows, func(r profile.Row) bool { return r.Selected })
		tree.Refresh()
	}
	q := c.rows.Question
	c.Flame.set(q.Profile, c.rows.Answer.paths, q.Browser)
}

func newTree(e *Env, owner *CallTree, axis profile.Axis) *Tree {
	t := &Tree{Bar: kit.NewBar(e.Model.Report), owner: owner, axis: axis}
	t.List = kit.NewList(t.paintRow)
	t.OnLine = t.click
	hover := t.OnHover
	t.OnHover = func(at image.Point) {
		if hover(at); t.LineAt(at) < 0 {
			e.hint()
		} else if p, row := owner.rows.Question.Profile, t.Rows[t.LineAt(at)]; axis == profile.Metrics {
			e.hint(row.Name, p.About[row.Node].Help)
		} else {
			e.hint(p.Trees[axis].Path(row.Node), "Ctrl+click adds to the selection.")
		}
	}
	return t
}

func (t *Tree) edit(change func(*profile.Pane)) {
	t.owner.trace.Inquire(func(q *model.Inquiry) { change(&q.Browser.Panes[t.axis]) })
}

func (t *Tree) syncBar() {
	title, mode := [...]string{"Metric", "Call path", "System"}[t.axis], t.owner.trace.Inquiry.Browser.Panes[t.axis].Mode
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
		case holds(kit.Mods(), control) && t.adds(row, p.Selected):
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
	shareBar(pen, cell, row.Share, ink.Mix(pen.Theme.Page, pen.Theme.Warning, 0.4))
	pen.TextBefore(cell.Max.X-pen.Px(3), y, pen.Theme.Text, pen.Fit(row.Unit.Format(row.Value), cell.Dx()))
	if middle, arm := (handle.Min.X+handle.Max.X)/2, pen.Px(3); row.HasChildren {
		pen.Fill(image.Rect(middle-arm, y, middle+arm+pen.Px(1), y+pen.Px(1)), pen.Theme.Text)
		if !row.Expanded {
			pen.Fill(image.Rect(middle, y-arm, middle+pen.Px(1), y+arm+pen.Px(1)), pen.Theme.Text)
		}
	}
	pen.Text(handle.Max.X, y, pen.Theme.Text, pen.Fit(row.Name, pen.Area.Max.X-handle.Max.X-pen.Px(8)))
}
