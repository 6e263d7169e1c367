package timeline

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Probe asks what a row has at some time.
type Probe struct {
	Row      int
	From, To int64 // such as the times of one pixel

	// Shown, if IsShown is set, is the value that a picture has there. A random
	// draw mode would not choose it again.
	Shown   float64
	IsShown bool

	// The records listed lie within Reach of that time, or if WholeBurst is set
	// anywhere in the burst.
	Reach      int64
	WholeBurst bool
	NoRecords  bool // ask for the burst alone
}

// Probe returns the probe for the column that holds a time, in the row at a position of a view.
func (f *Frame) Probe(v *View, position int, t int64) Probe {
	column := int(f.column(t))
	width := float64(f.To-f.From) / float64(f.Columns)
	p := Probe{Row: v.Row(position), From: t, To: t + 1}
	if width > 1 {
		p.From = min(t, f.From+int64(float64(column)*width))
		p.To = max(t+1, f.From+int64(math.Ceil(float64(column+1)*width)))
	}
	if value, ok := f.At(position, column); ok && v.Style.Colors != Punctual && !math.IsNaN(value) {
		p.Shown, p.IsShown = value, true
	}
	if p.Shown == 0 && f.Pale != nil && v.Style.Brief {
		pale := Frame{Grid: f.Grid, Runs: f.Pale}
		p.Shown, p.IsShown = pale.At(position, column)
	}
	return p
}

// Details tells what is at one place of a timeline.
type Details struct {
	Row   int
	Burst semantic.Burst
	// Exact, unless nil, is the burst's value, which its float64 does not tell.
	Exact *semantic.EventValue
	// NoData says that the burst is 0 for want of an event, and not because one reads 0.
	NoData bool

	// Events and Messages are the row's records, filtered or not, in time order. If
	// there are too many, they are the first from the place asked about, and More is set.
	Events   []trace.Event
	Messages []trace.Point // the send, or the arrival
	More     bool
	// Texts has the strings that some of the events stand for, by their values.
	Texts map[int64]string

	until int64 // the time of the last record to list
}

const maxDetails = 200

// Inspect answers a probe. Of the bursts there, it picks the one that the view's
// draw mode shows.
func Inspect(ctx context.Context, tr *trace.Trace, src semantic.Source, v *View, p Probe) (*Details, error) {
	burst, err := shownBurst(ctx, src, v.Style.TimeMode, p)
	if err != nil {
		return nil, err
	}
	d := &Details{Row: p.Row, Burst: burst, until: p.To + p.Reach}
	if wideint.MayBeRounded(burst.Value) {
		labeler := semantic.NewLabeler(v.Drawn(&tr.Info), &tr.Info).Strict()
		if value, ok := labeler.Exact(burst); ok {
			d.Exact = &value
		}
	}
	d.NoData, err = lacksEvent(ctx, tr, &v.Window, p.Row, burst)
	if err != nil || p.NoRecords {
		return d, err
	}
	near := max(0, p.From-p.Reach)
	from := near
	if p.WholeBurst {
		from = burst.Begin
		d.until = burst.End
	}
	err = d.gather(ctx, tr, src.Level(), from)
	if err == nil && d.More && near > from { // The burst has too many records, so start at the pointer.
		err = d.gather(ctx, tr, src.Level(), near)
		d.More = true
	}
	if err == nil {
		d.Texts, err = producer.Texts(tr, d.Events)
	}
	return d, err
}

// lacksEvent reports whether a burst of 0, in a window of a thread's event values, has no event to be read from.
func lacksEvent(ctx context.Context, tr *trace.Trace, w *semantic.Window, thread int, b semantic.Burst) (bool, error) {
	if b.Value != 0 || w.Derived != nil || w.Level != trace.Thread {
		return false, nil
	}
	var time int64
	switch w.Functions[trace.Thread].Name {
	case "Last Evt Val", "Avg Last Evt Val":
		time = b.Begin
	case "Next Evt Val", "Avg Next Evt Val":
		time = b.End
	default:
		return false, nil
	}
	if !slices.ContainsFunc(tr.EventTypes, w.Filter.MayPassType) {
		return false, nil
	}
	filter := w.Filter.Bind(tr, w.Level, w.TimeUnit())
	cursor := tr.Events(ctx, thread, time, filter.Selection())
	events := filter.Keep(cursor.Next())
	return len(events) == 0 || events[0].Time != time, cursor.Err()
}

