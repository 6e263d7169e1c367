package capture

import (
	"cmp"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/store/paged"
)

// joinLaunches gives each work its launch. It goes by correlation and not by time,
// since a kernel may seem to start before its launch, and a graph has many for one.
func (f *File) joinLaunches(l *losses) {
	launches := f.sorters.launches.List(f.sorters.scratch).From(0)
	var correlation int64
	byProcess := map[*Process]launch{} // those with that correlation
	for w := range f.sorters.worksByCorrelation.Sorted() {
		if l.isStray(w.begin) {
			continue
		}
		if w.correlation != correlation {
			correlation = w.correlation
			clear(byProcess)
			f.takeLaunches(&launches, correlation, byProcess)
		}
		found, isLaunched := byProcess[f.rows[w.row].Process]
		if isLaunched {
			f.setLaunch(w, &found)
		}
		f.classify(w, &found)
		f.sorters.worksByTime.Add(*w)
	}
}

// takeLaunches moves a cursor past a correlation, and keeps each process's first call with that.
func (f *File) takeLaunches(launches *paged.Cursor[launch], correlation int64, byProcess map[*Process]launch) {
	for next := launches.Peek(); next != nil && next.correlation <= correlation; next = launches.Peek() {
		if next.correlation == correlation {
			process := f.rows[next.row].Process
			if _, known := byProcess[process]; !known {
				byProcess[process] = *next
			}
		}
		launches.Drop()
	}
}

func (f *File) setLaunch(w *work, l *launch) {
	w.launchTime = l.time
	w.launchRow = l.row + 1
	w.launchLane = uint16(l.lane)
	w.launchOperator = l.operator
	w.launchRange = l.inRange
	f.rows[l.row].launches++
}

// classify tells a communication kernel from others, and completes it from its launch, which may be empty.
func (f *File) classify(w *work, l *launch) {
	if w.eventType == extrae.Kernel && (w.operation != 0 || f.communicates(w.name)) {
		w.eventType = extrae.CommunicationKernel
	}
	if w.eventType != extrae.CommunicationKernel {
		return
	}
	// A kernel's name says least: all-to-all is SendRecv there, and on AMD everything is Generic.
	w.operation = cmp.Or(f.operationIn(w.operation), w.operation, f.operationIn(l.operation), f.operationIn(w.name))
	w.bytes = cmp.Or(w.bytes, l.bytes)
	w.group = cmp.Or(w.group, l.group)
}

// sweepStreams turns the sorter of works into their list, and gives each its lane.
func (f *File) sweepStreams(l *losses) {
	out := paged.NewBuilder[work](f.run.lists)
	for w := range f.sorters.worksByTime.Sorted() {
		row := f.rows[w.row]
		w.lane = row.lanes.queue(w)
		if w.lane == droppedLane {
			l.withoutLane++
			continue
		}
		row.records++
		f.widen(w.begin, w.end)
		f.names.use(w.name, w.eventType)
		f.names.use(w.launchOperator, extrae.LaunchOperator)
		f.names.use(w.launchRange, extrae.LaunchRange)
		if w.eventType == extrae.CommunicationKernel {
			f.names.use(w.operation, extrae.CollectiveName)
			f.noteCollective(row, w.operation, w.end)
		}
		out.Add(*w)
	}
	f.works = out.List()
}
