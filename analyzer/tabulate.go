package analyzer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Tabulate computes a table from a trace.
func Tabulate(ctx context.Context, tr *trace.Trace, spec Spec) (*Table, error) {
	return TabulateFrom(ctx, tr, spec, nil)
}

// TabulateFrom is like [Tabulate], but asks rowsOf for the rows of each window.
// So tables and timelines can share what has been evaluated, such as the summaries of package timeline.
func TabulateFrom(ctx context.Context, tr *trace.Trace, spec Spec, rowsOf func(*semantic.Window) (semantic.Source, error)) (*Table, error) {
	b := binder{trace: tr, rowsOf: rowsOf, shortLabels: spec.ShortLabels}
	// A message on the edge of a burst needs the burst's record, which a summary lacks.
	if statistic, _ := LookupStatistic(spec.Statistic); statistic.Messages || rowsOf == nil {
		b.rowsOf = func(w *semantic.Window) (semantic.Source, error) { return semantic.Bind(w, tr) }
	}
	if spec.Control == nil {
		return nil, errors.New("the table has no control window")
	}
	t, err := tabulate(ctx, b, spec)
	if errors.Is(err, errTooManyValues) {
		spec.Columns.PerValue = false
		spec.Planes.PerValue = false
		return tabulate(ctx, b, spec)
	}
	if err != nil {
		return nil, err
	}
	// Event values that a float64 rounds are no measurements, even if they have no names.
	bins := t.ColumnBins
	isRounded := wideint.MayBeRounded(bins.Min) || wideint.MayBeRounded(bins.Max)
	if !isRounded || !spec.Columns.PerValue || !spec.Columns.Fit || spec.Columns.Codes {
		return t, nil
	}
	spec.Columns.Codes = true
	if !spec.Columns.suitsPerValue(spec.Control, &tr.Info) {
		return t, nil
	}
	perValue, err := tabulate(ctx, b, spec)
	if errors.Is(err, errTooManyValues) {
		return t, nil
	}
	return perValue, err
}

func tabulate(ctx context.Context, b binder, spec Spec) (*Table, error) {
	tr := b.trace
	sources, err := b.bindAll(spec)
	if err != nil {
		return nil, err
	}
	j, err := newJob(&tr.Info, sources, spec)
	if err != nil {
		return nil, err
	}
	if j.statistic.input.isMessages() {
		j.records = newRecords(tr, spec.Control, j.span)
	}
	return j.run(ctx)
}

// A job is the computation of one table.
type job struct {
	info      *trace.Info
	spec      Spec
	sources   bound
	statistic *statistic
	rows      []int
	span      Range
	units     units

	// These are the sources to evaluate, at the control's level. Data and plane are nil
	// where an earlier one already has their values.
	control, data, plane semantic.Source
	planeIsData          bool
	records              *records // for a message statistic

	columns, planes Bins // a 2-D table has no planes
}

func newJob(info *trace.Info, sources bound, spec Spec) (_ *job, err error) {
	if sources.Control == nil {
		return nil, errors.New("the table has no control window")
	}
	j := &job{info: info, spec: spec, sources: sources, control: sources.Control}
	j.statistic, err = findStatistic(spec.Statistic)
	if err != nil {
		return nil, err
	}
	j.span, err = spec.Range.within(info)
	if err != nil {
		return nil, err
	}
	j.rows, err = chooseRows(info, j.control.Level(), spec.Rows)
	if err != nil {
		return nil, err
	}
	j.units = units{control: convert(info.Unit, j.control.Unit()), span: j.span.length()}
	j.units.data = j.units.control
	j.data, err = j.beside(sources.Data, "data")
	if err != nil {
		return nil, err
	}
	j.plane, err = j.beside(sources.Plane, "plane")
	if err != nil {
		return nil, err
	}
	if j.statistic.input != dataPieces && j.statistic.input != dataEdges {
		j.data = nil
	}
	if j.data != nil {
		j.units.data = convert(info.Unit, j.data.Unit())
		j.planeIsData = same(sources.Plane, sources.Data)
		if j.planeIsData {
			j.plane = nil
		}
	}
	return j, nil
}

