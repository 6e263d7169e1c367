package editor

import (
	"fmt"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// ColorModes has the name of each colour mode.
var ColorModes = []string{
	timeline.Code:                "Code colours",
	timeline.FullGradient:        "Gradient",
	timeline.NotNullGradient:     "Gradient, 0 blank",
	timeline.AlternativeGradient: "Green to red",
	timeline.FunctionLine:        "Function line",
	timeline.Punctual:            "Dots",
	timeline.FusedLines:          "Fused lines",
}

// DrawModes lists the draw modes: the one that prvlens adds, and then Paraver's.
var DrawModes = append([]timeline.DrawMode{timeline.Dominant}, upTo(timeline.Dominant-1)...)

var gradients = []string{
	timeline.Linear:      "linear",
	timeline.Steps:       "steps",
	timeline.Logarithmic: "logarithmic",
	timeline.Exponential: "exponential",
}

var pixelSizes = []int{1, 2, 4, 8}

func isGradient(mode timeline.ColorMode) bool {
	return mode == timeline.FullGradient || mode == timeline.NotNullGradient || mode == timeline.AlternativeGradient
}

// isPlotted reports whether a mode shows values by height.
func isPlotted(mode timeline.ColorMode) bool {
	return mode == timeline.FunctionLine || mode == timeline.Punctual || mode == timeline.FusedLines
}

func (e Editor) drawing() []kit.Field {
	s := e.View.Style
	stacked := e.View.Stacked
	spread := e.View.Spread
	save := saver(func() {
		e.edit(func(v *model.View) {
			v.Style = s
			v.Stacked = stacked
			v.Spread = spread
		})
	})
	fields := []kit.Field{
		kit.Choice("Paint as", ColorModes, s.Colors, setter(save, &s.Colors)),
		kit.Choice("Gradient", gradients, s.Gradient, setter(save, &s.Gradient)).If(isGradient(s.Colors)),
	}
	fields = append(fields, e.scale(&s, save)...)
	inPixels := func(n int) string { return fmt.Sprint(n, " px") }
	return append(fields,
		save.check("Lines start at 0", &s.MinAtZero).If(isPlotted(s.Colors)),
		e.dotColors().If(s.Colors == timeline.Punctual),
		kit.Heading("Values that share a pixel"),
		kit.OneOf("In time", DrawModes, timeline.DrawMode.String, s.TimeMode, setter(save, &s.TimeMode)),
		kit.OneOf("In rows", DrawModes, timeline.DrawMode.String, s.RowMode, setter(save, &s.RowMode)),
		kit.OneOf("Pixel size", pixelSizes, inPixels, max(1, s.PixelSize), setter(save, &s.PixelSize)),
		kit.Heading("Show"),
		save.check("Message lines", &s.Messages),
		save.check("Event flags", &s.Flags),
		save.check("Stacked: rows per value", &stacked),
		save.check("or their minimum, mean, maximum", &spread).If(stacked),
	)
}

// dotColors returns the field that picks the timeline whose colours the dots take.
func (e Editor) dotColors() kit.Field {
	text := "plain"
	if c := e.View.DotColors; c != nil {
		text = c.Name
	}
	use := func(c *timeline.View) { e.edit(func(v *model.View) { v.DotColors = c }) }
	return kit.Button("Dot colours", text, func() {
		plain := []*kit.Item{{Text: "(plain)", Do: func() { use(nil) }}}
		timelines := Timelines(e.Trace, func(v view.View) {
			use(&timeline.View{Name: v.Name, Window: v.Window, Style: v.Style})
		})
		kit.Pick(e.Canvas, "Colour the dots by", append(plain, timelines...))
	})
}

// scale returns the fields of the limits. A fitted scale shows its limits too, and typing one keeps the other.
func (e Editor) scale(s *timeline.Style, save saver) []kit.Field {
	low, high := s.Min, s.Max
	if s.Fit && e.Legend != nil {
		low, high = e.Legend.Min, e.Legend.Max
	}
	fix := func(low, high float64, fit bool) {
		s.Min, s.Max = low, high
		s.Fit = fit
		save()
	}
	return []kit.Field{
		kit.Number("Minimum", low, func(x float64) { fix(x, max(x, high), false) }),
		kit.Number("Maximum", high, func(x float64) { fix(min(x, low), x, false) }),
		kit.Check("Fit the scale to the values", s.Fit, func(on bool) { fix(low, high, on) }),
	}
}
