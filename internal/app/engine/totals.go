package engine

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// This file computes the tables that have a line for each value of a window, such as a profile of kernels.

// maxTotals keeps a window of quantities, which has a new value in each burst, from filling the memory.
const maxTotals = 1_000_000

// A valueTotal sums up the bursts of one value, as far as they lie in a range.
type valueTotal struct {
	Time, Count       int64
	Shortest, Longest int64
	Bytes             float64
}

func (t *valueTotal) add(other valueTotal) {
	if t.Count == 0 || other.Count > 0 && other.Shortest < t.Shortest {
		t.Shortest = other.Shortest
	}
	t.Longest = max(t.Longest, other.Longest)
	t.Time += other.Time
	t.Count += other.Count
	t.Bytes += other.Bytes
}

type valueTotals map[float64]valueTotal

func (totals valueTotals) add(value float64, more valueTotal) error {
	total := totals[value]
	total.add(more)
	totals[value] = total
	if len(totals) > maxTotals {
		return fmt.Errorf("the view has more than %s different values", semantic.Thousands(maxTotals, 0))
	}
	return nil
}

func (totals valueTotals) merge(others valueTotals) error {
	for value, total := range others {
		if err := totals.add(value, total); err != nil {
			return err
		}
	}
	return nil
}

// A totalsQuestion holds all that the totals depend on.
type totalsQuestion struct {
	Values, Bytes *semantic.Window // Bytes may be nil
	Rows          []int
	Span          trace.Span
}

// entries returns the window whose bursts begin the slices of a window of a stack's top, or else nil.
// The window's own bursts are only pieces, and cannot be counted.
func (q *totalsQuestion) entries() *semantic.Window {
	if !view.IsStacked(q.Values) {
		return nil
	}
	entries := *q.Values
	entries.Composes[trace.Thread] = semantic.Call{}
	return &entries
}

// totals returns a view of the kind [view.Totals], with the value that takes most time first.
func (l *localTrace) totals(ctx context.Context, v *view.View) (*analyzer.Summary, error) {
	span := v.Span(l.info)
	span.To = min(span.To, l.info.End)
	q := totalsQuestion{Values: v.Drawn(l.info), Bytes: v.Table.Data.Window, Rows: v.Rows, Span: trace.Span{From: span.From, To: span.To}}
	totals, err := kept(l, "totals", q, func() (valueTotals, error) { return sumUp(l, ctx, &q) })
	if err != nil {
		return nil, err
	}
	s := &analyzer.Summary{Level: v.Window.Level, Range: span, TraceUnit: l.info.Unit}
	labeler := semantic.NewLabeler(q.Values, l.info).Strict()
	var allTime int64
	for value, total := range totals {
		s.Rows = append(s.Rows, analyzer.Heading{Label: cmp.Or(v.Names[value], labeler.Label(value)), Low: value, High: value})
		allTime += total.Time
	}
	slices.SortFunc(s.Rows, func(a, b analyzer.Heading) int {
		return cmp.Or(cmp.Compare(totals[b.Low].Time, totals[a.Low].Time), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Low, b.Low))
	})
	columns := totalColumns(&q, l.info.Unit, allTime)
	for _, column := range columns {
		s.Columns = append(s.Columns, column.SummaryColumn)
	}
	for i := range s.Rows {
		s.Rows[i].Index = int64(i)
		var values []float64
		for _, column := range columns {
			values = append(values, column.of(totals[s.Rows[i].Low]))
		}
		s.Values = append(s.Values, values)
	}
	return s, nil
}

type totalColumn struct {
	analyzer.SummaryColumn
	of func(valueTotal) float64
}

func totalColumns(q *totalsQuestion, traceUnit trace.Unit, allTime int64) (columns []totalColumn) {
	unit := q.Values.TimeUnit()
	toUnit := traceUnit.To(unit)
	add := func(name, unit string, of func(valueTotal) float64) {
		columns = append(columns, totalColumn{analyzer.SummaryColumn{Name: name, Unit: unit}, of})
	}
	add(view.TotalTime, unit.String(), func(t valueTotal) float64 { return toUnit.Of(t.Time) })
	add(view.TotalShare, "%", func(t valueTotal) float64 { return 100 * float64(t.Time) / float64(max(1, allTime)) })
	add(view.TotalCount, "", func(t valueTotal) float64 { return float64(t.Count) })
	add(view.TotalMean, unit.String(), func(t valueTotal) float64 { return toUnit.Of(t.Time) / float64(max(1, t.Count)) })
	switch {
	case q.Bytes != nil:
		add(view.TotalBytes, "bytes", func(t valueTotal) float64 { return t.Bytes })
		add(view.TotalBandwidth, "bytes/s", func(t valueTotal) float64 { return t.Bytes / traceUnit.To(trace.Seconds).Of(max(1, t.Time)) })
	case q.entries() == nil:
		add(view.TotalShortest, unit.String(), func(t valueTotal) float64 { return toUnit.Of(t.Shortest) })
		add(view.TotalLongest, unit.String(), func(t valueTotal) float64 { return toUnit.Of(t.Longest) })
	}
	return columns
}

