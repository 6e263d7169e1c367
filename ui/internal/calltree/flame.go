package calltree

import (
	"hash/crc32"
	"image"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A Flame shows call paths as nested bars, each as wide as its inclusive value.
// The selected one fills the width.
type Flame struct {
	*kit.Surface
	// Bars has those that were last painted.
	Bars []FlameBar

	profile *profile.Profile
	paths   []profile.Summary
	unit    profile.Unit
	focus   int // a node
	top     int // the depth at the top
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
		f.top -= int(up)
		f.Refresh()
	}
	return f
}

func (f *Flame) set(p *profile.Profile, paths []profile.Summary, b profile.Browser) {
	f.profile, f.paths = p, paths
	f.unit, f.focus = p.About[b.Panes[profile.Metrics].First()].Unit, b.Panes[profile.Calls].First()
	f.Refresh()
}

func (f *Flame) barAt(at image.Point) *FlameBar {
	if i := slices.IndexFunc(f.Bars, func(b FlameBar) bool { return at.In(b.Area) }); i >= 0 {
		return &f.Bars[i]
	}
	return nil
}

func (f *Flame) paint(pen ink.Pen) {
	if f.Bars = nil; len(f.paths) == 0 || f.paths[0].Inclusive == 0 {
		pen.Remark(pen.Theme.Faint, "The selected metric has no value here.")
		return
	}
	focus := f.paths[max(0, slices.IndexFunc(f.paths, func(s profile.Summary) bool { return s.Node == f.focus }))]
	area, height := pen.Area.Inset(pen.Px(4)), pen.Px(kit.LineHeight)
	deepest := slices.MaxFunc(f.paths, func(a, b profile.Summary) int { return a.Depth - b.Depth }).Depth
	f.top = max(0, min(f.top, deepest+1-area.Dy()/height))
	x := func(value float64) int {
		return area.Min.X + int(max(0, min(1, (value-focus.Offset)/focus.Inclusive))*float64(area.Dx()))
	}
	for _, s := range f.paths {
		top := area.Min.Y + (s.Depth-f.top)*height
		bar := FlameBar{s, f.profile.Trees[profile.Calls][s.Node].Name, image.Rect(x(s.Offset), top, x(s.Offset+s.Inclusive), top+height)}
		if bar.Area.Dx() < pen.Px(2) || !bar.Area.In(area) {
			continue
		}
		f.Bars = append(f.Bars, bar)
		hue := pen.Theme.Warning
		if strings.HasPrefix(bar.Name, "MPI_") {
			hue = pen.Theme.Accent
		}
		shade := 0.3 + 0.2*float64(crc32.ChecksumIEEE([]byte(bar.Name))%8)/8 // so that neighbours differ
		pen.Fill(image.Rectangle{bar.Area.Min, bar.Area.Max.Sub(image.Pt(pen.Px(1), pen.Px(1)))}, ink.Mix(pen.Theme.Page, hue, shade))
		if room := bar.Area.Dx() - pen.Px(8); room > pen.Px(24) {
			pen.Text(bar.Area.Min.X+pen.Px(4), top+height/2, pen.Theme.Text, pen.FitStart(bar.Name, room))
		}
	}
}
