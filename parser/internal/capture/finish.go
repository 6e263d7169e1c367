package capture

import (
	"cmp"
	"slices"
	"time"

	"github.com/prvlens/prvlens/internal/base/store/paged"
)

// sorters put the records of one file in order. Their memory serves file after file.
type sorters struct {
	scratch                         *paged.Store
	items                           *paged.Sorter[item]
	launches                        *paged.Sorter[launch]
	worksByCorrelation, worksByTime *paged.Sorter[work]
	flows                           *paged.Sorter[flow]
}

func newSorters() *sorters {
	return &sorters{
		items:              paged.NewSorter[item](nil, nil),
		launches:           paged.NewSorter[launch](nil, nil),
		worksByCorrelation: paged.NewSorter(nil, func(w *work) int64 { return w.correlation }),
		worksByTime:        paged.NewSorter[work](nil, nil),
		flows:              paged.NewSorter[flow](nil, nil),
	}
}

func (s *sorters) use(scratch *paged.Store) {
	s.scratch = scratch
	s.items.Use(scratch)
	s.launches.Use(scratch)
	s.worksByCorrelation.Use(scratch)
	s.worksByTime.Use(scratch)
	s.flows.Use(scratch)
}

// losses counts the records that a file leaves out.
type losses struct {
	zeroIsStray         bool
	strays, withoutLane int
}

// isStray reports whether a record lacks its time, and counts it if so.
func (l *losses) isStray(begin int64) bool {
	if begin != 0 || !l.zeroIsStray {
		return false
	}
	l.strays++
	return true
}

// zeroIsStray reports whether time 0 lies so far before all else that it can only
// stand for a time that the profiler failed to take.
func (f *File) zeroIsStray() bool {
	const minSpans = 10
	if !f.hasTimeZero || f.OnlySlices || f.firstTime > f.lastTime {
		return false
	}
	return f.firstTime > int64(time.Minute) && f.firstTime/minSpans > f.lastTime-f.firstTime
}

// widen makes the file's span cover an interval.
func (f *File) widen(begin, end int64) {
	f.firstTime = min(f.firstTime, begin)
	f.lastTime = max(f.lastTime, end)
}

// finish ends the first pass over a file.
func (f *File) finish() {
	l := &losses{zeroIsStray: f.zeroIsStray()}
	f.sweepHosts(l)
	f.joinLaunches(l)
	f.sweepStreams(l)
	f.listFlows(l)
	f.listEndpoints()
	f.listProcesses()
	f.names.finish()
	f.sorters = nil

	if f.invalidTimes > 0 {
		f.Warn(0, "events that end before they begin, or whose time is out of range, are left out: %d", f.invalidTimes)
	}
	if l.strays > 0 {
		f.Warn(0, "events at time 0, long before all others, are left out: %d", l.strays)
	}
	if l.withoutLane > 0 {
		f.Warn(0, "slices that cross those of all %d lanes of their row are left out: %d", maxLanes, l.withoutLane)
	}
}

func (f *File) listFlows(l *losses) {
	out := paged.NewBuilder[flow](f.run.lists)
	for arrow := range f.sorters.flows.Sorted() {
		if !l.isStray(arrow.begin) && !l.isStray(arrow.end) {
			f.widen(min(arrow.begin, arrow.end), max(arrow.begin, arrow.end))
			out.Add(*arrow)
		}
	}
	f.flows = out.List()
}

// listProcesses finds the processes that have records, and the rows of each.
func (f *File) listProcesses() {
	for _, row := range f.rows {
		clear(row.lanes) // Only their number matters from here on.
		if row.records == 0 {
			continue
		}
		if len(row.Process.rows) == 0 {
			f.processes = append(f.processes, row.Process)
		}
		row.Process.rows = append(row.Process.rows, row)
	}
	slices.SortStableFunc(f.processes, func(a, b *Process) int { return cmp.Compare(a.ID, b.ID) })
}
