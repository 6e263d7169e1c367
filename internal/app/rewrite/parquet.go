package rewrite

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/trace"
)

// These are the rows of the three tables. All integers are signed, since Spark has no
// others. An optional field that is empty becomes a null.
type (
	stateRow struct {
		Application int32  `parquet:"application"`
		Task        int32  `parquet:"task"`
		Thread      int32  `parquet:"thread"`
		Object      string `parquet:"object,dict"`
		CPU         int32  `parquet:"cpu"`
		Begin       int64  `parquet:"begin_ns"`
		Duration    int64  `parquet:"duration_ns"`
		State       int64  `parquet:"state"`
		Label       string `parquet:"label,dict,optional"`
	}
	eventRow struct {
		Application int32  `parquet:"application"`
		Task        int32  `parquet:"task"`
		Thread      int32  `parquet:"thread"`
		Object      string `parquet:"object,dict"`
		CPU         int32  `parquet:"cpu"`
		Time        int64  `parquet:"time_ns"`
		Type        int64  `parquet:"type"`
		TypeLabel   string `parquet:"type_label,dict,optional"`
		Value       int64  `parquet:"value"`
		Precision   int32  `parquet:"precision"`
		Label       string `parquet:"label,dict,optional"`
	}
	messageRow struct {
		FromApplication int32  `parquet:"from_application"`
		FromTask        int32  `parquet:"from_task"`
		FromThread      int32  `parquet:"from_thread"`
		FromObject      string `parquet:"from_object,dict"`
		FromCPU         int32  `parquet:"from_cpu"`
		ToApplication   int32  `parquet:"to_application"`
		ToTask          int32  `parquet:"to_task"`
		ToThread        int32  `parquet:"to_thread"`
		ToObject        string `parquet:"to_object,dict"`
		ToCPU           int32  `parquet:"to_cpu"`
		LogicalSend     int64  `parquet:"logical_send_ns"`
		PhysicalSend    int64  `parquet:"physical_send_ns"`
		LogicalRecv     int64  `parquet:"logical_recv_ns"`
		PhysicalRecv    int64  `parquet:"physical_recv_ns"`
		Size            int64  `parquet:"size"`
		Tag             int64  `parquet:"tag"`
	}
)

// A table passes rows to its file in batches.
type table[Row any] struct {
	writer *parquet.GenericWriter[Row]
	batch  []Row
	err    error
}

func newTable[Row any](out io.Writer) *table[Row] {
	const groupRows = 1 << 20 // a group is held in memory
	writer := parquet.NewGenericWriter[Row](out, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	return &table[Row]{writer: writer}
}

func (t *table[Row]) add(row Row) {
	const batchRows = 4096
	t.batch = append(t.batch, row)
	if len(t.batch) == batchRows {
		t.flush()
	}
}

func (t *table[Row]) flush() {
	if t.err == nil {
		_, t.err = t.writer.Write(t.batch)
	}
	t.batch = t.batch[:0]
}

func (t *table[Row]) close() error {
	t.flush()
	return cmp.Or(t.err, t.writer.Close())
}

// writeParquet fills all three files before any gets its name.
func (j *job) writeParquet(ctx context.Context, files []string, records stream) error {
	return outfile.WriteAll(files, func(out []io.Writer) error {
		t := tables{
			info:     &j.info,
			threads:  numberThreads(&j.info.Objects),
			states:   newTable[stateRow](out[0]),
			events:   newTable[eventRow](out[1]),
			messages: newTable[messageRow](out[2]),
		}
		return cmp.Or(records.merge(ctx, t.add), t.states.close(), t.events.close(), t.messages.close())
	})
}

// A tables sorts the records of a trace into its three tables.
type tables struct {
	info     *trace.Info
	threads  []threadID
	states   *table[stateRow]
	events   *table[eventRow]
	messages *table[messageRow]
}

// A threadID is a thread as the file numbers it.
type threadID struct {
	application, task, thread int32
	name                      string
}

func numberThreads(o *trace.Objects) []threadID {
	threads := make([]threadID, o.Count(trace.Thread))
	for row := range threads {
		task := o.Containing(trace.Thread, row, trace.Task)
		app := o.Containing(trace.Thread, row, trace.Application)
		threads[row] = threadID{
			application: int32(app + 1),
			task:        int32(task - o.FirstTask[app] + 1),
			thread:      int32(row - o.FirstThread[task] + 1),
			name:        o.Name(trace.Thread, row),
		}
	}
	return threads
}

func (t *tables) add(r *record) error {
	at := &t.threads[r.thread]
	unit := int64(t.info.Unit) // in nanoseconds
	if _, last := r.extent(); unit > 1 && last > math.MaxInt64/unit {
		return fmt.Errorf("the time %d %v does not fit in 64 bits as nanoseconds", last, t.info.Unit)
	}
	switch m := r.message; r.kind {
	case stateKind:
		t.states.add(stateRow{
			Application: at.application, Task: at.task, Thread: at.thread, Object: at.name, CPU: int32(r.cpu),
			Begin: r.time * unit, Duration: (r.end - r.time) * unit,
			State: int64(r.state), Label: t.info.Labels.States[r.state],
		})
	case eventKind:
		for _, e := range r.pairs {
			labels := t.info.Labels.Types[e.Type]
			t.events.add(eventRow{
				Application: at.application, Task: at.task, Thread: at.thread, Object: at.name, CPU: int32(r.cpu),
				Time: r.time * unit, Type: int64(e.Type), TypeLabel: labels.Label,
				Value: e.Value, Precision: int32(labels.Precision), Label: labels.Values[e.Value],
			})
		}
	case messageKind:
		to := &t.threads[m.To]
		t.messages.add(messageRow{
			FromApplication: at.application, FromTask: at.task, FromThread: at.thread, FromObject: at.name, FromCPU: int32(r.cpu),
			ToApplication: to.application, ToTask: to.task, ToThread: to.thread, ToObject: to.name, ToCPU: int32(m.ToCPU),
			LogicalSend: r.time * unit, PhysicalSend: m.PhysicalSend * unit,
			LogicalRecv: m.LogicalRecv * unit, PhysicalRecv: m.PhysicalRecv * unit,
			Size: m.Size, Tag: m.Tag,
		})
	}
	return cmp.Or(t.states.err, t.events.err, t.messages.err)
}