// shownBurst returns the longest burst that has the shown or reduced value, or if the
// mode makes up a new value, the longest of all.
func shownBurst(ctx context.Context, src semantic.Source, mode DrawMode, p Probe) (best semantic.Burst, _ error) {
	row := p.Row
	from, to := p.From, max(p.To, p.From+1)
	overlap := func(b semantic.Burst) int64 { return min(b.End, to) - max(b.Begin, from) }
	r := drawmode.NewReducer(mode)
	hasShown := false
	for batch, err := range src.Bursts(ctx, row, from, to) {
		if err != nil {
			return best, err
		}
		for _, b := range batch {
			r.Add(b.Value, float64(overlap(b)))
			hasShown = hasShown || p.IsShown && b.Value == p.Shown
		}
	}
	shown := r.Take()
	bestScore := int64(-1)
	if hasShown {
		shown = p.Shown
	}
	for batch, err := range src.Bursts(ctx, row, from, to) {
		if err != nil {
			return best, err
		}
		for _, b := range batch {
			score := overlap(b)
			if b.Value == shown {
				score += to - from + 1 // This outweighs any overlap.
			}
			if score > bestScore {
				best, bestScore = b, score
			}
		}
	}
	if bestScore < 0 {
		return best, errors.New("the trace has ended by then")
	}
	return best, nil
}

// gather lists the row's records from a time on.
func (d *Details) gather(ctx context.Context, tr *trace.Trace, level trace.Level, from int64) error {
	d.Events = nil
	d.Messages = nil
	d.More = false
	allTypes := tr.Select(func(uint32) bool { return true })
	for _, thread := range threadsOf(tr, level, d.Row) {
		inRow := func(cpu uint32) bool { return tr.RowOf(level, thread, cpu) == d.Row }
		err := earliest(d, &d.Events, tr.Events(ctx, thread, from, allTypes),
			func(e trace.Event) int64 { return e.Time },
			func(e trace.Event) bool { return inRow(e.CPU) })
		if err != nil {
			return err
		}
		err = earliest(d, &d.Messages, tr.Points(ctx, thread, from, trace.LogicalSend|trace.Receives),
			func(p trace.Point) int64 { return p.Time },
			func(p trace.Point) bool {
				return inRow(p.Message.CPU()) && (p.Kind == trace.LogicalSend || p.IsArrival())
			})
		if err != nil {
			return err
		}
	}
	return nil
}

// earliest merges into list the wanted records that are early enough, and keeps
// the first of them.
func earliest[R any](d *Details, list *[]R, cursor *trace.Cursor[R], time func(R) int64, wanted func(R) bool) error {
	limit := len(*list) + maxDetails
	for batch := cursor.Next(); batch != nil; batch = cursor.Next() {
		for _, r := range batch {
			if time(r) <= d.until && len(*list) <= limit && wanted(r) {
				*list = append(*list, r)
			}
		}
		if time(batch[len(batch)-1]) > d.until || len(*list) > limit {
			break
		}
	}
	slices.SortStableFunc(*list, func(a, b R) int { return cmp.Compare(time(a), time(b)) })
	if len(*list) > maxDetails {
		*list = (*list)[:maxDetails]
		d.More = true
	}
	return cursor.Err()
}

// threadsOf returns the threads that have records in a row.
func threadsOf(tr *trace.Trace, level trace.Level, row int) (threads []int) {
	if !level.IsResource() {
		for thread, end := tr.Within(level, row, trace.Thread); thread < end; thread++ {
			threads = append(threads, thread)
		}
		return threads
	}
	for cpu, end := tr.Within(level, row, trace.CPU); cpu < end; cpu++ {
		threads = append(threads, tr.ThreadsOn(uint32(cpu+1))...)
	}
	slices.Sort(threads)
	return slices.Compact(threads)
}
