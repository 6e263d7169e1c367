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
	// Bars holds the bars that were last painted.
	Bars []FlameBar

	profile *profile.Profile
	paths   []profile.Summary
	unit    profile.Unit
	focus   int // the node that fills the width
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

func (f *Flame) paint(pen ink.Pen) {
	f.Bars = nil
	if len(f.paths) == 0 || f.paths[0].Inclusive == 0 {
		pen.Remark(pen.Theme.Faint, "The selected metric has no value here.")
		return
	}
	focus := f.focused()
	area := pen.Area.Inset(pen.Px(4))
	height := pen.Px(kit.LineHeight)
	deepest := slices.MaxFunc(f.paths, func(a, b profile.Summary) int { return a.Depth - b.Depth }).Depth
	f.top = max(0, min(f.top, deepest+1-area.Dy()/height))
	x := func(value float64) int {
		fraction := max(0, min(1, (value-focus.Offset)/focus.Inclusive))
		return area.Min.X + int(fraction*float64(area.Dx()))
	}
	for _, s := range f.paths {
		top := area.Min.Y + (s.Depth-f.top)*height
		bar := FlameBar{
			Summary: s,
			Name:    f.profile.Trees[profile.Calls][s.Node].Name,
			Area:    image.Rect(x(s.Offset), top, x(s.Offset+s.Inclusive), top+height),
		}
		if bar.Area.Dx() >= pen.Px(2) && bar.Area.In(area) {
			f.Bars = append(f.Bars, bar)
			bar.paint(pen)
		}
	}
}

// focused returns the path that fills the width, which is the root if the selected one has no bar.
func (f *Flame) focused() profile.Summary {
	i := slices.IndexFunc(f.paths, func(s profile.Summary) bool { return s.Node == f.focus })
	return f.paths[max(0, i)]
}

func (b FlameBar) paint(pen ink.Pen) {
	hue := pen.Theme.Warning
	if strings.HasPrefix(b.Name, "MPI_") {
		hue = pen.Theme.Accent
	}
	// The shade comes from the name, so that neighbours differ.
	const shades = 8
	shade := float64(crc32.ChecksumIEEE([]byte(b.Name))%shades) / shades
	face := b.Area
	face.Max = face.Max.Sub(image.Pt(pen.Px(1), pen.Px(1)))
	pen.Fill(face, ink.Mix(pen.Theme.Page, hue, 0.3+0.2*shade))
	if room := b.Area.Dx() - pen.Px(8); room > pen.Px(24) {
		pen.Text(b.Area.Min.X+pen.Px(4), b.Area.Min.Y+b.Area.Dy()/2, pen.Theme.Text, pen.FitStart(b.Name, room))
	}
}
