package export

import (
	"io"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// ParamedirTable writes tables as paramedir does.
type ParamedirTable struct {
	analyzer.Layout
	Decimals int // from 1 to 10
}

// Write writes the planes of a table at the given positions.
func (f ParamedirTable) Write(out io.Writer, t *analyzer.Table, planes []int) error {
	chosen := make([]analyzer.Plane, len(planes))
	for i, plane := range planes {
		chosen[i] = t.Planes[plane]
	}
	if err := checkSize(t, chosen, f.Layout); err != nil {
		return err
	}
	p := &printer{out: out}
	for _, plane := range planes {
		if p.err != nil {
			break
		}
		if t.PlaneBins.Count > 1 {
			p.label(t.Planes[plane].Label)
			p.line()
		}
		f.writeGrid(p, sheetGrid(t.Sheet(plane, f.Layout)))
	}
	return p.flush()
}

// label writes a label as paramedir does, whatever its encoding, but with a space
// for each ASCII control character other than a tab.
func (p *printer) label(s string) {
	for _, c := range []byte(s) {
		if c < ' ' && c != '\t' || c == '\x7f' {
			c = ' '
		}
		p.char(c)
	}
}

func (f ParamedirTable) writeGrid(p *printer, g grid) {
	p.char('\t')
	for _, label := range g.columns {
		p.label(label)
		p.char('\t')
	}
	p.line()
	inTotals := false
	g.lines(func(label string, cells []analyzer.Cell, isTotal bool) {
		if isTotal && !inTotals {
			p.line()
		}
		inTotals = isTotal
		p.label(label)
		p.char('\t')
		p.across(len(g.columns), cells, func(_ int, value float64, _ bool) {
			p.fixed(value, f.Decimals)
			p.char('\t')
		})
		p.line()
	})
	p.line()
}

// ParamedirTimeline writes the bursts of a timeline as paramedir does: as they
// come, and without clipping them.
type ParamedirTimeline struct {
	printer
	toUnit     trace.Conversion
	traceUnits bool
}

// NewParamedirTimeline starts writing bursts. Their times are converted with
// toUnit, or if traceUnits is set left as they are.
func NewParamedirTimeline(out io.Writer, toUnit trace.Conversion, traceUnits bool) *ParamedirTimeline {
	return &ParamedirTimeline{printer: printer{out: out}, toUnit: toUnit, traceUnits: traceUnits}
}

// Write writes some bursts, starting each line with a prefix.
func (t *ParamedirTimeline) Write(prefix string, bursts []semantic.Burst) error {
	const decimals = 2
	for _, b := range bursts {
		t.text(prefix)
		for _, time := range [...]int64{b.Begin, b.End - b.Begin} {
			if t.traceUnits {
				t.int(time)
			} else {
				t.fixed(t.toUnit.Of(time), decimals)
			}
			t.char('\t')
		}
		t.fixed(b.Value, decimals)
		t.line()
	}
	return t.err
}

// Close ends the output.
func (t *ParamedirTimeline) Close() error { return t.flush() }
