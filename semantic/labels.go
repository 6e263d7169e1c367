package semantic

import (
	"math"
	"slices"
	"strconv"
	"strings"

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

	// In the tables of functions: the kind of the input, and objects of one level.
	keptKind
	objectKinds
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
}

// NewLabeler returns the labeler of a window that has passed [Window.Check].
func NewLabeler(w *Window, info *trace.Info) *Labeler {
	l := &Labeler{info: info, unit: w.TimeUnit(), kind: keptKind}
	// The outermost function that does not keep its input's kind decides.
	for ; ; w = w.Derived.A.Window {
		for _, s := range slices.Backward(w.steps()) {
			if l.kind == keptKind {
				l.kind = catalog[s.slot][max(0, s.call.position(s.slot))].kind
			}
		}
		if l.kind != keptKind {
			break
		}
	}
	for _, t := range info.EventTypes {
		if l.kind == EventValueKind && w.Filter.Type.Passes(float64(t)) {
			l.types = append(l.types, t)
		}
	}
	return l
}

// Kind returns what the values stand for.
func (l *Labeler) Kind() Kind { return min(l.kind, ObjectKind) }

// Name returns the name that the trace gives to a value, if it has one.
func (l *Labeler) Name(v float64) (name string, ok bool) {
	if v != math.Trunc(v) || math.Abs(v) >= 1<<63 {
		return "", false
	}
	n, labels := int64(v), &l.info.Labels
	switch level := trace.Level(l.kind - objectKinds); {
	case l.kind == StateKind && n == int64(uint32(n)):
		name = labels.States[uint32(n)]
	case l.kind == EventTypeKind && n == int64(uint32(n)):
		name = labels.Types[uint32(n)].Label
	case l.kind == EventValueKind:
		for _, t := range l.types {
			if name, ok := labels.Types[t].Values[n]; ok {
				return name, true
			}
		}
	case l.kind >= objectKinds && n >= 1 && n <= int64(l.info.Count(level)):
		name = l.info.Name(level, int(n-1))
	}
	return name, name != ""
}

// Bytes per time unit, under the names that Paraver gives them.
var bandwidthUnits = map[trace.Unit]string{
	trace.Nanoseconds: "GB/sec", trace.Microseconds: "MB/sec", trace.Milliseconds: "KB/sec", trace.Seconds: "bytes/sec",
	trace.Minutes: "bytes/min", trace.Hours: "bytes/hour", trace.Days: "bytes/day",
}

// Label returns the name of a value, or else the number with its unit, as Paraver writes it.
func (l *Labeler) Label(v float64) string {
	if name, ok := l.Name(v); ok {
		return name
	}
	decimals := int(when(v != math.Trunc(v), 2))
	plain, grouped := strconv.FormatFloat(v, 'f', decimals, 64), Thousands(v, decimals)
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
	if open, end := strings.Index(label, "["), strings.LastIndex(label, "]"); l.kind == EventValueKind && 0 <= open && open < end {
		return label[:open] + label[end+1:]
	}
	return label
}

// Thousands formats v with some decimals and a comma between groups of three digits.
func Thousands(v float64, decimals int) string {
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return text
	}
	whole, _, _ := strings.Cut(text, ".")
	sign := len(whole) - len(strings.TrimPrefix(whole, "-"))
	for i := len(whole) - 3; i > sign; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