var sumUp = workers.Declare("totals", func(l *localTrace, ctx context.Context, q *totalsQuestion) (valueTotals, error) {
	tr, err := l.records(ctx, listedTypes(q.Values, q.Bytes)...)
	if err != nil {
		return nil, err
	}
	if q.Bytes != nil && q.Bytes.Level != q.Values.Level {
		return nil, fmt.Errorf("the data window is at %v level, and the control window at %v level", q.Bytes.Level, q.Values.Level)
	}
	s := &summer{span: q.Span, isDerived: q.Values.Derived != nil}
	s.values, err = semantic.Bind(q.Values, tr)
	if err == nil && q.Bytes != nil {
		s.bytes, err = semantic.Bind(q.Bytes, tr)
	}
	if err == nil && q.entries() != nil {
		s.entries, err = semantic.Bind(q.entries(), tr)
	}
	if err != nil {
		return nil, err
	}
	rows := timeline.View{Window: *q.Values, Rows: q.Rows}
	shares, err := workers.Split(ctx, "rows", rows.NumRows(l.info), func(ctx context.Context, positions workers.Share) (valueTotals, error) {
		var mu sync.Mutex
		some := valueTotals{}
		err := positions.Each(ctx, func(ctx context.Context, position int) error {
			totals, err := s.sumRow(ctx, rows.Row(position))
			mu.Lock()
			defer mu.Unlock()
			return cmp.Or(err, some.merge(totals))
		})
		return some, err
	})
	all := valueTotals{}
	for _, share := range shares {
		err = cmp.Or(err, all.merge(share))
	}
	return all, err
})

// A summer sums up one row after another.
type summer struct {
	values, bytes, entries *semantic.Rows // the last two may be nil
	span                   trace.Span
	isDerived              bool
}

func (s *summer) sumRow(ctx context.Context, row int) (valueTotals, error) {
	totals := valueTotals{}
	bytes := s.openBytes(ctx, row)
	defer bytes.stop()
	for b, err := range s.bursts(ctx, s.values, row) {
		if err != nil {
			return nil, err
		}
		length := min(b.End, s.span.To) - max(b.Begin, s.span.From)
		total := valueTotal{Time: length, Count: 1, Shortest: length, Longest: length}
		total.Bytes = bytes.at(b.Begin)
		if length < b.End-b.Begin {
			total.Bytes *= float64(length) / float64(b.End-b.Begin)
		}
		if s.entries != nil {
			total.Count = 0
		}
		if err := cmp.Or(bytes.err, totals.add(b.Value, total)); err != nil {
			return nil, err
		}
	}
	if s.entries == nil {
		return totals, nil
	}
	return totals, s.countEntries(ctx, row, totals)
}

// countEntries counts the slices that begin in the range. One that only reaches into it counts once.
func (s *summer) countEntries(ctx context.Context, row int, totals valueTotals) error {
	for b, err := range s.bursts(ctx, s.entries, row) {
		if err == nil {
			err = totals.add(b.Value, valueTotal{Count: 1})
		}
		if err != nil {
			return err
		}
	}
	for value, total := range totals {
		total.Count = max(1, total.Count)
		totals[value] = total
	}
	return nil
}

// bursts yields a row's bursts in the range whose value is not 0.
func (s *summer) bursts(ctx context.Context, rows *semantic.Rows, row int) iter.Seq2[semantic.Burst, error] {
	return func(yield func(semantic.Burst, error) bool) {
		for batch, err := range rows.Bursts(ctx, row, s.span.From, s.span.To) {
			if err != nil {
				yield(semantic.Burst{}, err)
				return
			}
			for _, b := range batch {
				// Where both operands of a derived window change at once, it has an empty burst that stands for nothing.
				isArtefact := s.isDerived && b.Begin == b.End
				isValue := b.Value != 0 && !math.IsNaN(b.Value)
				if isValue && !isArtefact && b.Begin < s.span.To && !yield(b, nil) {
					return
				}
			}
		}
	}
}

// A byteReader follows the window of bytes along a row.
type byteReader struct {
	next  func() ([]semantic.Burst, error, bool)
	stop  func()
	batch []semantic.Burst
	err   error
}

func (s *summer) openBytes(ctx context.Context, row int) *byteReader {
	r := &byteReader{stop: func() {}}
	if s.bytes != nil {
		r.next, r.stop = iter.Pull2(s.bytes.Bursts(ctx, row, s.span.From, s.span.To))
	}
	return r
}

// at takes the value of the burst that begins at a time. It returns 0 if none does.
func (r *byteReader) at(time int64) float64 {
	for r.next != nil && r.err == nil {
		if len(r.batch) == 0 {
			var more bool
			r.batch, r.err, more = r.next()
			if !more {
				break
			}
			continue
		}
		b := r.batch[0]
		if b.Begin > time {
			break
		}
		r.batch = r.batch[1:]
		if b.Begin == time && b.Value != 0 {
			return b.Value
		}
	}
	return 0
}