// beside returns a source with a row for each of the control's, or nil if it
// has nothing to add to the control.
func (j *job) beside(source semantic.Source, role string) (semantic.Source, error) {
	switch level := j.control.Level(); {
	case source == nil || same(source, j.control):
		return nil, nil
	case source.Level() == level:
		return source, nil
	case source.Level().Contains(level):
		return &finerSource{Source: source, level: level, objects: &j.info.Objects}, nil
	default:
		return nil, fmt.Errorf("the %s window is at %v level, which does not contain the control window's %v level", role, source.Level(), level)
	}
}

// same reports whether two sources are known to be one.
func same(a, b semantic.Source) bool { return reflect.ValueOf(a).Comparable() && a == b }

// applyScales finds the bins of the columns and the planes.
func (j *job) applyScales(ctx context.Context) (err error) {
	if j.records != nil {
		j.columns.Count = int64(j.info.Count(j.control.Level()))
	} else {
		j.columns, err = j.spec.Columns.apply(ctx, j.info, j.control, j.span, Scale.asColumns)
		if err != nil {
			return fmt.Errorf("columns: %w", err)
		}
	}
	if j.sources.Plane != nil {
		j.planes, err = j.spec.Planes.apply(ctx, j.info, j.sources.Plane, j.span, Scale.asPlanes)
		if err != nil {
			return fmt.Errorf("planes: %w", err)
		}
	}
	return nil
}

func (j *job) run(ctx context.Context) (*Table, error) {
	if err := j.applyScales(ctx); err != nil {
		return nil, err
	}
	shares, err := workers.Split(ctx, "cells", len(j.rows), j.tally)
	if err != nil {
		return nil, err
	}
	var rows [][]finished
	count := 0
	for _, share := range shares {
		if err := j.renumber(share); err != nil {
			return nil, err
		}
		rows = append(rows, share.rows...)
		count += share.count
	}
	if count > maxCells {
		return nil, tooLarge(maxCells, "cells with data")
	}
	return j.assemble(ctx, rows)
}

// A tallied has the cells of some rows.
type tallied struct {
	rows  [][]finished
	count int
	// columns and planes have the values behind the ids of a [numbered] source, which each process gives out anew.
	columns, planes []distinct
}

// tally computes the cells of the rows at some positions.
func (j *job) tally(ctx context.Context, positions workers.Share) (tallied, error) {
	addRow := j.addBursts
	if j.records != nil {
		addRow = j.addMessages
	}
	accumulators := sync.Pool{New: func() any { return newAccumulator(j.statistic, &j.units) }}
	cells := make([][]finished, positions.Len())
	var count atomic.Int64
	err := positions.Each(ctx, func(ctx context.Context, i int) error {
		acc := accumulators.Get().(*accumulator)
		if err := addRow(ctx, j.rows[i], acc); err != nil {
			return err
		}
		if acc.full {
			return tooLarge(maxInRow, "cells with data in a row")
		}
		if count.Add(int64(len(acc.cells))) > maxCells {
			return tooLarge(maxCells, "cells with data")
		}
		cells[i-positions.First] = acc.close()
		accumulators.Put(acc)
		return nil
	})
	t := tallied{rows: cells, count: int(count.Load())}
	if n, ok := j.control.(*numbered); ok {
		t.columns = n.values
	}
	if n, ok := j.sources.Plane.(*numbered); ok {
		t.planes = n.values
	}
	return t, err
}

// renumber gives some cells the ids of this process.
func (j *job) renumber(t tallied) (err error) {
	if n, ok := j.control.(*numbered); ok {
		err = n.renumber(t.rows, t.columns, j.columns, columnOf)
	}
	if n, ok := j.sources.Plane.(*numbered); ok && err == nil {
		err = n.renumber(t.rows, t.planes, j.planes, planeOf)
	}
	return err
}
