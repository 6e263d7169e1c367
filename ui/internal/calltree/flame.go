package calltree

import (
	"image"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A Flame shows call paths as nested bars, each as wide as its inclusive value.
// The selected one fills the width.
type Flame struct {
	*kit.Surface
	// Bars holds the bars that were last painted.
	Bars []FlameBar

	graph
	top   int // the depth at the top
	wheel kit.Steps
}

// A graph is what a flame graph shows.
type graph struct {
	profile *profile.Profile
	paths   []profile.Summary
	unit    profile.Unit
	focus   int // the node that fills the width
}

// A FlameBar is a call path on screen.
type FlameBar struct {
	profile.Summary
	Name string
	Area image.Rectangle
}

func newFlame(hint func(...string), choose func(node int)) *Flame {
	f := new(Flame)
	f.Surface = kit.NewSurface(f.paint)
	f.OnClick = func(at image.Point) {
		if bar := f.barAt(at); bar != nil {
			choose(bar.Node)
		}
	}
	f.OnHover = func(at image.Point) {
		if bar := f.barAt(at); bar != nil {
			hint(bar.Name, f.unit.Format(bar.Inclusive), "itself "+f.unit.Format(bar.Exclusive), "Click to widen it.")
		} else {
			hint()
		}
	}
	f.OnWheel = func(_ image.Point, _, up float64) {
		f.top -= f.wheel.Add(up)
		f.Refresh()
	}
	return f
}

func (f *Flame) set(p *profile.Profile, paths []profile.Summary, b profile.Browser) {
	f.profile = p
	f.paths = paths
	metric := b.Panes[profile.Metrics].First()
	f.unit = p.About[metric].Unit
	f.focus = b.Panes[profile.Calls].First()
	f.Refresh()
}

func (f *Flame) barAt(at image.Point) *FlameBar {
	if i := slices.IndexFunc(f.Bars, func(b FlameBar) bool { return at.In(b.Area) }); i >= 0 {
		return &f.Bars[i]
	}
	return nil
}

// These sizes are in pixels at scale 1.
const (
	flameMargin = 4
	minBarWidth = 2
)

func (f *Flame) paint(pen ink.Pen) {
	deepest := 0
	for _, s := range f.paths {
		deepest = max(deepest, s.Depth)
	}
	lines := pen.Area.Inset(pen.Px(flameMargin)).Dy() / pen.Px(kit.LineHeight)
	f.top = max(0, min(f.top, deepest+1-lines))
	f.Bars = f.graph.paint(pen, f.top)
}

// paint paints the graph from a depth on, and returns its bars.
func (g graph) paint(pen ink.Pen, topDepth int) (bars []FlameBar) {
	if len(g.paths) == 0 || g.paths[0].Inclusive == 0 {
		pen.Remark(pen.Theme.Faint, "The selected metric has no value here.")
		return nil
	}
	focus := g.focused()
	area := pen.Area.Inset(pen.Px(flameMargin))
	height := pen.Px(kit.LineHeight)
	x := func(value float64) int {
		fraction := max(0, min(1, (value-focus.Offset)/focus.Inclusive))
		return area.Min.X + int(fraction*float64(area.Dx()))
	}
	for _, s := range g.paths {
		top := area.Min.Y + (s.Depth-topDepth)*height
		bar := FlameBar{
			Summary: s,
			Name:    g.profile.Trees[profile.Calls][s.Node].Name,
			Area:    image.Rect(x(s.Offset), top, x(s.Offset+s.Inclusive), top+height),
		}
		if bar.Area.Dx() >= pen.Px(minBarWidth) && bar.Area.In(area) {
			bars = append(bars, bar)
			bar.paint(pen)
		}
	}
	return bars
}

// focused returns the path that fills the width, which is the root if the selected one has no bar.
func (g graph) focused() profile.Summary {
	i := slices.IndexFunc(g.paths, func(s profile.Summary) bool { return s.Node == g.focus })
	return g.paths[max(0, i)]
}

// paint gives the bar the colour that its function has in the call stack over time.
func (b FlameBar) paint(pen ink.Pen) {
	name := run.ShortName(b.Name)
	face := b.Area
	face.Max = face.Max.Sub(image.Pt(pen.Px(1), pen.Px(1)))
	pen.Fill(face, ink.OfFunction(name))
	pen.Name(face, ink.OfFunction(name), func() string { return name })
}
