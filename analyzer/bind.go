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

// An operand is a window as a table reads it.
type operand struct {
	window   *semantic.Window
	perValue bool // each value has its own bin
}

func newOperand(w *semantic.Window, perValue bool) *operand {
	if perValue {
		w = w.Encoded(semantic.Codes)
	}
	return &operand{window: w, perValue: perValue}
}

// operands returns what a table reads. Data and plane are nil if they are not read. Equal
// windows share an operand. They are compared by value, as a spec may have been copied or decoded.
func (spec Spec) operands(s *statistic, info *trace.Info) (control, data, plane *operand) {
	control = newOperand(spec.Control, !s.input.isMessages() && spec.Columns.suitsPerValue(spec.Control, info))
	// A numbered source has lost its values, so it cannot be measured.
	hasLostValues := control.perValue && s.input == dataPieces
	needsData := s.input == dataPieces || s.input == dataEdges
	measured := cmp.Or(spec.Data, spec.Control)
	if hasLostValues || needsData && spec.hasOwnData() {
		data = newOperand(measured, false)
	}
	planePerValue := spec.Planes.suitsPerValue(spec.Plane, info)
	switch {
	case spec.Plane == nil:
	case planePerValue == control.perValue && reflect.DeepEqual(spec.Plane, spec.Control):
		plane = control
	case !planePerValue && data != nil && reflect.DeepEqual(spec.Plane, measured):
		plane = data
	default:
		plane = newOperand(spec.Plane, planePerValue)
	}
	return control, data, plane
}

func (spec Spec) hasOwnData() bool {
	return spec.Data != nil && !reflect.DeepEqual(spec.Data, spec.Control)
}

// Windows returns the windows whose rows [TabulateFrom] starts by asking for, so that they can be prepared.
func (spec Spec) Windows(info *trace.Info) (windows []*semantic.Window) {
	statistic, err := findStatistic(spec.Statistic)
	if err != nil || statistic.input.isMessages() || spec.Control == nil {
		return nil
	}
	control, data, plane := spec.operands(statistic, info)
	windows = append(windows, control.window)
	if data != nil {
		windows = append(windows, data.window)
	}
	if plane != nil && plane != control && plane != data {
		windows = append(windows, plane.window)
	}
	return windows
}

// bindAll binds the windows of a table.
func (b binder) bindAll(spec Spec) (sources bound, _ error) {
	statistic, err := findStatistic(spec.Statistic)
	if err != nil {
		return bound{}, err
	}
	control, data, plane := spec.operands(statistic, &b.trace.Info)
	sources.Control, err = b.bind(control)
	if err != nil {
		return bound{}, fmt.Errorf("control window: %w", err)
	}
	if data != nil {
		sources.Data, err = b.bind(data)
	} else if spec.hasOwnData() {
		sources.Data, err = semantic.Bind(spec.Data, b.trace) // It is only checked.
	}
	if err != nil {
		return bound{}, fmt.Errorf("data window: %w", err)
	}
	switch plane {
	case nil:
	case control:
		sources.Plane = sources.Control
	case data:
		sources.Plane = sources.Data
	default:
		sources.Plane, err = b.bind(plane)
		if err != nil {
			return bound{}, fmt.Errorf("plane window: %w", err)
		}
	}
	return sources, nil
}

func (b binder) bind(o *operand) (semantic.Source, error) {
	rows, err := b.rowsOf(o.window)
	if err != nil {
		return nil, err
	}
	labeler := semantic.NewLabeler(o.window, &b.trace.Info).Strict()
	label := labeler.Label
	if b.shortLabels {
		label = labeler.ShortLabel
	}
	if o.perValue {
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
