package analyzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Tabulate computes a table from a trace.
func Tabulate(ctx context.Context, tr *trace.Trace, spec Spec) (*Table, error) {
	if spec.Control == nil {
		return nil, errors.New("the table has no control window")
	}
	t, err := tabulate(ctx, tr, spec)
	if errors.Is(err, errTooManyValues) {
		spec.Columns.PerValue = false
		spec.Planes.PerValue = false
		return tabulate(ctx, tr, spec)
	}
	if err != nil {
		return nil, err
	}
	// Event values that a float64 rounds are no measurements, even if they have no names.
	bins := t.ColumnBins
	isRounded := semantic.MayBeRounded(bins.Min) || semantic.MayBeRounded(bins.Max)
	if !isRounded || !spec.Columns.PerValue || !spec.Columns.Fit || spec.Columns.Codes {
		return t, nil
	}
	spec.Columns.Codes = true
	if !spec.Columns.suitsPerValue(spec.Control, &tr.Info) {
		return t, nil
	}
	perValue, err := tabulate(ctx, tr, spec)
	if errors.Is(err, errTooManyValues) {
		return t, nil
	}
	return perValue, err
}

func tabulate(ctx context.Context, tr *trace.Trace, spec Spec) (*Table, error) {
	sources, err := bindAll(tr, spec)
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

// bound holds the windows of a [Spec], bound to a trace. Only Control is required.
type bound struct {
	Control, Data, Plane semantic.Source
}

// A labelled source is a window that can name its values.
type labelled struct {
	semantic.Source
	label func(float64) string
}

func (l *labelled) Label(value float64) string { return l.label(value) }

// suitsPerValue reports whether the scale gives each value of a window its own bin.
func (s Scale) suitsPerValue(w *semantic.Window, info *trace.Info) bool {
	if !s.PerValue || !s.Codes || !s.Fit || s.KeepDelta || w == nil || w.Check(&info.Objects) != nil {
		return false
	}
	switch semantic.NewLabeler(w, info).Kind() {
	case semantic.StateKind, semantic.EventTypeKind, semantic.EventValueKind, semantic.ObjectKind:
		return true
	}
	return false
}

// bindAll binds the windows of a table. Equal windows share a source. They are
// compared by value, as a spec may have been copied or decoded.
func bindAll(tr *trace.Trace, spec Spec) (sources bound, err error) {
	statistic, _ := LookupStatistic(spec.Statistic) // newJob reports an unknown one
	columnPerValue := !statistic.Messages && spec.Columns.suitsPerValue(spec.Control, &tr.Info)
	planePerValue := spec.Planes.suitsPerValue(spec.Plane, &tr.Info)

	sources.Control, err = bind(tr, spec.Control, columnPerValue, spec.ShortLabels)
	if err != nil {
		return bound{}, fmt.Errorf("control window: %w", err)
	}
	// A numbered source has lost its values, so it cannot be measured.
	data := cmp.Or(spec.Data, spec.Control)
	if columnPerValue || !reflect.DeepEqual(data, spec.Control) {
		sources.Data, err = bind(tr, data, false, spec.ShortLabels)
		if err != nil {
			return bound{}, fmt.Errorf("data window: %w", err)
		}
	}
	switch {
	case spec.Plane == nil:
	case planePerValue == columnPerValue && reflect.DeepEqual(spec.Plane, spec.Control):
		sources.Plane = sources.Control
	case !planePerValue && reflect.DeepEqual(spec.Plane, data):
		sources.Plane = sources.Data
	default:
		sources.Plane, err = bind(tr, spec.Plane, planePerValue, spec.ShortLabels)
		if err != nil {
			return bound{}, fmt.Errorf("plane window: %w", err)
		}
	}
	return sources, nil
}

func bind(tr *trace.Trace, w *semantic.Window, perValue, shortLabels bool) (semantic.Source, error) {
	if perValue {
		w = w.Encoded(semantic.Codes)
	}
	rows, err := semantic.Bind(w, tr)
	if err != nil {
		return nil, err
	}
	labeler := semantic.NewLabeler(w, &tr.Info).Strict()
	label := labeler.Label
	if shortLabels {
		label = labeler.ShortLabel
	}
	if perValue {
		return &numbered{Source: rows, labeler: labeler, label: label, ids: map[distinct]float64{}}, nil
	}
	return &labelled{Source: rows, label: label}, nil
}

func labelsOf(source semantic.Source) func(float64) string {
	if s, ok := source.(interface{ Label(float64) string }); ok {
		return s.Label
	}
	return func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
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
	if j.statistic.input != dataPieces {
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
	addRow := j.addBursts
	if j.records != nil {
		addRow = j.addMessages
	}
	accumulators := sync.Pool{New: func() any { return newAccumulator(j.statistic, &j.units) }}
	cells := make([][]finished, len(j.rows))
	var count atomic.Int64
	err := semantic.EachRow(ctx, len(j.rows), func(ctx context.Context, i int) error {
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
		cells[i] = acc.close()
		accumulators.Put(acc)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return j.assemble(ctx, cells)
}
