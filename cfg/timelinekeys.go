package cfg

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A timelineCodec is a timeline with the state that reading or writing it needs.
type timelineCodec struct {
	*Timeline
	earlier numbering // the timelines that it may refer to

	custom   map[float64]color.RGBA // the palette, whether in use or not
	customOn bool

	hasType, hasLevel bool // whether its type and its level have been read
	extrasSet         int  // how many extra composes have been given parameters, or passed over
}

// timelineKeys lists the keys of a timeline, in the order that Paraver needs.
var timelineKeys = append([]key[*timelineCodec]{
	{"window_name", func(t *timelineCodec) field { return text(&t.Name) }},
	{"window_type", (*timelineCodec).kind},
	{"window_id", func(t *timelineCodec) field { return constant(strconv.Itoa(len(t.earlier) + 1)) }},
	{"window_factors", derived(func(_ *timelineCodec, d *semantic.Derived) field {
		return pair(number(&d.A.Factor), number(&d.B.Factor))
	})},
	{"window_shifts", derived(func(_ *timelineCodec, d *semantic.Derived) field {
		return pair(integer(&d.A.Shift), integer(&d.B.Shift))
	})},
	{"window_operation", derived(func(_ *timelineCodec, d *semantic.Derived) field { return operation(&d.Operation) })},
	{"window_identifiers", derived((*timelineCodec).operands)},
	{"window_position_x", func(t *timelineCodec) field { return pixels(&t.X) }},
	{"window_position_y", func(t *timelineCodec) field { return pixels(&t.Y) }},
	{"window_width", func(t *timelineCodec) field { return pixels(&t.Width) }},
	{"window_height", func(t *timelineCodec) field { return pixels(&t.Height) }},
	{"window_comm_lines_enabled", func(t *timelineCodec) field { return flag(&t.Style.Messages) }},
	{"window_flags_enabled", func(t *timelineCodec) field { return flag(&t.Style.Flags) }},
	{"window_noncolor_mode", (*timelineCodec).functionLine},
	{"window_color_mode", func(t *timelineCodec) field {
		return choice(&t.Style.Colors, colorModes).lenient().only(t.Style.Colors != timeline.FunctionLine)
	}},
	{"window_gradient_function", func(t *timelineCodec) field { return choice(&t.Style.Gradient, gradients).lenient() }},
	{"window_custom_color_enabled", func(t *timelineCodec) field { return flag(&t.customOn) }},
	{"window_custom_color_palette", func(t *timelineCodec) field { return palette(&t.custom).when(len(t.custom) > 0) }},
	{"window_semantic_scale_min_at_zero", func(t *timelineCodec) field { return flag(&t.Style.MinAtZero) }},
	{"window_punctual_color_window", func(t *timelineCodec) field { return t.earlier.reference(&t.DotColors) }},
	{"window_logical_filtered", func(t *timelineCodec) field { return notFlag(&t.Window.Filter.NoLogical).only(t.single()) }},
	{"window_physical_filtered", func(t *timelineCodec) field { return flag(&t.Window.Filter.Physical).only(t.single()) }},
	{"window_intracomms_enabled", func(t *timelineCodec) field { return notFlag(&t.Window.Filter.NoIntraNode).only(t.single()) }},
	{"window_intercomms_enabled", func(t *timelineCodec) field { return notFlag(&t.Window.Filter.NoInterNode).only(t.single()) }},
	{"window_comm_fromto", func(t *timelineCodec) field { return notFlag(&t.Window.Filter.FromOrTo).only(t.single()) }},
	{"window_comm_tagsize", func(t *timelineCodec) field { return notFlag(&t.Window.Filter.TagOrSize).only(t.single()) }},
	{"window_comm_typeval", func(t *timelineCodec) field { return notFlag(&t.Window.Filter.TypeOrValue).only(t.single()) }},
	{"window_units", func(t *timelineCodec) field { return choice(&t.Window.Unit, units).lenient() }},
	{"window_maximum_y", func(t *timelineCodec) field { return number(&t.Style.Max) }},
	{"window_minimum_y", func(t *timelineCodec) field { return number(&t.Style.Min) }},
	{"window_compute_y_max", func(t *timelineCodec) field { return choice(&t.Style.Fit, trueIfEmpty) }},
	{"window_level", func(t *timelineCodec) field {
		return choice(&t.Window.Level, levels).then(func() {
			t.hasLevel = true
			t.Zoom = nil
		})
	}},
	{"window_zoom_objects", (*timelineCodec).zoom},
	{"window_scale_relative", func(t *timelineCodec) field { return moment(&t.End, false) }},
	{"window_end_time_relative", func(t *timelineCodec) field { return moment(&t.End, false) }},
	{"window_object", (*timelineCodec).selections},
	{"window_begin_time", func(t *timelineCodec) field { return moment(&t.Begin, true) }},
	{"window_stop_time", func(t *timelineCodec) field { return moment(&t.End, true) }},
	{"window_begin_time_relative", func(t *timelineCodec) field { return moment(&t.Begin, false) }},
	{"window_open", func(t *timelineCodec) field { return flag(&t.Open) }},
	{"window_drawmode", func(t *timelineCodec) field { return choice(&t.Style.TimeMode, drawModes).lenient() }},
	{"window_drawmode_rows", func(t *timelineCodec) field { return choice(&t.Style.RowMode, drawModes).lenient() }},
	{"window_pixel_size", func(t *timelineCodec) field { return pixelSize(&t.Style.PixelSize) }},
	{"window_selected_functions", (*timelineCodec).functions},
	{"window_compose_functions", (*timelineCodec).composes},
	{"window_semantic_module", (*timelineCodec).parameters},
	{"window_filter_module", func(t *timelineCodec) field { return t.filterLists().only(t.single()) }},
	{"window_synchronize", func(t *timelineCodec) field { return group(&t.Group) }},
}, exposedKeys(func(t *timelineCodec) *Exposed { return &t.Exposed })...)

