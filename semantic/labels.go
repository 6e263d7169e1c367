package semantic

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/trace"
)

// A Kind says what the values of a window stand for.
type Kind int

// The kinds of value.
const (
	NumberKind Kind = iota
	StateKind
	EventTypeKind
	EventValueKind
	TimeKind
	SizeKind
	BandwidthKind
	ObjectKind

	// The remaining kinds occur only in the tables of functions.
	keptKind        // that of the function's input
	objectKinds     // plus a level, for the objects of that level
	threadKind      = objectKinds + Kind(trace.Thread)
	taskKind        = objectKinds + Kind(trace.Task)
	applicationKind = objectKinds + Kind(trace.Application)
	cpuKind         = objectKinds + Kind(trace.CPU)
	nodeKind        = objectKinds + Kind(trace.Node)
)

// A Labeler names the values of a window.
type Labeler struct {
	info  *trace.Info
	kind  Kind
	unit  trace.Unit
	types []uint32 // whose labels an event value may have, ascending

	keepsBrackets bool

	strict   bool
	hasCodes bool                          // the window tells the names of types apart
	codes    func() map[float64]EventValue // nil unless the window passes event values
}

// NewLabeler returns the labeler of a window that has passed [Window.Check].
func NewLabeler(w *Window, info *trace.Info) *Labeler {
	l := &Labeler{info: info, unit: w.TimeUnit(), keepsBrackets: producer.IsFromProfiler(&info.Objects)}
	if w.passesEventValues(w.steps()) {
		types := w.eventTypes(info)
		l.hasCodes = w.Encoding == Codes
		l.codes = sync.OnceValue(func() map[float64]EventValue { return listCodes(&info.Labels, types) })
	}

	l.kind = w.ownKind()
	for l.kind == keptKind {
		w = w.Derived.A.Window
		l.kind = w.ownKind()
	}
	for _, t := range info.EventTypes {
		if l.kind == EventValueKind && w.Filter.Type.Passes(float64(t)) {
			l.types = append(l.types, t)
		}
	}
	return l
}

// ownKind returns the kind of the outermost function that does not keep its
// input's. A derived window without such a function gives keptKind.
func (w *Window) ownKind() Kind {
	for _, s := range slices.Backward(w.steps()) {
		position := max(0, s.call.position(s.slot))
		if kind := catalog[s.slot][position].kind; kind != keptKind {
			return kind
		}
	}
	return keptKind
}

// listCodes returns all the codes that may leave a window of some event types.
func listCodes(labels *trace.Labels, types []uint32) map[float64]EventValue {
	codes := map[float64]EventValue{}
	for _, t := range types {
		for number, name := range labels.Types[t].Values {
			named := EventValue{Number: number, Name: name}
			codes[named.Code()] = named
			unnamed := EventValue{Number: number} // as another type may have it
			codes[unnamed.Code()] = unnamed
		}
	}
	return codes
}

// Strict returns a labeler that departs from Paraver's labels where they would
// mislead. A number that several event types share gets all their names, and
// one that may be rounded is marked with "≈".
func (l *Labeler) Strict() *Labeler {
	strict := *l
	strict.strict = true
	return &strict
}

// Decode returns what a value stands for, if it is a code; see [Codes].
func (l *Labeler) Decode(v float64) (value EventValue, ok bool) {
	if l.codes == nil || !wideint.IsCode(v) {
		return EventValue{}, false
	}
	value, ok = l.codes()[v]
	return value, ok
}

// Exact returns the number and the name of a burst's value, if its float64 does not tell them.
func (l *Labeler) Exact(b Burst) (value EventValue, ok bool) {
	if n, ok := b.Integer(); ok {
		return EventValue{Number: n, Name: l.eventName(n)}, true
	}
	return l.Decode(b.Value)
}

// eventName returns the name of an event value, or "".
func (l *Labeler) eventName(n int64) string {
	// With codes, only 0 stands for the values of several types.
	wantsAll := l.strict && (!l.hasCodes || n == 0)
	var names []string
	for _, t := range l.types {
		name, ok := l.info.Labels.Types[t].Values[n]
		if ok && !wantsAll {
			return name
		}
		if ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " / ")
}

