// Package semantic turns records into bursts: for each object of a level, a
// step function of time.
//
// A [Window] describes the computation and [Bind] prepares it for a trace:
//
//	records -> filter -> thread function -> compose
//	    -> task -> compose -> appl -> compose -> workload -> compose    (processes)
//	    -> cpu  -> compose -> node -> compose -> system   -> compose    (resources)
//	    -> top composes
//
// Each arrow is a stream that hands batches of bursts to the next. Nothing is
// kept but the current batches, so a row of any length takes the same memory.
//
// A range in mid-trace gives the same bursts as the whole trace. Most functions
// are local: their stream steps back to the record that opens the burst at the
// range's begin. A function with history runs its input from time 0 instead.
//
// Every function is one row of a table in this package, which cfg files, forms
// and the manual all read through [Functions].
package semantic

import (
	"context"
	"iter"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/trace"
)

// A Window is a plain description of a timeline's values. The zero Window
// shows the state of each thread.
type Window struct {
	Level  trace.Level
	Unit   trace.Unit // of the times that functions compute; microseconds if 0
	Filter filter.Filter

	// Functions holds, for each level up to the window's, the function that
	// computes it from the level below, and Composes the one applied to that.
	Functions, Composes [trace.NumLevels]Call

	// Top holds further compose functions, in the order in which they run.
	Top []Call

	// Derived, if set, replaces the filter and the functions up to the level of
	// its finer operand.
	Derived *Derived

	// Encoding says what bursts keep of the values of events; see [Window.Encoded].
	// That of an operand is ignored.
	Encoding Encoding
}

// A Call names a function and gives its parameters, each a list of numbers.
// An empty name means the default of its slot, and missing parameters take
// their defaults.
type Call struct {
	Name   string
	Params [][]float64

	// Exact may give the parameters as integers, as [filter.Test] does. The
	// functions that look for a value in a list or a range heed it.
	Exact [][]int64
}

// Derived combines two windows.
type Derived struct {
	Operation string
	A, B      Operand
}

// An Operand is one input of a derived window.
type Operand struct {
	Window *Window
	Factor float64 // multiplies the values, so 1 leaves them as they are
	Shift  int     // burst i takes the value of burst i + Shift
}

// TimeUnit returns the unit of the times that the window's functions compute.
func (w *Window) TimeUnit() trace.Unit {
	if w.Unit == 0 {
		return trace.Microseconds
	}
	return w.Unit
}

// A Burst is an interval over which a row has one value. It may be empty.
type Burst struct {
	Begin, End int64
	Value      float64

	// These fields describe the record that opened the burst. Once the last function
	// has run, cpu may hold the last digits of Value instead; see [Burst.SetInteger].
	cpu   uint32
	place trace.Place
}

// OpensAfter reports whether the record that opened b comes after the message
// record p, which decides the burst that holds a record lying on an edge.
func (b Burst) OpensAfter(p trace.Point) bool {
	return b.Begin > p.Time || b.Begin == p.Time && b.place > p.Place()
}

// A Source is anything that has a row of bursts for each object of a level.
// Timelines and tables are made from sources.
type Source interface {
	Level() trace.Level
	Unit() trace.Unit

	// Bursts yields batches of a row's bursts, from the first that ends after
	// from to the first that ends at or after to, without clipping them. They
	// tile the time. If to lies past the end of the trace, the last is the first
	// of the empty bursts there. A batch is valid until the next, and an error
	// ends the sequence. Rows may be read concurrently.
	Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]Burst, error]
}
