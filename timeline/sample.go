package timeline

import (
	"context"
	"image"
	"slices"
	"sort"
	"sync"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Frame holds a view's value at each pixel.
type Frame struct {
	Grid
	Runs  [][]Run // by band
	Draft bool    // the values are approximate

	// Pale is set if the mode [Dominant] would leave nearly all of the frame blank, or by [Style.Brief].
	// It has, by band, the value other than 0 that fills most of each pixel.
	Pale [][]Run
}

// A Run is some columns of one value: from the end of the run before it up to,
// but not including, End. In the mode [Punctual] it is a dot in column End-1.
type Run struct {
	End   int32
	Value float64
}

// At returns the value shown for the row at a position and for a column.
func (f *Frame) At(position, column int) (value float64, ok bool) {
	if position < 0 || position >= f.Rows || column < 0 {
		return 0, false
	}
	runs := f.Runs[f.band(position)]
	i := sort.Search(len(runs), func(i int) bool { return int(runs[i].End) > column })
	if i == len(runs) {
		return 0, false
	}
	return runs[i].Value, true
}

// Sample reduces the bursts of src, which is the view's window or stands for it,
// to a plot of the given size in pixels.
func Sample(ctx context.Context, src semantic.Source, info *trace.Info, v *View, size image.Point) (*Frame, error) {
	return sampleWithPale(ctx, withTotals(src), info, v, newGrid(info, v, size), false)
}

// sampleWithPale is like sample, and looks again at a frame that is nearly blank.
func sampleWithPale(ctx context.Context, src semantic.Source, info *trace.Info, v *View, g Grid, firstOnly bool) (*Frame, error) {
	const nearlyBlank = 0.02
	f, err := sample(ctx, src, info, v, g, firstOnly)
	if err != nil || v.Style.TimeMode != Dominant || v.Style.Colors.showsHeights() || v.Unfolded {
		return f, err
	}
	if !v.Style.Brief && filled(f.Runs, &g) > nearlyBlank {
		return f, nil
	}
	sparse := *v
	sparse.Style.TimeMode = drawmode.DominantNotZero
	sparse.Style.RowMode = drawmode.DominantNotZero
	pale, err := sample(ctx, src, info, &sparse, g, firstOnly)
	if err == nil && (v.Style.Brief || filled(pale.Runs, &g) > 2*filled(f.Runs, &g)) {
		f.Pale = pale.Runs
	}
	return f, err
}

// filled returns the part of a frame that is not blank.
func filled(bands [][]Run, g *Grid) float64 {
	var cells int32
	for _, runs := range bands {
		var begin int32
		for _, r := range runs {
			if r.Value != 0 {
				cells += r.End - begin
			}
			begin = r.End
		}
	}
	return float64(cells) / float64(max(1, g.Bands*g.Columns))
}

// sample makes a frame. With firstOnly, one row stands for each band.
func sample(ctx context.Context, src semantic.Source, info *trace.Info, v *View, g Grid, firstOnly bool) (*Frame, error) {
	shares, err := workers.Split(ctx, "bands", g.Bands, func(ctx context.Context, bands workers.Share) ([][]Run, error) {
		job := sampling{src: src, view: v, grid: g, to: min(g.To, info.End), firstOnly: firstOnly}
		runs := make([][]Run, bands.Len())
		err := bands.Each(ctx, func(ctx context.Context, band int) (err error) {
			runs[band-bands.First], err = job.sampleBand(ctx, band)
			return err
		})
		return runs, err
	})
	if err != nil {
		return nil, err
	}
	return &Frame{Grid: g, Runs: slices.Concat(shares...)}, nil
}

// A sampling is the work on some bands of a frame.
type sampling struct {
	src       semantic.Source
	view      *View
	grid      Grid
	to        int64 // the end of the view or of the trace
	firstOnly bool
}

func (job *sampling) sampleBand(ctx context.Context, band int) ([]Run, error) {
	v := job.view
	s := samplers.Get().(*sampler)
	defer samplers.Put(s)
	s.grid = job.grid
	s.runs = s.runs[:0]
	s.rows = s.rows[:0]
	first, end := s.grid.positions(band)
	if job.firstOnly {
		end = first + 1
	}
	take := s.addTotals
	if v.Style.Colors == Punctual {
		take = nil
	}
	for position := first; position < end; position++ {
		s.startRow(v.Style.TimeMode)
		bursts := summary.Walk(ctx, job.src, v.Row(position), s.grid.From, job.to, take)
		for batch, err := range withProgress(bursts, s.grid.span(ctx, end-first)) {
			if err != nil {
				return nil, err
			}
			if v.Style.Colors == Punctual {
				s.dots(batch)
			} else {
				s.columns(batch)
			}
		}
		s.endRow()
	}
	if end-first > 1 && v.Style.Colors != Punctual {
		return s.mergeRows(v.Style.RowMode), nil
	}
	return slices.Clone(s.runs), nil
}

// A sampler makes the runs of one band.
type sampler struct {
	grid    Grid
	reducer drawmode.Reducer
	runs    []Run   // of all the band's rows
	rows    [][]Run // the runs of each row

	// These fields describe the current row.
	mode    DrawMode
	start   int              // the position of its first run
	column  int              // the column that the reducer is filling
	reached float64          // the end of the last burst, in columns
	seen    drawmode.Weights // the values of that column's dots
}

var samplers = sync.Pool{New: func() any { return new(sampler) }}

func (s *sampler) startRow(mode DrawMode) {
	s.mode = mode
	s.reducer.Reset(mode)
	s.seen.Clear()
	s.start = len(s.runs)
	s.column = 0
	s.reached = 0
}

func (s *sampler) endRow() {
	if s.reached > float64(s.column) && s.column < s.grid.Columns { // The trace ends within a column.
		s.emit(s.column+1, s.reducer.Take())
	}
	s.rows = append(s.rows, s.runs[s.start:])
}

// columns reduces a batch of the current row, and emits the columns that it completes.
func (s *sampler) columns(batch []semantic.Burst) {
	g := &s.grid
	r := &s.reducer
	reached := s.reached
	edge := float64(s.column + 1)
	for i := range batch {
		v := batch[i].Value
		end := g.column(batch[i].End)
		if end < edge {
			r.Add(v, end-reached)
			reached = end
			continue
		}
		if s.column >= g.Columns {
			break
		}
		r.Add(v, edge-reached)
		s.emit(s.column+1, r.Take())
		s.column = int(min(end, float64(g.Columns)))
		if float64(s.column) > edge {
			s.emit(s.column, v)
		}
		if end > float64(s.column) {
			r.Add(v, end-float64(s.column))
		}
		reached = end
		edge = float64(s.column + 1)
	}
	s.reached = reached
}

// addTotals takes in a stretch that lies within the current column, if its totals tell
// the mode all that its bursts would. Only an exact tie of two dominant values may fall another way.
func (s *sampler) addTotals(t *summary.Totals) (taken bool) {
	end := s.grid.column(t.End)
	if end >= float64(s.column+1) {
		return false
	}
	switch s.mode {
	case Dominant, drawmode.DominantNotZero:
		if len(t.Values) == 0 {
			return false
		}
		for _, sub := range t.Values {
			s.reducer.Add(sub.Value, s.grid.column(s.grid.From+sub.Time))
		}
	case Maximum, MinimumNotZero:
		if t.HasZero {
			s.reducer.Add(0, 0)
		}
		if t.Low <= t.High {
			s.reducer.Add(t.Low, 0)
			s.reducer.Add(t.High, 0)
		}
	default:
		return false
	}
	s.reached = end
	return true
}

// emit gives a value to the columns up to end.
func (s *sampler) emit(end int, v float64) {
	if last := len(s.runs) - 1; last >= s.start && s.runs[last].Value == v {
		s.runs[last].End = int32(end)
		return
	}
	s.runs = append(s.runs, Run{End: int32(end), Value: v})
}

// maxDots bounds the distinct values that one column of a row shows.
const maxDots = 256

// dots adds a dot where each burst begins.
func (s *sampler) dots(batch []semantic.Burst) {
	seen := &s.seen
	for _, b := range batch {
		if b.Begin < s.grid.From || b.Begin >= s.grid.To {
			continue
		}
		if column := int(s.grid.column(b.Begin)); column != s.column {
			s.column = column
			seen.Clear()
		}
		if seen.Len() < maxDots && seen.Add(b.Value, 1) == 1 {
			s.runs = append(s.runs, Run{End: int32(s.column + 1), Value: b.Value})
		}
	}
}

// mergeRows reduces the rows of the band, wherever one of them changes.
func (s *sampler) mergeRows(mode DrawMode) []Run {
	s.startRow(mode)
	var reached int32
	for {
		next := int32(s.grid.Columns)
		found := false
		for i, row := range s.rows {
			if len(row) > 0 && row[0].End == reached {
				row = row[1:]
				s.rows[i] = row
			}
			if len(row) > 0 {
				s.reducer.Add(row[0].Value, 1)
				next = min(next, row[0].End)
				found = true
			}
		}
		if !found {
			return slices.Clone(s.runs[s.start:])
		}
		s.emit(int(next), s.reducer.Take())
		reached = next
	}
}
