package cfg

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/timeline"
)

// A histogramCodec is a histogram with the state that reading or writing it needs.
type histogramCodec struct {
	*Histogram
	earlier numbering // the timelines that it may refer to
}

// histogramKeys lists the keys of a histogram, in the order that Paraver needs.
var histogramKeys = append([]key[*histogramCodec]{
	{"Analyzer2D.Name:", func(h *histogramCodec) field { return text(&h.Name) }},
	{"Analyzer2D.X:", func(h *histogramCodec) field { return pixels(&h.X) }},
	{"Analyzer2D.Y:", func(h *histogramCodec) field { return pixels(&h.Y) }},
	{"Analyzer2D.Width:", func(h *histogramCodec) field { return pixels(&h.Width) }},
	{"Analyzer2D.Height:", func(h *histogramCodec) field { return pixels(&h.Height) }},
	{"Analyzer2D.ControlWindow:", func(h *histogramCodec) field { return h.earlier.reference(&h.Control) }},
	{"Analyzer2D.DataWindow:", func(h *histogramCodec) field { return h.earlier.reference(&h.Data) }},
	{"Analyzer2D.Statistic:", func(h *histogramCodec) field { return statistic(&h.Statistic) }},
	{"Analyzer2D.HideCols:", func(h *histogramCodec) field { return capitalFlag(&h.Look.HideEmpty) }},
	{"Analyzer2D.HorizVert:", func(h *histogramCodec) field { return either(&h.Look.Vertical, "Vertical", "Horizontal") }},
	{"Analyzer2D.Color:", func(h *histogramCodec) field { return capitalFlag(&h.Look.Colored) }},
	{"Analyzer2D.SemanticColor:", func(h *histogramCodec) field { return capitalFlag(&h.Look.ColoredHeader) }},
	{"Analyzer2D.Zoom:", func(h *histogramCodec) field { return either(&h.Look.PixelMap, "Enabled", "Disabled") }},
	{"Analyzer2D.SortCols:", func(h *histogramCodec) field { return capitalFlag(&h.Look.Sort) }},
	{"Analyzer2D.SortCriteria:", (*histogramCodec).sortCriterion},
	{"Analyzer2D.SortReverse:", func(h *histogramCodec) field { return capitalFlag(&h.Look.Reverse) }},
	{"Analyzer2D.AnalysisLimits:", func(h *histogramCodec) field { return choice(&h.WindowRange, limits) }},
	{"Analyzer2D.ComputeYScale:", func(h *histogramCodec) field { return capitalFlag(&h.Columns.Fit) }},
	{"Analyzer2D.ComputeYScaleZero:", func(h *histogramCodec) field { return capitalFlag(&h.Columns.FitZero) }},
	{"Analyzer2D.Minimum:", func(h *histogramCodec) field { return number(&h.Columns.Min) }},
	{"Analyzer2D.Maximum:", func(h *histogramCodec) field { return number(&h.Columns.Max) }},
	{"Analyzer2D.Delta:", func(h *histogramCodec) field { return number(&h.Columns.Delta) }},
	{"Analyzer2D.UseFixedDelta:", func(h *histogramCodec) field { return capitalFlag(&h.Columns.KeepDelta).when(h.Columns.KeepDelta) }},
	{"Analyzer2D.NumColumns:", func(h *histogramCodec) field { return natural(&h.Columns.Count).when(h.Columns.Count > 0) }},
	{"Analyzer2D.ComputeGradient:", func(h *histogramCodec) field { return capitalFlag(&h.Look.Style.Fit) }},
	{"Analyzer2D.MinimumGradient:", func(h *histogramCodec) field { return number(&h.Look.Style.Min) }},
	{"Analyzer2D.MaximumGradient:", func(h *histogramCodec) field { return number(&h.Look.Style.Max) }},
	{"Analyzer2D.Objects:", (*histogramCodec).objects},
	{"Analyzer2D.DrawModeObjects:", func(h *histogramCodec) field { return choice(&h.Look.Style.RowMode, drawModes).lenient() }},
	{"Analyzer2D.DrawModeColumns:", func(h *histogramCodec) field { return choice(&h.Look.Style.TimeMode, drawModes).lenient() }},
	{"Analyzer2D.PixelSize:", func(h *histogramCodec) field { return pixelSize(&h.Look.Style.PixelSize) }},
	{"Analyzer2D.CodeColor:", func(h *histogramCodec) field { return choice(&h.Look.Style.Colors, oldColorModes).when(false) }},
	{"Analyzer2D.ColorMode:", func(h *histogramCodec) field { return choice(&h.Look.Style.Colors, cellColorModes).lenient() }},
	{"Analyzer2D.ShowOnlyTotals:", func(h *histogramCodec) field { return capitalFlag(&h.Look.OnlyTotals) }},
	{"Analyzer2D.ShortHeaderLabels:", func(h *histogramCodec) field { return capitalFlag(&h.ShortLabels) }},
	{"Analyzer2D.Synchronize:", func(h *histogramCodec) field { return group(&h.Group) }},
	{"Analyzer2D.3D_ControlWindow:", func(h *histogramCodec) field { return h.earlier.reference(&h.Plane) }},
	{"Analyzer3D.ComputeYScale:", func(h *histogramCodec) field { return capitalFlag(&h.Planes.Fit).when(h.Plane != nil) }},
	{"Analyzer2D.3D_Minimum:", func(h *histogramCodec) field { return number(&h.Planes.Min).when(h.Plane != nil) }},
	{"Analyzer2D.3D_Maximum:", func(h *histogramCodec) field { return number(&h.Planes.Max).when(h.Plane != nil) }},
	{"Analyzer2D.3D_Delta:", func(h *histogramCodec) field { return number(&h.Planes.Delta).when(h.Plane != nil) }},
	{"Analyzer2D.3D_FixedValue:", func(h *histogramCodec) field {
		return number(&h.Look.Plane).then(func() { h.Look.HasPlane = true }).when(h.Look.HasPlane)
	}},
}, exposedKeys(func(h *histogramCodec) *Exposed { return &h.Exposed })...)