var (
	trueIfEmpty = []name[bool]{{"true", true}, {"false", false}, {"", true}}

	levels = []name[trace.Level]{
		{"thread", trace.Thread}, {"task", trace.Task}, {"appl", trace.Application}, {"ptask", trace.Application},
		{"workload", trace.Workload}, {"cpu", trace.CPU}, {"node", trace.Node}, {"system", trace.System},
	}
	units = []name[trace.Unit]{
		{"Nanoseconds", trace.Nanoseconds}, {"Microseconds", trace.Microseconds}, {"Milliseconds", trace.Milliseconds},
		{"Seconds", trace.Seconds}, {"Minutes", trace.Minutes}, {"Hours", trace.Hours}, {"Days", trace.Days},
	}
	cellColorModes = []name[timeline.ColorMode]{
		{"window_in_code_mode", timeline.Code},
		{"window_in_gradient_mode", timeline.FullGradient},
		{"window_in_null_gradient_mode", timeline.NotNullGradient},
		{"window_in_alternative_gradient_mode", timeline.AlternativeGradient},
	}
	colorModes = slices.Concat(cellColorModes, []name[timeline.ColorMode]{
		{"window_in_punctual_mode", timeline.Punctual},
		{"window_in_fused_lines_mode", timeline.FusedLines},
	})
	gradients = []name[timeline.Gradient]{
		{"gradient_function_linear", timeline.Linear}, {"gradient_function_steps", timeline.Steps},
		{"gradient_function_log", timeline.Logarithmic}, {"gradient_function_exp", timeline.Exponential},
	}
	drawModes = []name[timeline.DrawMode]{
		{"draw_last", timeline.Last}, {"0", timeline.Last},
		{"draw_maximum", timeline.Maximum}, {"1", timeline.Maximum},
		{"draw_minnotzero", timeline.MinimumNotZero}, {"2", timeline.MinimumNotZero},
		{"draw_random", timeline.Random}, {"3", timeline.Random},
		{"draw_randnotzero", timeline.RandomNotZero}, {"4", timeline.RandomNotZero},
		{"draw_average", timeline.Average}, {"5", timeline.Average},
		{"draw_averagenotzero", timeline.AverageNotZero}, {"6", timeline.AverageNotZero},
		{"draw_mode", timeline.MostFrequent}, {"7", timeline.MostFrequent},
		{"draw_absolute_maximum", timeline.AbsoluteMaximum},
		{"draw_absolute_minimum", timeline.AbsoluteMinimum},
		{"draw_dominant", timeline.Dominant}, // Paraver does not know this mode, and skips it.
	}
)

func (t *timelineCodec) single() bool { return t.Window.Derived == nil }

