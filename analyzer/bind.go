package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"strconv"

	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A binder gives the windows of a table their rows.
type binder struct {
	trace       *trace.Trace
	rowsOf      func(*semantic.Window) (semantic.Source, error)
	shortLabels bool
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

// Walk implements [summary.Walker].
func (l *labelled) Walk(ctx context.Context, row int, from, to int64, take summary.Take) iter.Seq2[[]semantic.Burst, error] {
	return summary.Walk(ctx, l.Source, row, from, to, take)
}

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
func (b binder) bindAll(spec Spec) (sources bound, _ error) {
	statistic, err := findStatistic(spec.Statistic)
	if err != nil {
		return bound{}, err
	}
	tr := b.trace
	columnPerValue := !statistic.input.isMessages() && spec.Columns.suitsPerValue(spec.Control, &tr.Info)
	planePerValue := spec.Planes.suitsPerValue(spec.Plane, &tr.Info)

	sources.Control, err = b.bind(spec.Control, columnPerValue)
	if err != nil {
		return bound{}, fmt.Errorf("control window: %w", err)
	}
	// A numbered source has lost its values, so it cannot be measured.
	data := cmp.Or(spec.Data, spec.Control)
	needsData := statistic.input == dataPieces || statistic.input == dataEdges
	if needsData && (columnPerValue && statistic.input == dataPieces || !reflect.DeepEqual(data, spec.Control)) {
		sources.Data, err = b.bind(data, false)
	} else if !reflect.DeepEqual(data, spec.Control) {
		sources.Data, err = semantic.Bind(data, tr) // It is only checked.
	}
	if err != nil {
		return bound{}, fmt.Errorf("data window: %w", err)
	}
	switch {
	case spec.Plane == nil:
	case planePerValue == columnPerValue && reflect.DeepEqual(spec.Plane, spec.Control):
		sources.Plane = sources.Control
	case !planePerValue && needsData && sources.Data != nil && reflect.DeepEqual(spec.Plane, data):
		sources.Plane = sources.Data
	default:
		sources.Plane, err = b.bind(spec.Plane, planePerValue)
		if err != nil {
			return bound{}, fmt.Errorf("plane window: %w", err)
		}
	}
	return sources, nil
}

func (b binder) bind(w *semantic.Window, perValue bool) (semantic.Source, error) {
	if perValue {
		w = w.Encoded(semantic.Codes)
	}
	rows, err := b.rowsOf(w)
	if err != nil {
		return nil, err
	}
	labeler := semantic.NewLabeler(w, &b.trace.Info).Strict()
	label := labeler.Label
	if b.shortLabels {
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
