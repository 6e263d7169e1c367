// Package trace says what a trace is: its objects, its labels, and cursors over
// the records of each thread. Package parser opens one.
//
// Times are integers in the trace's [Unit]. Threads are given by their row,
// from 0. CPUs in records count from 1, as in the file, and 0 means none.
package trace

import (
	"fmt"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/pile"
)

// Info describes a trace. It is a plain value that gives no access to records.
type Info struct {
	Objects
	Labels Labels

	Path string
	// Files lists all that the trace was read from, Path first: a .prv with the
	// .pcf and .row that it has, or an archive's anchor, definitions and folder of events.
	Files []string

	Date string // as the header has it
	Unit Unit
	End  int64 // the later of the header's duration and the last state or event

	// Job is nil unless prvlens has recorded the run.
	Job *Job

	Communicators []Communicator
	EventTypes    []uint32 // the types that occur in records, ascending
	Counts        Counts

	// TypesByThread lists for each thread the types that it may have events of, ascending.
	// It is nil unless threads differ in their kind, or come from a profiler's JSON.
	TypesByThread [][]uint32

	// Warnings tells what was damaged or unusual in the files.
	Warnings []string
}

// Counts holds the number of states, type:value pairs and messages.
type Counts struct{ States, Events, Messages int64 }

// A Communicator is an MPI communicator that the trace declares.
type Communicator struct {
	Application int // row
	ID          int64
	Tasks       []int // rows, in the communicator's rank order
}

// A LinkKind says what a [Message] stands for.
type LinkKind = store.LinkKind

// The kinds of links. A .prv file has only messages.
const (
	LinkMessage    = store.LinkMessage
	LinkLaunch     = store.LinkLaunch
	LinkDependency = store.LinkDependency
)

// A Trace is an immutable set of records with its description. It is safe for
// concurrent use.
type Trace struct {
	Info
	store *store.Store
	extra *store.Store // more events; may be nil
	shelfOwner
}

// shelfOwner lets the packages of this module, and no others, find where a trace's results are kept.
type shelfOwner = pile.Owner

// New joins a description and the records that it describes, filling in what
// follows from the records. It is for parsers.
func New(info Info, records *store.Store) *Trace {
	info.End = max(info.End, records.End, 1)
	info.EventTypes, info.Counts = records.EventTypes(), Counts(records.Counts)
	return &Trace{Info: info, store: records, shelfOwner: pile.NewOwner(records.Shelf)}
}

// With returns the trace with further events, of types that it lacks, under a
// new description. Cursors merge them with the trace's own.
// It is for analyses, and the result needs no closing.
func (t *Trace) With(info Info, events *store.Store) *Trace {
	shelf := t.store.Shelf.Under(fmt.Sprint(events.EventTypes()))
	return &Trace{Info: info, store: t.store, extra: events, shelfOwner: pile.NewOwner(shelf)}
}

// Close releases the index. Cursors fail after it.
func (t *Trace) Close() error { return t.store.Close() }

// ThreadsOn returns the threads that have a record on a CPU, ascending.
func (t *Trace) ThreadsOn(cpu uint32) []int { return t.store.ThreadsOn(cpu) }

// TypesOn returns the types that a thread may have events of, ascending. It reads
// no records, so in a trace of very many types it may list some that the thread lacks.
func (t *Trace) TypesOn(thread int) []uint32 { return t.store.TypesOn(thread) }

// Text reads a string from the index, by the number that an event has as its
// value. Only some formats have strings; a .prv file has none. 0 is the empty string.
func (t *Trace) Text(id int64) (string, error) { return t.store.Text(id) }