func (t *timelineCodec) kind() field {
	composed := !t.single()
	return either(&composed, "composed", "single").then(func() {
		t.hasType = true
		if composed {
			t.Window.Derived = &semantic.Derived{A: semantic.Operand{Factor: 1}, B: semantic.Operand{Factor: 1}}
		}
	})
}

// derived makes a field that only a derived window has.
func derived(f func(*timelineCodec, *semantic.Derived) field) func(*timelineCodec) field {
	return func(t *timelineCodec) field {
		if t.single() {
			return field{}.only(false)
		}
		return f(t, t.Window.Derived)
	}
}

func (t *timelineCodec) operands(d *semantic.Derived) field {
	a, b := t.earlier.of(d.A.Window), t.earlier.of(d.B.Window)
	return pair(t.earlier.reference(&a), t.earlier.reference(&b)).then(func() {
		d.A.Window, d.B.Window = &a.Window, &b.Window
		if !t.hasLevel {
			t.Window.Level = min(a.Window.Level, b.Window.Level)
		}
	})
}

func (t *timelineCodec) functionLine() field {
	line := t.Style.Colors == timeline.FunctionLine
	return notFlag(&line).then(func() {
		if line {
			t.Style.Colors = timeline.FunctionLine
		}
	})
}

func (t *timelineCodec) zoom() field {
	var rows [2]int
	if t.Zoom != nil {
		rows = *t.Zoom
	}
	return pair(natural(&rows[0]), natural(&rows[1])).then(func() { t.Zoom = &rows }).when(t.Zoom != nil)
}

// constant is the field of a value that is written but means nothing when read.
func constant(value string) field { return text(&value) }

// moment is the field of a time, under a key that gives it in one of the two ways.
func moment(p *Time, absolute bool) field {
	return number(&p.Value).then(func() { p.Absolute = absolute }).when(p.Absolute == absolute)
}

// group is the field of a sync group, which files count from 0.
func group(p *int) field {
	n := *p - 1
	return natural(&n).then(func() { *p = n + 1 }).when(*p > 0)
}

func pixelSize(p *int) field {
	return choice(p, []name[int]{{"1", 1}, {"2", 2}, {"4", 4}, {"8", 8}}).lenient()
}

var paletteEntry = regexp.MustCompile(`^\{([^:]+):(\d+),(\d+),(\d+)\},?`)

func palette(p *map[float64]color.RGBA) field {
	parse := func(s string) (map[float64]color.RGBA, error) {
		colors := map[float64]color.RGBA{}
		for s = strings.ReplaceAll(s, " ", ""); s != ""; {
			m := paletteEntry.FindStringSubmatch(s)
			if m == nil {
				return nil, fmt.Errorf("expected {value:red,green,blue}, found %s", quote(s))
			}
			numbers, err := parseAll(m[1:], parseNumber)
			if err != nil {
				return nil, err
			}
			value, rgb := numbers[0], numbers[1:]
			if slices.Max(rgb) > 255 {
				return nil, errors.New("a colour has a part above 255")
			}
			colors[value] = color.RGBA{R: uint8(rgb[0]), G: uint8(rgb[1]), B: uint8(rgb[2]), A: 255}
			s = s[len(m[0]):]
		}
		return colors, nil
	}
	return scalar(p, parse, func(colors map[float64]color.RGBA) string {
		return strings.Join(formatAll(slices.Sorted(maps.Keys(colors)), func(v float64) string {
			return fmt.Sprintf("{%s:%d,%d,%d}", formatNumber(v), colors[v].R, colors[v].G, colors[v].B)
		}), ",")
	})
}

// A numbering lists timelines in the order of a file, where the id of each is
// its position from 1.
type numbering []*Timeline

// of returns the timeline that has a window, or nil.
func (n numbering) of(w *semantic.Window) *Timeline {
	for _, t := range n {
		if &t.Window == w {
			return t
		}
	}
	return nil
}

// reference is the field of a timeline given by its id.
func (n numbering) reference(p **Timeline) field {
	parse := func(s string) (*Timeline, error) {
		id, err := parseInteger(s)
		if err != nil {
			return nil, err
		}
		if id < 1 || id > len(n) {
			return nil, fmt.Errorf("there is no timeline %d before this view: ids are positions in the file, and there are %d so far", id, len(n))
		}
		return n[id-1], nil
	}
	return scalar(p, parse, func(t *Timeline) string { return strconv.Itoa(slices.Index(n, t) + 1) }).when(*p != nil)
}
