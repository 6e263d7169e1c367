package capture

import (
	"maps"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

const (
	// maxCounters is the number of counters that get an event type.
	maxCounters = 10000
	// maxDecimals is the most decimals that a counter keeps.
	maxDecimals = 6
	// maxScaled is the largest value of a counter's event.
	maxScaled = 1 << 62
)

// A counterRange tells what a counter's values need as integers.
type counterRange struct {
	largest  float64 // without its sign
	decimals int

	// These fields are set between the passes. The type is 0 if there are too many counters.
	eventType uint32
	scale     float64
}

func (it *item) sample() float64 { return math.Float64frombits(uint64(it.value)) }

func (f *File) noteSample(it *item) {
	counter := f.counters[it.name]
	if counter == nil {
		counter = new(counterRange)
		f.counters[it.name] = counter
	}
	value := math.Abs(it.sample())
	counter.largest = max(counter.largest, value)
	for counter.decimals < maxDecimals && !hasDecimals(value, counter.decimals) {
		counter.decimals++
	}
}

// hasDecimals reports whether some decimals are enough for a value.
func hasDecimals(value float64, decimals int) bool {
	scale := math.Pow10(decimals)
	return math.Round(value*scale)/scale == value
}

// scaled returns the value of a sample's event.
func (c *counterRange) scaled(sample float64) int64 {
	return int64(max(-maxScaled, min(math.Round(sample*c.scale), maxScaled)))
}

// numberCounters gives the counters their event types, in alphabetical order.
func (r *run) numberCounters(labels *trace.Labels) {
	shared := map[*sharedName]*counterRange{}
	for _, f := range r.files {
		for name, own := range f.counters {
			key := f.names.list[name].shared
			if shared[key] == nil {
				shared[key] = own
			}
			all := shared[key]
			all.largest = max(all.largest, own.largest)
			all.decimals = max(all.decimals, own.decimals)
			f.counters[name] = all
		}
	}
	names := slices.SortedFunc(maps.Keys(shared), compareNames)
	if len(names) > maxCounters {
		r.warn("only the first %d of %d counters are kept", maxCounters, len(names))
		names = names[:maxCounters]
	}
	for i, name := range names {
		counter := shared[name]
		for counter.decimals > 0 && counter.largest*math.Pow10(counter.decimals) > maxScaled {
			counter.decimals--
		}
		counter.scale = math.Pow10(counter.decimals)
		counter.eventType = extrae.FirstCaptureCounter + uint32(i)
		labels.Types[counter.eventType] = trace.EventType{Label: name.text, Precision: counter.decimals}
	}
}
