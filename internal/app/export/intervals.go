package export

import (
	"io"
	"strconv"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/base/wideint"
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
	row     int // the latest row, whose name is object
	object  string
	count   int

	objectWidth, timeWidth int
}

const valueWidth = 16

// NewIntervals starts writing the bursts of a window's rows over a range. The
// window must have passed [semantic.Window.Check].
func NewIntervals(out io.Writer, format Format, name string, info *trace.Info, w *semantic.Window, span analyzer.Range) *Intervals {
	iv := ResumeIntervals(out, format, info, w, span)
	iv.count = 0
	switch format {
	case CSV:
		iv.text("object,begin_ns,duration_ns,value,label")
		iv.line()
	case JSON:
		iv.jsonHead(name, w.Level, iv.span, info.Unit)
		iv.text(`,"intervals":[`)
	default:
		iv.textHeader()
	}
	return iv
}

// ResumeIntervals is like [NewIntervals] for a text that follows the first row of another.
func ResumeIntervals(out io.Writer, format Format, info *trace.Info, w *semantic.Window, span analyzer.Range) *Intervals {
	if span.To == 0 || span.To > info.End {
		span.To = info.End
	}
	iv := &Intervals{
		printer: printer{out: out}, format: format, info: info, level: w.Level, span: span,
		labeler: semantic.NewLabeler(w, info).Strict(), labels: map[float64]string{}, row: -1, count: 1,
	}
	iv.noLabel = iv.escape("")
	if format != CSV && format != JSON {
		iv.measureColumns()
	}
	return iv
}

func (iv *Intervals) measureColumns() {
	iv.objectWidth = len("object")
	for row := range iv.info.Count(iv.level) {
		iv.objectWidth = max(iv.objectWidth, widthOf(iv.info.Name(iv.level, row)))
	}
	iv.timeWidth = 2 + max(len("duration_ns"), len(strconv.FormatInt(iv.span.To*int64(iv.info.Unit), 10)))
}

func (iv *Intervals) textHeader() {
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
		iv.row = row
		iv.object = iv.escape(iv.info.Name(iv.level, row))
	}
	unit := int64(iv.info.Unit)
	for i := range bursts {
		b := &bursts[i]
		begin := max(b.Begin, iv.span.From) * unit
		end := min(b.End, iv.span.To) * unit
		line := interval{begin: begin, duration: end - begin}
		iv.describe(&line, b)
		switch iv.format {
		case CSV:
			iv.csvInterval(&line)
		case JSON:
			iv.jsonInterval(&line)
		default:
			iv.textInterval(&line)
		}
		iv.count++
	}
	return iv.err
}

// An interval is one line of the output.
type interval struct {
	begin, duration int64
	value           float64
	integer         int64 // replaces value, if isInteger is set
	isInteger       bool
	label           string // ready for the format
}

// describe fills in the value and the label of a burst's line.
func (iv *Intervals) describe(line *interval, b *semantic.Burst) {
	line.value = b.Value
	if !wideint.MayBeRounded(b.Value) {
		line.label = iv.label(b.Value)
		return
	}
	exact, ok := iv.labeler.Exact(*b)
	line.integer, line.isInteger = exact.Number, ok
	if label, renamed := iv.labels[b.Value]; renamed {
		line.label = label
	} else {
		line.label = iv.escape(exact.Name)
	}
}

// Flush writes all that has come so far, and leaves the output open.
func (iv *Intervals) Flush() error { return iv.flush() }

// Close ends the output.
func (iv *Intervals) Close() error {
	if iv.format == JSON {
		iv.text("]}")
		iv.line()
	}
	return iv.flush()
}

func (iv *Intervals) csvInterval(line *interval) {
	iv.text(iv.object)
	iv.char(',')
	iv.int(line.begin)
	iv.char(',')
	iv.int(line.duration)
	iv.char(',')
	if line.isInteger {
		iv.int(line.integer)
	} else {
		iv.exact(line.value)
	}
	iv.char(',')
	iv.text(line.label)
	iv.line()
}

func (iv *Intervals) jsonInterval(line *interval) {
	if iv.count > 0 {
		iv.char(',')
	}
	iv.line()
	iv.text(`{"object":`)
	iv.text(iv.object)
	iv.text(`,"begin_ns":`)
	iv.int(line.begin)
	iv.text(`,"duration_ns":`)
	iv.int(line.duration)
	iv.text(`,"value":`)
	if line.isInteger {
		iv.int(line.integer)
	} else {
		iv.jsonNumber(line.value)
		if wideint.MayBeRounded(line.value) {
			iv.text(`,"rounded":true`)
		}
	}
	iv.text(`,"label":`)
	iv.text(line.label)
	iv.char('}')
}

func (iv *Intervals) textInterval(line *interval) {
	iv.left(iv.object, iv.objectWidth)
	for _, time := range [...]int64{line.begin, line.duration} {
		start := len(iv.buf)
		iv.int(time)
		iv.alignRight(start, iv.timeWidth)
	}
	iv.char(' ')
	start := len(iv.buf)
	switch {
	case line.isInteger:
		iv.int(line.integer)
	case isWhole(line.value):
		iv.exact(line.value)
	case wideint.MayBeRounded(line.value):
		iv.text("≈")
		iv.exact(line.value)
	default:
		iv.fixed(line.value, 3)
	}
	iv.alignRight(start, valueWidth)
	if line.label != "" {
		iv.text("  ")
		iv.text(line.label)
	}
	iv.line()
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
	name, named := iv.labeler.Name(value)
	if named && iv.Split != nil {
		if number, eventType := iv.Split(value); eventType != 0 {
			name = iv.info.Labels.Types[eventType].Values[int64(number)]
		}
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
	return Printable(s)
}
