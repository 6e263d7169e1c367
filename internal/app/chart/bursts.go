package chart

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

// headings returns the objects and the values that some cells stand for.
func (c *Chart) headings(cells image.Rectangle) (objects, values []analyzer.Heading) {
	for position := cells.Min.Y; position < cells.Max.Y; position++ {
		objects = append(objects, c.Row(position))
	}
	values = c.Sheet.Columns[cells.Min.X:cells.Max.X]
	if c.View.Table.Look.Vertical {
		return values, objects
	}
	return objects, values
}

// Limits returns the values of the control window that some cells span, if the
// columns are ranges of those.
func (c *Chart) Limits(cells image.Rectangle) (low, high float64, ok bool) {
	_, values := c.headings(cells)
	if !c.hasBins() || len(values) == 0 {
		return 0, 0, false
	}
	low, high = values[0].Low, values[0].High
	for _, h := range values {
		low, high = min(low, h.Low), max(high, h.High)
	}
	return low, high, true
}

// Bursts returns a timeline of just the bursts, or the messages, that some
// cells count.
func (c *Chart) Bursts(cells image.Rectangle) view.View {
	objects, values := c.headings(cells)
	v := c.View.As(view.Timeline)
	v.Name = "Selected in " + c.View.Name
	v.Formula = ""
	v.Style.Fit = true
	v.Style.Messages = c.Table.Partners
	v.Style.Flags = false
	if c.isTotals() {
		return c.burstsOfValues(v, cells)
	}
	if c.Table.Partners {
		f := &v.Window.Filter
		f.From, f.To = numbered(objects), numbered(values)
		f.FromOrTo = false
		if strings.Contains(strings.ToLower(c.Table.Statistic), "receive") {
			f.From, f.To = f.To, f.From
		}
		return v
	}
	rows := make([]int, len(objects))
	for i, h := range objects {
		rows[i] = int(h.Index)
	}
	v.SetRows(rows)
	if c.View.Kind == view.Statistics {
		return v
	}
	if c.Table.ColumnBins.PerValue {
		v.Window = *among(v.Window, "Is Equal", values)
		c.keepColors(&v.Style, values)
	} else {
		v.Window = *within(v.Window, "Select Range", values, c.Table.ColumnBins)
	}
	if plane := c.View.Table.Plane.Window; plane != nil && c.Plane < len(c.Table.Planes) {
		control := v.Window
		shown := []analyzer.Heading{c.Table.Planes[c.Plane].Heading}
		inPlane := within(*plane, "Is In Range", shown, c.Table.PlaneBins)
		if c.Table.PlaneBins.PerValue {
			inPlane = among(*plane, "Is Equal (Sign)", shown)
		}
		v.Window = *formula.Derive("product", &control, inPlane)
	}
	return v
}

// keepColors gives some values the colours that they have in the table's header. A style that
// colours by rank would else give the first of them the colour of the commonest value of all.
func (c *Chart) keepColors(style *timeline.Style, values []analyzer.Heading) {
	if !style.Distinct || style.Colors != timeline.Code {
		return
	}
	colorOf := c.controlColors(&ink.Light) // The theme changes only the dull shades of rare values, and little.
	custom := map[float64]color.RGBA{}
	for _, h := range values {
		if own := colorOf(h.Low); own != ink.Blank {
			custom[h.Low] = own
		}
	}
	style.Custom = custom
}

// controlColors returns the function that colours the values of the control window.
func (c *Chart) controlColors(theme *ink.Theme) func(float64) color.RGBA {
	picture := timeline.Picture{Info: c.info, View: &c.View.View, Ranking: c.Ranking}
	return picture.Colors(theme)
}

// among adds to a window the compose function that tests for the values of some headings.
func among(w semantic.Window, function string, headings []analyzer.Heading) *semantic.Window {
	values := make([]float64, len(headings))
	exact := make([]int64, len(headings))
	call := semantic.Call{Name: function, Params: [][]float64{values}}
	for i, h := range headings {
		values[i] = h.Number()
		if h.Exact != nil && wideint.MayBeRounded(values[i]) {
			exact[i] = h.Exact.Number
			call.Exact = [][]int64{exact}
		}
	}
	w.Top = append(slices.Clip(w.Top), call)
	return &w
}

// within adds to a window the compose function that tests for some bins.
func within(w semantic.Window, function string, headings []analyzer.Heading, bins analyzer.Bins) *semantic.Window {
	var maxima, minima []float64
	for _, h := range headings {
		if h.Index == bins.Count-1 { // The last bin includes its upper limit.
			h.High = bins.Max + 1e-9*max(1, math.Abs(bins.Max))
		}
		last := len(maxima) - 1
		adjoinsLast := last >= 0 && h.Low-maxima[last] <= 1e-12*h.Low && h.Low > minima[last]
		if adjoinsLast {
			maxima[last] = h.High
		} else {
			maxima, minima = append(maxima, h.High), append(minima, h.Low)
		}
	}
	w.Top = append(slices.Clip(w.Top), semantic.Call{Name: function + " [)", Params: [][]float64{maxima, minima}})
	return &w
}

// numbered returns the test that some objects pass.
func numbered(objects []analyzer.Heading) filter.Test {
	test := filter.Test{Op: filter.Equal}
	for _, h := range objects {
		test.Values = append(test.Values, float64(h.Index+1))
	}
	return test
}
