package export

import (
	"io"
	"strconv"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Intervals writes the bursts of a timeline as they come, clipped to a range.
type Intervals struct {
	// Split, unless nil, gives the number of a value, and the event type that names it or else 0.
	Split func(float64) (float64, uint32)

	printer
	format  Format
	info    *trace.Info
	level   trace.Level
	span    analyzer.Range
	labeler *semantic.Labeler

	labels  map[float64]string // ready for the format
	noLabel string
	row     int // the latest, whose name is object
	object  string
	count   int

	objectWidth, timeWidth int
}

const valueWidth = 16

// NewIntervals starts writing the bursts of a window's rows over a range. The
// window must have passed [semantic.Window.Check].
func NewIntervals(out io.Writer, format Format, name string, info *trace.Info, w *semantic.Window, span analyzer.Range) *Intervals {
	if span.To == 0 || span.To > info.End {
		span.To = info.End
	}
	iv := &Intervals{
		printer: printer{out: out}, format: format, info: info, level: w.Level, span: span,
		labeler: semantic.NewLabeler(w, info), labels: map[float64]string{}, row: -1,
	}
	iv.noLabel = iv.escape("")
	switch format {
	case CSV:
		iv.text("object,begin_ns,duration_ns,value,label")
		iv.line()
	case JSON:
		iv.jsonHead(name, w.Level, span, info.Unit)
		iv.text(`,"intervals":[`)
	default:
		iv.textHeader()
	}
	return iv
}

func (iv *Intervals) textHeader() {
	iv.objectWidth = len("object")
	for row := range iv.info.Count(iv.level) {
		iv.objectWidth = max(iv.objectWidth, widthOf(iv.info.Name(iv.level, row)))
	}
	iv.timeWidth = 2 + max(len("duration_ns"), len(strconv.FormatInt(iv.span.To*int64(iv.info.Unit), 10)))
	iv.left("object", iv.objectWidth)
	iv.right("begin_ns", iv.timeWidth)
	iv.right("duration_ns", iv.timeWidth)
	iv.right("value", 1+valueWidth)
	iv.text("  label")
	iv.line()
}

// Write writes the next bursts of a row.
func (iv *Intervals) Write(row int, bursts []semantic.Burst) error {
	if row != iv.row {
		iv.row, iv.object = row, iv.escape(iv.info.Name(iv.level, row))
	}
	unit := int64(iv.info.Unit)
	for _, b := range bursts {
		begin, end := max(b.Begin, iv.span.From)*unit, min(b.End, iv.span.To)*unit
		switch iv.format {
		case CSV:
			iv.csvInterval(begin, end-begin, b.Value)
		case JSON:
			iv.jsonInterval(begin, end-begin, b.Value)
		default:
			iv.textInterval(begin, end-begin, b.Value)
		}
		iv.count++
	}
	return iv.err
}

// Close ends the output.
func (iv *Intervals) Close() error {
	if iv.format == JSON {
		iv.text("]}")
		iv.line()
	}
	return iv.flush()
}

func (iv *Intervals) csvInterval(begin, duration int64, value float64) {
	iv.text(iv.object)
	iv.char(',')
	iv.int(begin)
	iv.char(',')
	iv.int(duration)
	iv.char(',')
	iv.exact(iv.number(value))
	iv.char(',')
	iv.text(iv.label(value))
	iv.line()
}

func (iv *Intervals) jsonInterval(begin, duration int64, value float64) {
	if iv.count > 0 {
		iv.char(',')
	}
	iv.line()
	iv.text(`{"object":`)
	iv.text(iv.object)
	iv.text(`,"begin_ns":`)
	iv.int(begin)
	iv.text(`,"duration_ns":`)
	iv.int(duration)
	iv.text(`,"value":`)
	iv.jsonNumber(iv.number(value))
	iv.text(`,"label":`)
	iv.text(iv.label(value))
	iv.char('}')
}

func (iv *Intervals) textInterval(begin, duration int64, value float64) {
	iv.left(iv.object, iv.objectWidth)
	for _, time := range [...]int64{begin, duration} {
		start := len(iv.buf)
		iv.int(time)
		iv.alignRight(start, iv.timeWidth)
	}
	iv.char(' ')
	start := len(iv.buf)
	if number := iv.number(value); isWhole(number) {
		iv.exact(number)
	} else {
		iv.fixed(number, 3)
	}
	iv.alignRight(start, valueWidth)
	if label := iv.label(value); label != "" {
		iv.text("  ")
		iv.text(label)
	}
	iv.line()
}

func (iv *Intervals) split(value float64) (number float64, eventType uint32) {
	if iv.Split == nil {
		return value, 0
	}
	return iv.Split(value)
}

func (iv *Intervals) number(value float64) float64 {
	number, _ := iv.split(value)
	return number
}

// Rename gives some values other names than the trace's.
func (iv *Intervals) Rename(names map[float64]string) {
	for value, name := range names {
		iv.labels[value] = iv.escape(name)
	}
}

// label returns the name that the trace has for a value, ready for the format.
func (iv *Intervals) label(value float64) string {
	if label, known := iv.labels[value]; known {
		return label
	}
	number, eventType := iv.split(value)
	name, named := iv.labeler.Name(number)
	if eventType != 0 {
		name, named = iv.info.Labels.Types[eventType].Values[int64(number)]
	}
	if !named {
		return iv.noLabel
	}
	iv.labels[value] = iv.escape(name)
	return iv.labels[value]
}

func (iv *Intervals) escape(s string) string {
	switch iv.format {
	case CSV:
		return csvField(s)
	case JSON:
		return jsonString(s)
	}
	return printable(s)
}
