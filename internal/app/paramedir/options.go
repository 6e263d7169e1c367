package paramedir

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/trace"
)

// maxTime leaves room to add times without overflow.
const maxTime = 1 << 61

// toolOptions is what an XML file says. A tool that it does not mention is nil.
type toolOptions struct {
	cutter   *cutterOptions
	filter   *filterOptions
	counters *rewrite.Counters
	warnings []string
}

func parseOptions(path, text string) (*toolOptions, error) {
	root, err := parseXML(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	x := &xmlReader{path: path}
	o := new(toolOptions)
	if e := root.child("cutter"); e != nil {
		o.cutter = x.cutter(e)
	}
	if e := root.child("filter"); e != nil {
		o.filter = x.filter(e)
	}
	if e := root.child("software_counters"); e != nil {
		o.counters = x.counters(e)
	}
	x.warnOfUnasked(root)
	o.warnings = x.warnings
	return o, x.err
}

type cutterOptions struct {
	rewrite.Cutter
	percent bool // From and To are percentages
}

func (x *xmlReader) cutter(e *element) *cutterOptions {
	const megabyte = 1_000_000
	o := &cutterOptions{percent: !x.flag(e.child("by_time"), false), Cutter: rewrite.Cutter{
		Tasks:             x.ranges(e.child("tasks")),
		OriginalTime:      x.flag(e.child("original_time"), true),
		BreakStates:       x.flag(e.child("break_states"), true),
		KeepEvents:        x.flag(e.child("keep_events"), false),
		RemoveFirstStates: x.flag(e.child("remove_first_states"), false),
		RemoveLastStates:  x.flag(e.child("remove_last_states"), false),
		MaxSize:           x.number(e.child("max_trace_size"), 0, math.MaxInt32) * megabyte,
	}}
	// Both kinds of bounds are looked up, so that neither gets a warning.
	from, to := e.child("minimum_time"), e.child("maximum_time")
	fromPercent, toPercent := e.child("minimum_time_percentage"), e.child("maximum_time_percentage")
	if o.percent {
		o.From = x.number(fromPercent, 0, 100)
		o.To = x.number(toPercent, 100, 100)
	} else {
		o.From = x.number(from, 0, maxTime)
		o.To = x.number(to, 0, maxTime)
		if to.isEmpty() {
			x.fail(e, "<by_time> is 1, but <maximum_time> is missing")
		}
	}
	if o.From > o.To {
		x.fail(e, "the minimum, %d, is above the maximum, %d", o.From, o.To)
	}
	return o
}

func (o *cutterOptions) resolve(info *trace.Info) rewrite.Cutter {
	c := o.Cutter
	if o.percent {
		c.From, c.To = info.End/100*c.From, info.End/100*c.To
	}
	return c
}

func (x *xmlReader) ranges(e *element) rewrite.Ranges {
	if e == nil {
		return nil
	}
	ranges, err := rewrite.ParseRanges(e.text)
	if err != nil {
		x.fail(e, "%v", err)
	}
	return ranges
}

type filterOptions struct {
	rewrite.Filter
	states []string // labels
}

func (x *xmlReader) filter(e *element) *filterOptions {
	states := e.child("states")
	types := e.child("types")
	o := &filterOptions{Filter: rewrite.Filter{
		NoStates:    x.flag(e.child("discard_states"), false),
		NoEvents:    x.flag(e.child("discard_events"), false),
		NoMessages:  x.flag(e.child("discard_communications"), false),
		MinDuration: x.number(states.child("min_state_time"), 0, maxTime),
		MinSize:     x.number(e.child("comms"), 0, math.MaxInt64),
		DropTypes:   types != nil && types.use == "discard",
	}}
	if !states.isEmpty() {
		for label := range strings.SplitSeq(states.text, ",") {
			label = strings.TrimSpace(label)
			if label != "" {
				o.states = append(o.states, label)
			}
		}
	}
	for _, t := range types.all("type") {
		var values []int64
		for _, v := range t.all("value") {
			values = append(values, x.values(v, v.text)...)
		}
		for _, r := range x.ranges(t) {
			o.Types = append(o.Types, rewrite.TypeRule{Range: r, Values: values})
		}
	}
	return o
}

// resolve returns the filter for a trace, and the labels that name no state. As in paramedir, a trace
// without labels keeps all states, and any other only those that are listed.
func (o *filterOptions) resolve(info *trace.Info) (f rewrite.Filter, unknown []string) {
	f = o.Filter
	listsAll := slices.ContainsFunc(o.states, func(s string) bool { return strings.EqualFold(s, "All") })
	if f.NoStates || len(info.Labels.States) == 0 || listsAll {
		return f, nil
	}
	for _, label := range o.states {
		found := rewrite.Labelled(info.Labels.States, label)
		f.States = append(f.States, found...)
		if len(found) == 0 {
			unknown = append(unknown, label)
		}
	}
	f.NoStates = len(f.States) == 0
	return f, unknown
}

// values reads a list of event values.
func (x *xmlReader) values(e *element, list string) (values []int64) {
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		value, err := strconv.ParseInt(item, 10, 64)
		if err != nil {
			x.fail(e, "want an event value, found %.40q", item)
		}
		values = append(values, value)
	}
	return values
}

// rules reads a list of the form type[:value,value];type...
func (x *xmlReader) rules(e *element) (rules []rewrite.TypeRule) {
	if e == nil {
		return nil
	}
	for item := range strings.SplitSeq(e.text, ";") {
		types, list, _ := strings.Cut(item, ":")
		ranges, err := rewrite.ParseRanges(types)
		if err != nil {
			x.fail(e, "%v", err)
		}
		values := x.values(e, list)
		for _, r := range ranges {
			rules = append(rules, rewrite.TypeRule{Range: r, Values: values})
		}
	}
	return rules
}

func (x *xmlReader) counters(e *element) *rewrite.Counters {
	span := e.child("range")
	algorithm := e.child("algorithm")
	c := &rewrite.Counters{
		ByInterval:   x.flag(span.child("by_intervals_vs_by_states"), true),
		Interval:     x.number(span.child("sampling_interval"), 1000000, maxTime),
		MinBurst:     x.number(span.child("minimum_burst_time"), 1000, maxTime),
		Count:        x.rules(span.child("count_events")),
		Sum:          x.rules(span.child("accum_events")),
		Keep:         x.rules(algorithm.child("keep_events")),
		Global:       x.flag(algorithm.child("global_counters"), false),
		RemoveStates: x.flag(algorithm.child("remove_states"), false),
		SumUseful:    x.flag(algorithm.child("summarize_useful_states"), false),
		OnlyInBursts: x.flag(algorithm.child("only_in_burst_counting"), false),
	}
	// Old files have one list. Paraver's own samples misspell the element that says what it is for.
	counted := x.flag(algorithm.child("count_events_vs_acummulate_values"), false)
	old := x.rules(span.child("events"))
	counted = x.flag(algorithm.child("count_events_vs_accumulate_values"), counted)
	if counted {
		c.Count = append(c.Count, old...)
	} else {
		c.Sum = append(c.Sum, old...)
	}
	return c
}

// parseShifts reads a number from each line that is not empty or a comment.
func parseShifts(path, text string) (shifts []int64, err error) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		shift, ok := wholeNumber(line)
		if !ok || shift < -maxTime || shift > maxTime {
			return nil, fmt.Errorf("%s:%d: want a whole number of the trace's time units, found %.40q", path, number, line)
		}
		shifts = append(shifts, shift)
	}
	return shifts, nil
}
