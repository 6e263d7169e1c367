// Package calltree is the profile browser: metrics, call paths and the system
// side by side, each restricted to what is selected on its left.
package calltree

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// Rule is what a newcomer must know to read the browser.
const Rule = "collapsed is inclusive, expanded exclusive"

// A Browser shows a profile according to a state that its owner keeps, and changes that state.
type Browser struct {
	*container.Split
	Trees [3]*Tree
	Flame *Flame

	state   *profile.Browser
	changed func()
	hint    func(...string)
	calls   *fyne.Container // the tree, or the flame graph
	rows    kit.Future[question, answer]
}

type question struct {
	Profile *profile.Profile
	Browser profile.Browser
}

type answer struct {
	panes [3][]profile.Row
	paths []profile.Summary
}

// New returns an empty browser. After it calls changed, its owner must call [Browser.Show].
func New(state *profile.Browser, changed func(), hint func(...string)) *Browser {
	b := &Browser{state: state, changed: changed, hint: hint, calls: container.NewStack()}
	var columns [3]fyne.CanvasObject
	for axis := range b.Trees {
		b.Trees[axis] = newTree(b, profile.Axis(axis))
		var body fyne.CanvasObject = b.Trees[axis].Surface
		if profile.Axis(axis) == profile.Calls {
			body = b.calls
		}
		columns[axis] = container.NewBorder(b.Trees[axis].Bar.Container, nil, nil, nil, body)
	}
	b.Flame = newFlame(hint, b.Trees[profile.Calls].selectAlone)
	right := container.NewHSplit(columns[profile.Calls], columns[profile.System])
	right.Offset = 0.62
	b.Split = container.NewHSplit(columns[profile.Metrics], right)
	b.Offset = 0.28
	b.rows.Compute = func(_ context.Context, q question) (answer, error) {
		return answer{
			panes: q.Profile.Browse(q.Browser),
			paths: q.Profile.Summarize(q.Browser.Panes[profile.Metrics]),
		}, nil
	}
	b.rows.Done = b.showRows
	return b
}

// Busy reports whether the rows are still to come.
func (b *Browser) Busy() bool { return b.rows.Busy() }

// Fields lists the switches of the call paths.
func (b *Browser) Fields() []kit.Field {
	s := b.state
	return []kit.Field{
		kit.Check("Flat", s.Flat, func(on bool) {
			s.Flat = on
			s.Flame = false
			b.changed()
		}),
		kit.Check("Flame graph", s.Flame, func(on bool) {
			s.Flat = false
			s.Flame = on
			if on {
				// A flame graph starts from the root.
				calls := &s.Panes[profile.Calls]
				calls.Selected = nil
				calls.Expanded = nil
			}
			b.changed()
		}),
		kit.Button("", "Find…", func() {
			if b.rows.Ready {
				b.find()
			}
		}),
	}
}

// Show shows a profile. If p is nil, it shows the remark, which says why there is none.
func (b *Browser) Show(p *profile.Profile, remark string) {
	calls := b.Trees[profile.Calls]
	if b.state.Flame && p != nil {
		kit.SetObjects(b.calls, b.Flame.Surface)
	} else {
		kit.SetObjects(b.calls, calls.Surface)
	}
	for _, tree := range b.Trees {
		tree.syncBar()
	}
	if calls.Empty != remark {
		calls.Empty = remark
		calls.Refresh()
	}
	if p == nil {
		return
	}
	if b.state.Panes[profile.System].Expanded == nil {
		b.state.Panes = p.FirstLook().Panes
	}
	b.rows.Ask(question{p, *b.state})
}

func (b *Browser) showRows() {
	for axis, tree := range b.Trees {
		tree.Rows = b.rows.Answer.panes[axis]
		tree.Length = len(tree.Rows)
		tree.Marked = slices.IndexFunc(tree.Rows, func(r profile.Row) bool { return r.Selected })
		tree.Refresh()
	}
	b.Flame.set(b.rows.Question.Profile, b.rows.Answer.paths, b.rows.Question.Browser)
}
