package analyzer

import (
	"context"
	"math"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Measure is a number that the 1-D analyzer knows of each row.
type Measure struct {
	Name, Help string
}

// Measures lists the measures of the 1-D analyzer. Messages and events count if
// they pass the window's filter and lie in the range, both ends included.
// Bursts are clipped to the range, and empty ones do not count.
func Measures() []Measure {
	list := make([]Measure, len(measures))
	for i, m := range measures {
		list[i] = Measure{Name: m.name, Help: m.help}
	}
	return list
}

// A reading is a set of passes over a row.
type reading int

const (
	readBursts reading = 1 << iota
	readMessages
	readEvents
)

var measures = []struct {
	name, help, unit string
	needs            reading
	value            func(*rowTotals) float64
}{
	{"sends", "Number of messages sent.", "", readMessages, func(f *rowTotals) float64 { return f.sent.weight }},
	{"receives", "Number of messages received.", "", readMessages, func(f *rowTotals) float64 { return f.received.weight }},
	{"events", "Number of events.", "", readEvents, func(f *rowTotals) float64 { return float64(f.events) }},
	{"bytes_sent", "Bytes sent.", "bytes", readMessages, func(f *rowTotals) float64 { return f.sent.sum }},
	{"bytes_received", "Bytes received.", "bytes", readMessages, func(f *rowTotals) float64 { return f.received.sum }},
	{"message_size", "Mean size of the messages sent and received.", "bytes", readMessages, func(f *rowTotals) float64 {
		return divide(f.sent.sum+f.received.sum, f.sent.weight+f.received.weight)
	}},
	{"mean", "Mean of the value, weighted by time.", "", readBursts, func(f *rowTotals) float64 { return f.area / f.span.length() }},
	{"minimum", "Smallest value.", "", readBursts, func(f *rowTotals) float64 { return f.low }},
	{"maximum", "Largest value.", "", readBursts, func(f *rowTotals) float64 { return f.high }},
	{"integral", "Sum of each value, with its sign, times its duration.", "", readBursts, func(f *rowTotals) float64 { return f.toUnit.of(f.area) }},
	{"bursts", "Number of bursts.", "", readBursts, func(f *rowTotals) float64 { return f.bursts }},
	{"burst_mean", "Mean duration of a burst.", timeUnit, readBursts, func(f *rowTotals) float64 {
		return divide(f.toUnit.of(f.span.length()), f.bursts)
	}},
	{"burst_stdev", "Standard deviation of the duration of a burst.", timeUnit, readBursts, (*rowTotals).burstDeviation},
	{"nonzero_time", "Time with a value other than 0.", timeUnit, readBursts, func(f *rowTotals) float64 { return f.toUnit.of(f.nonzero) }},
	{"duration", "Length of the time range.", timeUnit, 0, func(f *rowTotals) float64 { return f.toUnit.of(f.span.length()) }},
}

// rowTotals holds what the measures of one row are made from. Times are in the trace's unit.
type rowTotals struct {
	span   Range
	toUnit conversion

	sent, received sums // of sizes
	events         int

	bursts, area, nonzero float64
	low, high             float64
	// The squares are of each length's distance from the first, which spares
	// the deviation of nearly equal lengths from cancellation.
	first, squares float64
}

func (f *rowTotals) gather(ctx context.Context, needs reading, source semantic.Source, r *records, row int) (err error) {
	if needs&readBursts != 0 {
		for bursts, err := range source.Bursts(ctx, row, f.span.From, f.span.To) {
			if err != nil {
				return err
			}
			f.addBursts(bursts)
		}
	}
	if needs&readMessages != 0 {
		// With both kinds of record passing, the logical ones stand for the message.
		err := r.messages(ctx, row, func(p passingRecord) {
			if p.logical || p.physical && !p.alsoLogical {
				f.addMessage(p.Message)
			}
		})
		if err != nil {
			return err
		}
	}
	if needs&readEvents != 0 {
		f.events, err = r.countEvents(ctx, row)
	}
	return err
}

func (f *rowTotals) addMessage(m *trace.Message) {
	side := &f.received
	if m.Outgoing {
		side = &f.sent
	}
	side.sum += float64(m.Size)
	side.weight++
}

func (f *rowTotals) addBursts(bursts []semantic.Burst) {
	for i := range bursts {
		length := f.span.overlap(bursts[i].Begin, bursts[i].End)
		value := bursts[i].Value
		if length <= 0 {
			continue
		}
		f.bursts++
		if f.bursts == 1 {
			f.low, f.high = value, value
			f.first = length
		}
		f.low, f.high = min(f.low, value), max(f.high, value)
		f.area += float64(value * length)
		f.squares += float64((length - f.first) * (length - f.first))
		if value != 0 {
			f.nonzero += length
		}
	}
}

func (f *rowTotals) burstDeviation() float64 {
	offset := divide(f.span.length(), f.bursts) - f.first
	variance := divide(f.squares, f.bursts) - float64(offset*offset)
	return f.toUnit.of(math.Sqrt(max(0, variance)))
}
