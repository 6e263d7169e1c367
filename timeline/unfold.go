package timeline

import (
	"image"
	"image/color"
	"sort"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// A row of call paths has one value at a time, like any other, so it is sampled and
// summarized like any other. Only its painting differs: each run unfolds into its callers.

// A Call is the innermost function of a call path.
type Call struct {
	Name   string
	Caller float64 // the value of the path without it, or 0
	Depth  int     // 0 for the outermost
}

// maxLevelHeight keeps a shallow stack from becoming a few huge blocks.
const maxLevelHeight = 20

// minLevelHeight is what the inner levels of a deep stack keep, when the outer ones take room for their names.
const minLevelHeight = 3

// An unfolding is the geometry of the levels of each row.
type unfolding struct {
	calls  map[float64]Call
	levels int // of the deepest stack
	lines  int // that are drawn, each for one or more levels
	height int // of all lines
	// named is how many lines, from the top, are made tall enough for names at the cost of those below.
	named, namedHeight int

	stacks map[float64][]float64
}

func newUnfolding(font *ink.Font, f *Frame, calls map[float64]Call, laneHeight int) *unfolding {
	u := &unfolding{calls: calls, levels: 1, stacks: map[float64][]float64{}}
	for _, runs := range f.Runs {
		for _, run := range runs {
			u.levels = max(u.levels, calls[run.Value].Depth+1)
		}
	}
	u.height = max(1, min(laneHeight, u.levels*font.Px(maxLevelHeight)))
	u.lines = min(u.levels, u.height)
	u.namedHeight = font.Px(ink.TextSize) + 1
	if spare := u.height - u.lines*font.Px(minLevelHeight); spare > 0 && u.height < u.lines*u.namedHeight {
		u.named = spare / (u.namedHeight - font.Px(minLevelHeight))
	}
	return u
}

// stack returns the path that each line shows of a value, from the top.
func (u *unfolding) stack(value float64) []float64 {
	stack, known := u.stacks[value]
	if known {
		return stack
	}
	stack = make([]float64, u.lines)
	for path := value; u.calls[path].Name != ""; path = u.calls[path].Caller {
		line := u.calls[path].Depth * u.lines / u.levels
		if stack[line] == 0 {
			stack[line] = path
		}
	}
	u.stacks[value] = stack
	return stack
}

// top returns where a line begins, from the top of its lane.
func (u *unfolding) top(line int) int {
	if line <= u.named {
		return line * u.namedHeight
	}
	above := u.top(u.named)
	return above + (line-u.named)*(u.height-above)/(u.lines-u.named)
}

// A slice is the box of one call.
type slice struct {
	box  image.Rectangle
	path float64
}

// slices joins the runs of a lane that have the same path in a line.
func (u *unfolding) slices(lane image.Rectangle, edges []int, runs []Run, line int) (all []slice) {
	top, bottom := lane.Min.Y+u.top(line), lane.Min.Y+u.top(line+1)
	if bottom-top > 4 {
		bottom--
	}
	left := edges[0]
	for _, run := range runs {
		path := u.stack(run.Value)[line]
		right := edges[run.End]
		if last := len(all) - 1; last >= 0 && all[last].path == path {
			all[last].box.Max.X = right
		} else {
			all = append(all, slice{box: image.Rect(left, top, right, bottom), path: path})
		}
		left = right
	}
	return all
}

func (pl *plot) unfold(f *Frame, calls map[float64]Call) {
	edges := pl.edges(&f.Grid)
	u := newUnfolding(pl.Font, f, calls, pl.bar(0, f.Bands).Dy())
	row := make([]color.RGBA, pl.Area.Dx())
	var named []slice
	for band, runs := range f.Runs {
		lane := pl.bar(band, f.Bands)
		for line := range u.lines {
			clear(row)
			var box image.Rectangle
			for _, s := range u.slices(lane, edges, runs, line) {
				box = s.box
				if s.path == 0 {
					continue
				}
				c := ink.OfFunction(calls[s.path].Name)
				right := box.Max.X
				if box.Dx() > pl.Px(6) { // A gap parts it from a neighbour of the same colour.
					right--
					named = append(named, s)
				}
				for x := box.Min.X; x < right; x++ {
					row[x-pl.Area.Min.X] = c
				}
			}
			pl.Stripes(box.Min.Y, box.Max.Y, row)
		}
	}
	for _, s := range named {
		name := calls[s.path].Name
		pl.Name(s.box, ink.OfFunction(name), func() string { return name })
	}
}

// CallAt returns the path that an unfolded plot shows at a pixel, or 0. It needs only the pen's font and area.
func (pic *Picture) CallAt(pen ink.Pen, at image.Point) (path float64) {
	f := pic.Frame
	if f == nil || !at.In(pen.Area) {
		return 0
	}
	pl := plot{Pen: pen}
	pl.span.From, pl.span.To = pic.View.Range(pic.Info)
	band := (at.Y - pen.Area.Min.Y) * f.Bands / pen.Area.Dy()
	u := newUnfolding(pen.Font, f, pic.Calls, pl.bar(0, f.Bands).Dy())
	lane := pl.bar(band, f.Bands)
	line := sort.Search(u.lines, func(line int) bool { return u.top(line+1) > at.Y-lane.Min.Y })
	if line >= u.lines {
		return 0
	}
	for _, s := range u.slices(lane, pl.edges(&f.Grid), f.Runs[band], line) {
		if at.X < s.box.Max.X {
			return s.path
		}
	}
	return 0
}
