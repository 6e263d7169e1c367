package analyzer

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// records reads the messages and events that a window's rows see. A derived
// window sees a record, once, if any window that it is made of does.
type records struct {
	trace   *trace.Trace
	level   trace.Level
	span    Range
	filters []*filter.Bound
	types   trace.Selection
}

func newRecords(tr *trace.Trace, w *semantic.Window, span Range) *records {
	r := &records{trace: tr, level: w.Level, span: span}
	singles := singlesOf(w)
	for _, single := range singles {
		r.filters = append(r.filters, single.Filter.Bind(tr, single.Level, single.TimeUnit()))
	}
	r.types = tr.Select(func(t uint32) bool {
		return slices.ContainsFunc(singles, func(w *semantic.Window) bool { return w.Filter.MayPassType(t) })
	})
	return r
}

// singlesOf returns the windows that read records on behalf of w.
func singlesOf(w *semantic.Window) []*semantic.Window {
	if w.Derived == nil {
		return []*semantic.Window{w}
	}
	return append(singlesOf(w.Derived.A.Window), singlesOf(w.Derived.B.Window)...)
}

// threads returns the threads that may have records of a row.
func (r *records) threads(row int) (threads []int) {
	if !r.level.IsResource() {
		for thread, end := r.trace.Within(r.level, row, trace.Thread); thread < end; thread++ {
			threads = append(threads, thread)
		}
		return threads
	}
	for cpu, end := r.trace.Within(r.level, row, trace.CPU); cpu < end; cpu++ {
		threads = append(threads, r.trace.ThreadsOn(uint32(cpu+1))...)
	}
	slices.Sort(threads)
	return slices.Compact(threads)
}

// belongs reports whether a record that one of a row's threads made on a CPU is the row's.
func (r *records) belongs(row int, cpu uint32) bool {
	return !r.level.IsResource() || r.trace.RowOf(r.level, 0, cpu) == row
}

// A passingRecord is a message record that a window sees.
type passingRecord struct {
	trace.Point
	// logical and physical say as which kind of send or receive the record
	// counts. An arrival may be both at once.
	logical, physical bool
	// alsoLogical says that the logical records of a physical one's message pass too.
	alsoLogical bool
}

// messages visits the message records of a row that lie in the range, in no order.
func (r *records) messages(ctx context.Context, row int, visit func(passingRecord)) error {
	for _, thread := range r.threads(row) {
		for batch, err := range r.trace.MessagesNear(ctx, thread, r.span.From, r.span.To) {
			if err != nil {
				return err
			}
			for i := range batch {
				if m := &batch[i]; r.belongs(row, m.CPU()) {
					r.visitMessage(m, visit)
				}
			}
		}
	}
	return nil
}

// visitMessage visits the record of a message's call, and that of its data, if they pass.
func (r *records) visitMessage(m *trace.Message, visit func(passingRecord)) {
	var logical, physical bool
	for _, f := range r.filters {
		if f.Message(m) {
			logical = logical || f.Logical()
			physical = physical || f.Physical()
		}
	}
	call := passingRecord{Point: trace.Point{Time: m.LogicalSend, Message: m, Kind: trace.LogicalSend}, logical: true}
	data := passingRecord{Point: trace.Point{Time: m.PhysicalSend, Message: m, Kind: trace.PhysicalSend}, physical: physical, alsoLogical: logical}
	if !m.Outgoing {
		call.Time, call.Kind = m.LogicalRecv, trace.LogicalRecv
		data.Time, data.Kind = m.PhysicalRecv, trace.PhysicalRecv
		call.logical = call.IsArrival()
		data.logical = logical && data.IsArrival()
	}
	if logical && call.logical && r.span.holds(call.Time) {
		visit(call)
	}
	if (data.logical || data.physical) && r.span.holds(data.Time) {
		visit(data)
	}
}

// partner returns the object at the other end of a message, or -1 if there is none.
func (r *records) partner(m *trace.Message) int {
	if m.Outgoing {
		return r.trace.RowOf(r.level, int(m.To), m.ToCPU)
	}
	return r.trace.RowOf(r.level, int(m.From), m.FromCPU)
}

// countEvents returns the number of a row's events that lie in the range.
func (r *records) countEvents(ctx context.Context, row int) (count int, _ error) {
	for _, thread := range r.threads(row) {
		cursor := r.trace.Events(ctx, thread, r.span.From, r.types)
		for batch := cursor.Next(); batch != nil && batch[0].Time <= r.span.To; batch = cursor.Next() {
			for i := range batch {
				e := &batch[i]
				passes := func(f *filter.Bound) bool { return f.Event(e) }
				if r.span.holds(e.Time) && r.belongs(row, e.CPU) && slices.ContainsFunc(r.filters, passes) {
					count++
				}
			}
		}
		if err := cursor.Err(); err != nil {
			return 0, err
		}
	}
	return count, nil
}