// customOrder is a criterion that turns sorting off.
const customOrder analyzer.Total = -1

var (
	limits        = []name[bool]{{"Alltrace", false}, {"Allwindow", true}, {"Region", false}}
	oldColorModes = []name[timeline.ColorMode]{{"True", timeline.Code}, {"False", timeline.FullGradient}}
	sortCriteria  = []name[analyzer.Total]{
		{"Average", analyzer.Average}, {"Total", analyzer.Sum}, {"Maximum", analyzer.Maximum}, {"Minimum", analyzer.Minimum},
		{"Stdev", analyzer.StDev}, {"Avg/Max", analyzer.AverageOverMaximum}, {"Custom", customOrder},
	}
)

func statistic(p *string) field {
	parse := func(name string) (string, error) {
		s, ok := analyzer.LookupStatistic(name)
		if !ok {
			return "", fmt.Errorf("unknown statistic %s", quote(name))
		}
		return s.Name, nil
	}
	return scalar(p, parse, spelling(parse))
}

// spelling formats a name as parse returns it. An unknown one is left for the
// check of the whole text to report.
func spelling(parse func(string) (string, error)) func(string) string {
	return func(name string) string {
		if proper, err := parse(name); err == nil {
			return proper
		}
		return name
	}
}

func (h *histogramCodec) sortCriterion() field {
	return choice(&h.Look.SortBy, sortCriteria).then(func() {
		if h.Look.SortBy == customOrder {
			h.Look.Sort = false
			h.Look.SortBy = analyzer.Average
		}
	})
}

func (h *histogramCodec) objects() field {
	return field{
		read: func(value string) (err error) {
			h.Rows = nil
			h.AllRows = sameName(value, "All")
			if !h.AllRows {
				h.Rows, err = parseAll(splitList(value), parseNatural)
			}
			return err
		},
		write: func() []string {
			if len(h.Rows) == 0 {
				return []string{"All"}
			}
			return []string{strings.Join(formatAll(ascending(h.Rows), strconv.Itoa), ",")}
		},
	}.when(h.AllRows || len(h.Rows) > 0)
}
