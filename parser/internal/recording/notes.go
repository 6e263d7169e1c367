package recording

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/trace"
)

// takeNotes says what the recording lacks.
func (w *writer) takeNotes() (notes []string) {
	add := func(count int, noun, format string) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf(format, english.Plural(count, noun, "")))
		}
	}
	pl := w.player
	if missing := w.ranksWhere(w.lacksFiles); len(missing) > 0 {
		notes = append(notes, "the recording lacks the files of "+numberset.Brief("rank", missing))
	}
	if cut := w.ranksWhere(w.isCutShort); len(cut) > 0 {
		notes = append(notes, fmt.Sprintf("the records of %s stop before the program's end, as in a file that was not copied whole", numberset.Brief("rank", cut)))
	}
	if w.present()[0].Size == 0 && w.names.hasMPILibrary() {
		notes = append(notes, "the program ran in MPI's library, but the recorder saw no MPI_Init and so no calls: waiting in MPI counts as computation. "+
			"If the program loads MPI only as it runs, record it with --mpicc")
	}
	add(w.leftOut, "process", "the trace has the first MPI job of the recording, and leaves out %s more")
	if w.mayBeMixed {
		notes = append(notes, "two MPI jobs of one size started at the same time, so the trace may mix their ranks; record each by itself")
	}
	add(w.unfinished(), "rank", "the job was killed or is still running: the trace shows %s as last recorded, up to its end")

	for _, t := range pl.threads {
		switch {
		case t == nil:
		case t.Damage != nil:
			w.stopped = append(w.stopped, t.Damage)
		case t.Time == 0 && w.ranks[t.process.task].HasEnd:
			w.stopped = append(w.stopped, fmt.Errorf("a thread of rank %d has none, as on a full disk", t.process.task))
		}
	}
	if len(w.stopped) > 0 {
		notes = append(notes, fmt.Sprintf("the records of %s end early: %v", english.Plural(len(w.stopped), "thread", ""), w.stopped[0]))
	}

	sends, receives := pl.matcher.Unmatched()
	if w.summedSince >= 0 {
		notes = append(notes, fmt.Sprintf("from %s on, ranks kept only totals by call path; the order of calls there is made up, and there are no messages",
			duration.Format(w.summedSince, trace.Nanoseconds)))
	} else {
		add(sends, "message", "the trace leaves out %s that no rank is seen to receive")
		add(receives, "message", "the trace leaves out %s that no rank is seen to send")
		add(pl.unknownPeers, "message", "the trace leaves out %s whose other end is not in the job")
	}
	add(pl.withoutStatus, "call", "this MPI does not tell what MPI_Isendrecv has received from any source or with any tag, so the trace lacks the message of %s")
	add(pl.ambiguous, "message", "the trace leaves out %s whose send is in doubt, since an earlier receive that could take it was freed, never completed or has no status")

	for _, module := range slices.Sorted(maps.Keys(w.names.changed)) {
		notes = append(notes, fmt.Sprintf("%s has changed since the run, or is not here, so its functions have no names", module))
	}
	if program := w.present()[0].Program; w.names.levels > 0 && !w.names.hasLines && len(w.names.changed) == 0 {
		notes = append(notes, fmt.Sprintf("%s has no source lines; build it with -g to get them", path.Base(program)))
	}
	return notes
}

func (w *writer) ranksWhere(holds func(task int) bool) (tasks []int) {
	for task := range w.ranks {
		if holds(task) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func (w *writer) lacksFiles(task int) bool {
	return w.ranks[task] == nil || len(w.ranks[task].Streams) == 0
}

// isCutShort reports whether a process has exited in good order, and yet the records of none of
// its threads have an end. Any thread may be the one that exits, and the others then get none.
func (w *writer) isCutShort(task int) bool {
	if w.lacksFiles(task) || !w.ranks[task].HasEnd {
		return false
	}
	first := w.rows[w.objects.FirstThread[task]]
	if first == nil || first.thread.Damage != nil || first.wasStopped {
		return false // Another note tells.
	}
	rows := w.rows[w.objects.FirstThread[task]:w.objects.FirstThread[task+1]]
	return !slices.ContainsFunc(rows, func(r *row) bool { return r != nil && r.hasEnded })
}
