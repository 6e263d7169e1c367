package timeline

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Drawn returns the window to evaluate for the view's picture: its own, in the
// [semantic.Encoding] that keeps the most of events' values. Codes have no order,
// so only a view with a colour for each value has them.
func (v *View) Drawn(*trace.Info) *semantic.Window {
	if v.Style.Colors == Code && !v.Spread {
		return v.Window.Encoded(semantic.Codes)
	}
	return v.Window.Encoded(semantic.Integers)
}

// Splitter returns the function that gives a drawn value's own number, and the
// type of its event if that is needed to name it, or else 0.
func (v *View) Splitter(info *trace.Info) func(float64) (number float64, eventType uint32) {
	drawn := v.Drawn(info)
	labeler := semantic.NewLabeler(drawn, info)
	var types []uint32
	if drawn.Encoding == semantic.Codes {
		types = labeler.Types()
	}
	return func(x float64) (float64, uint32) {
		value, isCode := labeler.Decode(x)
		if isCode {
			x = float64(value.Number)
		} else {
			value.Number = int64(x)
			value.Name, _ = labeler.Name(x)
		}
		if x == 0 || len(types) < 2 {
			return x, 0
		}
		for _, t := range types {
			if info.Labels.Types[t].Values[value.Number] == value.Name {
				return x, t
			}
		}
		return x, 0
	}
}

// Describer returns the function that writes the view's values as people read
// them: by name, or else rounded, with a unit if they have one. A kernel gets its short name.
func (v *View) Describer(info *trace.Info) func(float64) string {
	labeler := semantic.NewLabeler(v.Drawn(info), info).Strict()
	isTime := holdsTimes(v.Window, info)
	isSize := holdsBytes(v.Drawn(info), labeler, info)
	return func(x float64) string {
		if name, renamed := v.Names[x]; renamed {
			return name
		}
		if name, named := labeler.Name(x); named {
			if short, isLong := info.Labels.ShortNames[name]; isLong {
				return short
			}
			short := strings.TrimSpace(labeler.ShortLabel(x))
			return strings.Join(strings.Fields(cmp.Or(short, name)), " ")
		}
		if value, isCode := labeler.Decode(x); isCode {
			return humanize.Comma(value.Number)
		}
		switch kind := labeler.Kind(); {
		case isTime:
			ns := x * float64(v.Window.TimeUnit())
			return duration.In(ns, duration.FittingUnit(ns))
		case isSize && x >= 0:
			return humanize.SIWithDigits(x, 2, "B")
		case kind == semantic.NumberKind || kind == semantic.EventValueKind:
			return FormatNumber(x)
		}
		return labeler.Label(x)
	}
}

// holdsTimes reports whether a window's values are times. Paraver takes a mean
// of rows for a bare number, but it has their unit just as their maximum does.
func holdsTimes(w semantic.Window, info *trace.Info) bool {
	for level, call := range w.Functions {
		if call.Name == "Average" {
			w.Functions[level].Name = "Maximum"
		}
	}
	return semantic.NewLabeler(&w, info).Kind() == semantic.TimeKind
}

// holdsBytes reports whether a window has the unchanged values of events that count a GPU's bytes.
func holdsBytes(drawn *semantic.Window, labeler *semantic.Labeler, info *trace.Info) bool {
	types := labeler.Types()
	countsOther := func(eventType uint32) bool { return !producer.CountsBytes(info, eventType) }
	return info.TypesByThread != nil && drawn.Encoding != semantic.Floats && len(types) > 0 && !slices.ContainsFunc(types, countsOther)
}

// FormatNumber rounds a number to what is worth reading. One whose last digits
// a float64 may have lost starts with "≈".
func FormatNumber(x float64) string {
	text := semantic.Thousands(x, 0)
	if size := math.Abs(x); size < 1000 || size >= 1e18 {
		text = strconv.FormatFloat(x, 'g', 4, 64)
	}
	if wideint.MayBeRounded(x) {
		return "≈" + text
	}
	return text
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
