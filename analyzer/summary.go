package analyzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/analyzer/internal/formula"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A SummarySpec describes a question to the 1-D analyzer.
type SummarySpec struct {
	Window *semantic.Window

	// Columns lists what to compute for each row; none means all [Measures].
	// A column is the name of a measure, or a formula that may have a name:
	//
	//	busy = 100 * nonzero_time / duration
	//
	// Formulas use measures, earlier columns, numbers, + - * / and the functions
	// abs, sqrt, log, pow, min and max. Dividing by 0 gives 0.
	Columns []string

	// Rows lists objects of the window's level; none means all.
	Rows  []int
	Range Range
}

// A Summary is the result of the 1-D analyzer.
type Summary struct {
	Level     trace.Level // of the rows
	Range     Range
	TraceUnit trace.Unit // of the range

	Rows    []Heading
	Columns []SummaryColumn
	Values  [][]float64 // by row, then by column
}

// A SummaryColumn is the head of a column of a [Summary].
type SummaryColumn struct {
	Name string
	Unit string // a unit of time, "bytes" or none
}

// Summarize measures each row of a window.
func Summarize(ctx context.Context, tr *trace.Trace, spec SummarySpec) (*Summary, error) {
	if spec.Window == nil {
		return nil, errors.New("the summary has no window")
	}
	source, err := semantic.Bind(spec.Window, tr)
	if err != nil {
		return nil, err
	}
	p, err := plan(spec.Columns, source.Unit())
	if err != nil {
		return nil, err
	}
	span, err := spec.Range.within(&tr.Info)
	if err != nil {
		return nil, err
	}
	rows, err := chooseRows(&tr.Info, source.Level(), spec.Rows)
	if err != nil {
		return nil, err
	}
	s := &Summary{
		Level: source.Level(), Range: span, TraceUnit: tr.Unit,
		Rows: objectHeadings(&tr.Info, source.Level(), rows), Columns: p.columns,
	}
	records := newRecords(tr, spec.Window, span)
	s.Values, err = workers.Map(ctx, "measures", len(rows), func(ctx context.Context, i int) ([]float64, error) {
		f := rowTotals{span: span, toUnit: convert(tr.Unit, source.Unit())}
		if err := f.gather(ctx, p.needs, source, records, rows[i]); err != nil {
			return nil, err
		}
		return p.evaluate(&f), nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// A summaryPlan computes the columns of a summary. Its formulas have the
// measures as their first variables, and the columns as the rest.
type summaryPlan struct {
	columns  []SummaryColumn
	formulas []formula.Formula
	needs    reading
}

func plan(columns []string, unit trace.Unit) (*summaryPlan, error) {
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}
	if len(columns) == 0 {
		columns = slices.Clone(names)
	}
	p := &summaryPlan{}
	variable := func(name string) (int, error) {
		i := slices.Index(names, name)
		if i < 0 {
			return 0, fmt.Errorf("unknown measure %q; there are %s", name, strings.Join(names[:len(measures)], ", "))
		}
		if i < len(measures) {
			p.needs |= measures[i].needs
		}
		return i, nil
	}
	for _, column := range columns {
		name, text, named := strings.Cut(column, "=")
		name = strings.TrimSpace(name)
		text = strings.TrimSpace(text)
		if !named {
			text = name
		} else if slices.Contains(names, name) {
			return nil, fmt.Errorf("column %q: the name %s is taken", column, name)
		}
		f, err := formula.Parse(text, variable)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", column, err)
		}
		head := SummaryColumn{Name: cmp.Or(name, text)}
		if i := slices.Index(names[:len(measures)], text); i >= 0 {
			head.Unit = measures[i].unit
			if head.Unit == timeUnit {
				head.Unit = unit.String()
			}
		}
		p.columns = append(p.columns, head)
		p.formulas = append(p.formulas, f)
		names = append(names, name)
	}
	return p, nil
}

func (p *summaryPlan) evaluate(f *rowTotals) []float64 {
	values := make([]float64, 0, len(measures)+len(p.formulas))
	for _, m := range measures {
		values = append(values, m.value(f))
	}
	for _, formula := range p.formulas {
		values = append(values, formula(values))
	}
	return slices.Clone(values[len(measures):])
}
