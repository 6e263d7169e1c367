// Package emit has what importers share as they write the records that Extrae would have
// written of a run: rows of event lines, Extrae's labels and numbers, and the matching of messages.
package emit

import (
	"cmp"
	"context"
	"time"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// An Output is the writer of the current batch.
type Output struct{ *store.Writer }

// Fill has batch write records until it has no more. Between batches, when b is ready for a snapshot, it calls progress.
func (o *Output) Fill(ctx context.Context, b *store.Builder, batch func() (more bool, _ error), progress func() error) (err error) {
	// One writer packs its blocks while the other collects records.
	free := make(chan *store.Writer, 2)
	for range cap(free) {
		free <- b.NewWriter()
	}
	packers, packersCtx := panics.WithContext(ctx)
	for more := true; more && err == nil && packersCtx.Err() == nil; {
		out := <-free
		o.Writer = out
		more, err = batch()
		if err != nil {
			break
		}
		out.Stage()
		packers.Go(func() error {
			defer func() { free <- out }()
			return out.Flush()
		})
		err = progress()
	}
	return cmp.Or(packers.Wait(), ctx.Err(), err)
}

// A Row writes the records of one thread.
type Row struct {
	Number int
	CPU    uint32

	output *Output
	// line holds the types and values at lineTime that are not yet written.
	line     []int64
	lineTime int64
}

// NewRow returns the row of a thread.
func NewRow(out *Output, number int, cpu uint32) Row {
	return Row{Number: number, CPU: cpu, output: out}
}

// AddState writes a state.
func (r *Row) AddState(begin, end int64, state uint32) {
	r.output.State(r.Number, r.CPU, begin, end, state)
}

// AddEvent adds an event to the line of its time. A type that the line has already starts another line.
func (r *Row) AddEvent(time, eventType, value int64) {
	if time != r.lineTime || r.lineHas(eventType) {
		r.EndLine()
	}
	r.AddPairs(time, eventType, value)
}

// AddPairs adds types and values to the line of their time. The line must not have those types yet.
func (r *Row) AddPairs(time int64, pairs ...int64) {
	const maxEvents = 128
	if time != r.lineTime || len(r.line) >= 2*maxEvents {
		r.EndLine()
	}
	r.line = append(r.line, pairs...)
	r.lineTime = time
}

func (r *Row) lineHas(eventType int64) bool {
	for i := 0; i < len(r.line); i += 2 {
		if r.line[i] == eventType {
			return true
		}
	}
	return false
}

// EndLine writes the events that have been added.
func (r *Row) EndLine() {
	if len(r.line) > 0 {
		r.output.Events(r.Number, r.CPU, r.lineTime, r.line)
		r.line = r.line[:0]
	}
}

// AddCPUs gives each row a CPU of its own on its task's node, as Extrae does, and returns those by row.
func AddCPUs(o *trace.Objects, nodes int) []uint32 {
	o.FirstCPU = make([]int, nodes+1)
	for task, node := range o.TaskNode {
		o.FirstCPU[node+1] += o.FirstThread[task+1] - o.FirstThread[task]
	}
	for node := range nodes {
		o.FirstCPU[node+1] += o.FirstCPU[node]
	}
	var cpus []uint32
	taken := make([]int, nodes)
	for task, node := range o.TaskNode {
		for range o.FirstThread[task+1] - o.FirstThread[task] {
			taken[node]++
			cpus = append(cpus, uint32(o.FirstCPU[node]+taken[node])) // Records count CPUs from 1.
		}
	}
	return cpus
}

// Date returns a time as the header of a .prv has it.
func Date(t time.Time) string { return t.UTC().Format("02/01/2006 at 15:04") }
