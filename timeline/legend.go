package timeline

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Legend tells which values a view has.
type Legend struct {
	// Min is the smallest value other than 0, and Max the largest; both are 0 if
	// there is none.
	Min, Max float64
	HasZero  bool

	// Values lists the values other than 0, the one that takes most time first.
	// Of a window with over a thousand, it has only some.
	Values []float64
}

const mostLegendValues = 1024

// Survey finds the values that src has in the view's rows and range.
func Survey(ctx context.Context, src semantic.Source, info *trace.Info, v *View) (*Legend, error) {
	const rowsPerJob = 64 // so that 100,000 short rows do not each pay for a table
	from, to := v.Range(info)
	to = min(to, info.End)
	rows := v.NumRows(info)
	step := min(rowsPerJob, rows/rowsPerJob+1)
	var mu sync.Mutex
	all := newCensus()
	err := semantic.EachRow(ctx, (rows+step-1)/step, func(ctx context.Context, job int) error {
		some := newCensus()
		for position := job * step; position < min(rows, (job+1)*step); position++ {
			for batch, err := range src.Bursts(ctx, v.Row(position), from, to) {
				if err != nil {
					return err
				}
				for i := range batch {
					some.add(batch[i].Value, float64(min(batch[i].End, to)-max(batch[i].Begin, from)))
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		all.merge(some)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all.legend(), nil
}

type census struct {
	low, high float64
	hasZero   bool
	times     weights
}

func newCensus() *census { return &census{low: math.Inf(1), high: math.Inf(-1)} }

func (c *census) add(v, time float64) {
	if v == 0 {
		c.hasZero = true
		return
	}
	if v-v != 0 { // no scale has room for infinity
		return
	}
	if v < c.low {
		c.low = v
	}
	if v > c.high {
		c.high = v
	}
	if c.times.used <= mostLegendValues {
		c.times.add(v, time)
	}
}

func (c *census) merge(other *census) {
	c.low, c.high, c.hasZero = min(c.low, other.low), max(c.high, other.high), c.hasZero || other.hasZero
	for v, time := range other.times.all {
		c.add(v, time)
	}
}

func (c *census) legend() *Legend {
	l := &Legend{HasZero: c.hasZero}
	if c.low <= c.high {
		l.Min, l.Max = c.low, c.high
	}
	times := maps.Collect(c.times.all)
	l.Values = slices.SortedFunc(maps.Keys(times), func(a, b float64) int {
		return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b))
	})
	return l
}

// scale returns the semantic scale of a style for these values.
func (l *Legend) scale(s *Style) (low, high float64) {
	low, high = s.Min, s.Max
	switch {
	case s.Fit && s.Colors == Code: // whatever comes into view has its colour
		return math.Inf(-1), math.Inf(1)
	case s.Fit:
		low, high = l.Min, l.Max
	}
	if s.Colors >= FunctionLine && l.HasZero && (s.MinAtZero || s.Fit) {
		low, high = min(low, 0), max(high, 0)
	}
	return low, high
}

// Describer returns the function that writes the view's values as people read
// them: by name, or else rounded, with a unit if they have one.
func (v *View) Describer(info *trace.Info) func(float64) string {
	labeler := semantic.NewLabeler(&v.Window, info)
	isTime, split := holdsTimes(v.Window, info), v.Splitter(info)
	return func(x float64) string {
		if name, renamed := v.Names[x]; renamed {
			return name
		}
		x, eventType := split(x)
		if eventType != 0 {
			return cmp.Or(info.Labels.Types[eventType].Values[int64(x)], FormatNumber(x))
		}
		if name, named := labeler.Name(x); named {
			return strings.Join(strings.Fields(cmp.Or(strings.TrimSpace(labeler.ShortLabel(x)), name)), " ")
		}
		switch kind := labeler.Kind(); {
		case isTime:
			ns := x * float64(v.Window.TimeUnit())
			return formatNanoseconds(ns, unitFor(ns))
		case kind == semantic.NumberKind || kind == semantic.EventValueKind:
			return FormatNumber(x)
		}
		return labeler.Label(x)
	}
}

// holdsTimes reports whether a window's values are times. Paraver takes a mean
// of rows for a bare number, but it has their unit just as their maximum does.
func holdsTimes(w semantic.Window, info *trace.Info) bool {
	for level, call := range w.Functions {
		if call.Name == "Average" {
			w.Functions[level].Name = "Maximum"
		}
	}
	return semantic.NewLabeler(&w, info).Kind() == semantic.TimeKind
}

// FormatNumber rounds a number to what is worth reading.
func FormatNumber(x float64) string {
	if math.Abs(x) < 1000 || math.Abs(x) >= 1e18 {
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	return semantic.Thousands(x, 0)
}
