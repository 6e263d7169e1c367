package recording

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/trace"
)

// A writer listens to a player, and writes the trace.
type writer struct {
	*job
	player *player // nil until the records are read
	out    emit.Output
	rows   []*row
	names  *names

	labels                            trace.Labels
	unlistedCalls, files, threadCalls *emit.Numbering

	// summedSince is the earliest time from which a thread has only totals, or negative.
	summedSince int64
	stopped     []error // why streams have ended early
	notes       []string
}

func newWriter(j *job) *writer {
	return &writer{
		job: j, rows: make([]*row, j.objects.Count(trace.Thread)), names: newNames(), labels: emit.FixedLabels(),
		unlistedCalls: emit.NewNumbering(extrae.FirstUnlistedCall), files: emit.NewNumbering(1), threadCalls: emit.NewNumbering(1),
		summedSince: -1,
	}
}

// write gives all records to b. It calls progress with the bytes read, whenever b is ready for a snapshot.
func (w *writer) write(ctx context.Context, b *store.Builder, progress func(bytes int64) error) (err error) {
	w.player, err = newPlayer(w.job, w)
	if err != nil {
		return err
	}
	batch := func() (more bool, err error) {
		more, err = w.player.playBatch()
		if !more && err == nil {
			w.finish()
		}
		return more, err
	}
	return w.out.Fill(ctx, b, batch, func() error { return progress(w.player.bytesRead) })
}

func (w *writer) rowOf(t *thread) *row {
	if w.rows[t.row] == nil {
		w.rows[t.row] = newRow(w, t)
	}
	return w.rows[t.row]
}

func (w *writer) record(t *thread, r *raw.Record) { w.rowOf(t).apply(r, t.time()) }
func (w *writer) call(t *thread, c *call)         { w.rowOf(t).addCall(c) }
func (w *writer) message(m *trace.Message)        { w.out.Message(m) }

// end returns that of the trace. It is after the last record of a job that has not ended, so that
// its last moment shows each rank in its last call.
func (w *writer) end() int64 {
	switch {
	case w.player == nil:
		return 0
	case w.unfinished() > 0:
		return w.player.end + int64(time.Millisecond)
	}
	return w.player.end
}

func (w *writer) finish() {
	end := w.end()
	for _, r := range w.rows {
		if r != nil {
			r.finish(end)
		}
	}
	w.notes = w.takeNotes()
}

// describe returns what is known so far. Nothing in it changes later.
func (w *writer) describe() trace.Info {
	info := trace.Info{Objects: w.objects, Unit: trace.Nanoseconds, Date: emit.Date(time.Unix(0, w.origin)), End: w.end()}
	info.Job = w.job.describe(info.End)
	info.Job.Notes = append([]string{}, w.notes...)
	if w.player != nil {
		info.Communicators = slices.Clone(w.player.ids.declared)
	}
	info.Labels = w.labels
	info.Labels.Types = maps.Clone(ownTypes)
	for eventType, t := range w.labels.Types {
		info.Labels.Types[eventType] = trace.EventType{Label: t.Label, Values: maps.Clone(t.Values)}
	}
	info.Labels.Types[extrae.SystemFileCall] = trace.EventType{Label: "I/O calls", Values: maps.Clone(w.files.Labels)}
	info.Labels.Types[extrae.ThreadCall] = trace.EventType{Label: "pthread call", Values: maps.Clone(w.threadCalls.Labels)}
	emit.LabelCode(&info.Labels, w.names.levels, maps.Clone(w.names.functions.Labels), maps.Clone(w.names.lines.Labels))
	return info
}

// ownTypes has the labels that a translated archive lacks. Package producer knows some types by them.
var ownTypes = map[uint32]trace.EventType{
	extrae.TaskCreate: {Label: "Instantiated OpenMP task", Values: map[int64]string{0: "End", extrae.Begin: "Begin"}},
	extrae.RequestAge: {Label: emit.RequestAgeLabel},
	extrae.Partners:   {Label: emit.PartnersLabel, Values: map[int64]string{extrae.NoPartner: "None", extrae.UnknownPartners: "Not recorded"}},
	extrae.CallCount:  {Label: "Number of calls that the call stands for"},
	extrae.Awaited:    {Label: "Task that the unfinished call may wait for"},
	extrae.Summing:    {Label: "Only totals", Values: map[int64]string{0: "End", extrae.Begin: "Begin"}},

	extrae.Instructions:   {Label: "PAPI_TOT_INS [Instructions completed]"},
	extrae.Cycles:         {Label: "PAPI_TOT_CYC [Total cycles]"},
	extrae.TaskClock:      {Label: "CPU time (ns)"},
	extrae.PageFaults:     {Label: "Page faults"},
	extrae.ResidentMemory: {Label: "Resident memory (bytes)"},
	extrae.BytesRead:      {Label: "Bytes read"},
	extrae.BytesWritten:   {Label: "Bytes written"},
}
