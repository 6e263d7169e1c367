package timeline

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"strings"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

var errNoRow = errors.New("the window has no such row")

// A View is a window with all that it takes to show it. It is a plain value.
type View struct {
	Name   string
	Window semantic.Window
	Style  Style

	// Names replaces the trace's names of some values.
	Names map[float64]string
	// RowNames replaces the trace's names of some objects.
	RowNames map[int]string
	// Stacked shows how many rows hold each value, in place of the rows.
	Stacked bool
	// Spread makes a stacked view show the minimum, mean and maximum of its rows instead.
	Spread bool
	// Unfolded draws each value as the stack of calls that it stands for; see [Picture.Calls].
	Unfolded bool
	// Trail, unless 0, is an event type. A line runs along the row whose last value of it is not 0.
	Trail uint32
	// DotColors, unless nil, colours the dots of the mode [Punctual] by its window and style.
	DotColors *View

	Rows     []int // the objects shown, from the top; nil means all
	From, To int64 // the time shown; the whole trace unless From is less than To
}

// Range returns the time that the view shows of a trace.
func (v *View) Range(info *trace.Info) (from, to int64) {
	if v.From < v.To {
		return v.From, v.To
	}
	return 0, max(1, info.End) // All the records of a trace may lie at 0.
}

// NumRows returns the number of objects that the view shows of a trace.
func (v *View) NumRows(info *trace.Info) int {
	if v.Rows == nil {
		return info.Count(v.Window.Level)
	}
	return len(v.Rows)
}

// Row returns the object at a position from the top.
func (v *View) Row(position int) int {
	if v.Rows == nil {
		return position
	}
	return v.Rows[position]
}

// RowName returns the name of an object.
func (v *View) RowName(info *trace.Info, row int) string {
	if name, renamed := v.RowNames[row]; renamed {
		return name
	}
	return info.Name(v.Window.Level, row)
}

// These match the parts of a profiler's row, such as "process 7 (server), thread 9 (reader)". A label has room for "server, reader 9".
var (
	namedThread  = regexp.MustCompile(`\bthread (\d+) \(([^()]+)\)`)
	namedProcess = regexp.MustCompile(`^process \d+ \(([^()]+)\),`)
)

// RowLabel is like RowName, for a picture. It names a thread or a task that has only
// Paraver's numbers as the diagnosis does: by its rank and its number in that, from 0.
func (v *View) RowLabel(info *trace.Info, row int) string {
	level := v.Window.Level
	name := v.RowName(info, row)
	if _, renamed := v.RowNames[row]; !renamed && info.TypesByThread != nil {
		name = namedThread.ReplaceAllString(name, "$2 $1")
		name = namedProcess.ReplaceAllString(name, "$1,")
	}
	if level != trace.Thread && level != trace.Task || !strings.EqualFold(name, level.String()+" "+info.ID(level, row)) {
		return name
	}
	rank := info.Containing(level, row, trace.Task)
	switch ranks := info.Count(trace.Task); {
	case level == trace.Task || ranks > 1 && ranks == info.Count(trace.Thread):
		return fmt.Sprint("Rank ", rank)
	case ranks == 1:
		return fmt.Sprint("Thread ", row)
	}
	return fmt.Sprintf("Rank %d, thread %d", rank, row-info.FirstThread[rank])
}

// A Grid divides a view into columns of time and bands of rows. A band is one
// object, unless there are more objects than pixels.
type Grid struct {
	From, To             int64
	Columns, Bands, Rows int
}

func newGrid(info *trace.Info, v *View, size image.Point) Grid {
	g := Grid{Columns: max(1, size.X/max(1, v.Style.PixelSize)), Rows: v.NumRows(info)}
	g.From, g.To = v.Range(info)
	g.Bands = min(g.Rows, max(1, size.Y))
	return g
}

// column returns the position of a time, in columns. It divides last, so that a
// time on the edge of a column comes out exactly whole.
func (g *Grid) column(t int64) float64 {
	return float64(t-g.From) * float64(g.Columns) / float64(g.To-g.From)
}

// positions returns the rows of a band, from first up to but not including end.
func (g *Grid) positions(band int) (first, end int) {
	first = (band*g.Rows + g.Bands - 1) / g.Bands
	end = ((band+1)*g.Rows + g.Bands - 1) / g.Bands
	return first, end
}

func (g *Grid) band(position int) int { return position * g.Bands / g.Rows }