// Types returns the event types whose names the values may have.
func (l *Labeler) Types() []uint32 { return l.types }

// Kind returns what the values stand for.
func (l *Labeler) Kind() Kind {
	if l.kind >= objectKinds {
		return ObjectKind
	}
	return l.kind
}

// Name returns the name that the trace gives to a value, if it has one.
func (l *Labeler) Name(v float64) (name string, ok bool) {
	if value, ok := l.Decode(v); ok {
		return value.Name, value.Name != ""
	}
	if v != math.Trunc(v) || math.Abs(v) >= 1<<63 || l.strict && wideint.MayBeRounded(v) {
		return "", false
	}
	n := int64(v)
	labels := &l.info.Labels
	switch level := trace.Level(l.kind - objectKinds); {
	case l.kind == StateKind && n == int64(uint32(n)):
		name = labels.States[uint32(n)]
	case l.kind == EventTypeKind && n == int64(uint32(n)):
		name = labels.Types[uint32(n)].Label
	case l.kind == EventValueKind:
		name = l.eventName(n)
	case l.kind >= objectKinds && n >= 1 && n <= int64(l.info.Count(level)):
		name = l.info.Name(level, int(n-1))
	}
	return name, name != ""
}

// bandwidthUnits has Paraver's name for bytes per time unit.
var bandwidthUnits = map[trace.Unit]string{
	trace.Nanoseconds: "GB/sec", trace.Microseconds: "MB/sec", trace.Milliseconds: "KB/sec", trace.Seconds: "bytes/sec",
	trace.Minutes: "bytes/min", trace.Hours: "bytes/hour", trace.Days: "bytes/day",
}

// Label returns the name of a value, or else the number with its unit, as Paraver writes it.
func (l *Labeler) Label(v float64) string {
	if name, ok := l.Name(v); ok {
		return name
	}
	if value, ok := l.Decode(v); ok {
		return value.Label()
	}
	decimals := 0
	if v != math.Trunc(v) {
		decimals = 2
	}
	plain := strconv.FormatFloat(v, 'f', decimals, 64)
	grouped := Thousands(v, decimals)
	if l.strict && wideint.MayBeRounded(v) {
		grouped = "≈" + grouped
	}
	switch l.kind {
	case StateKind:
		return "Unknown state " + plain
	case EventTypeKind:
		return "type " + plain
	case EventValueKind:
		return "value " + grouped
	case TimeKind:
		return grouped + " " + l.unit.String()
	case SizeKind:
		return grouped + " bytes"
	case BandwidthKind:
		return grouped + " " + bandwidthUnits[l.unit]
	}
	return grouped
}

// ShortLabel is like [Labeler.Label], without the long form that the label of
// an event value may have in square brackets.
func (l *Labeler) ShortLabel(v float64) string {
	label := l.Label(v)
	// In a name from a profiler, brackets are part of the name. That of a GPU's copy is all within them.
	if l.kind != EventValueKind || l.keepsBrackets || l.info.Rows != nil && strings.HasPrefix(label, "[") {
		return label
	}
	if !l.strict {
		return withoutBrackets(label)
	}
	// Each of several names may have its own brackets.
	names := strings.SplitAfter(label, "] / ")
	for i, name := range names {
		names[i] = withoutBrackets(name)
	}
	return strings.Join(names, "")
}

func withoutBrackets(label string) string {
	open, end := strings.Index(label, "["), strings.LastIndex(label, "]")
	if 0 <= open && open < end {
		return label[:open] + label[end+1:]
	}
	return label
}

// Label returns the value's name, or else its number as [Labeler.Label] writes one.
func (v EventValue) Label() string {
	if v.Name != "" {
		return v.Name
	}
	return "value " + humanize.Comma(v.Number)
}

// Thousands formats v with some decimals and a comma between groups of three digits.
func Thousands(v float64, decimals int) string {
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return text
	}
	return groupDigits(text)
}

func groupDigits(text string) string {
	whole, _, _ := strings.Cut(text, ".")
	sign := len(whole) - len(strings.TrimPrefix(whole, "-"))
	for i := len(whole) - 3; i > sign; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
