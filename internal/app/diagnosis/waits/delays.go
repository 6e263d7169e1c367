package waits

import (
	"cmp"
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// A Delay is the share of a wait that goes to one path of its cause, which spent
// more time there than the waiting thread did.
type Delay struct {
	Wait *Wait
	Path run.Path
	// Short is its part of the wait itself, and Long of the waits that followed from that.
	Short, Long float64
}

// lookBack is the most steps of a thread that one wait is blamed on. Without a
// bound, threads that seldom meet would take quadratic time.
const lookBack = 2000

// An episode is a wait, with the time at which its two threads last were in step.
type episode struct {
	end, since    int64
	thread, index int32
}

// Delays reports the causes of the waiting in a span, as far back as they lie.
// Their costs add up to at most that waiting.
func (a *Analysis) Delays(ctx context.Context, s run.Span, report func(Delay)) error {
	passedOn := make([][]float64, len(a.Threads)) // the later waiting that each wait has caused
	for thread := range passedOn {
		passedOn[thread] = make([]float64, len(a.Waits[thread]))
	}
	excess := tally{times: make([]float64, len(a.Paths))}
	for i, e := range slices.Backward(a.episodes(s)) {
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		w := &a.Waits[e.thread][e.index]
		cause, waiter := &a.Threads[w.Cause], &a.Threads[e.thread]
		lead := run.Span{From: max(e.since, horizon(cause, w.To), horizon(waiter, w.From)), To: w.To}
		excess.reset()
		excess.add(a.Run, cause, lead, 1)
		excess.add(a.Run, waiter, run.Span{From: lead.From, To: w.From}, -1)

		total := excess.positive()
		first, end := a.During(int(w.Cause), lead)
		for _, own := range a.Waits[w.Cause][first:end] {
			total += float64(own.Clip(lead).Length())
		}
		if total == 0 {
			continue
		}
		short, long := float64(w.Clip(s).Length())/total, passedOn[e.thread][e.index]/total
		if w.Pattern <= run.LateReceiver {
			short = min(short, 1)
		}
		for _, path := range excess.paths {
			if time := excess.times[path]; time > 0 {
				report(Delay{w, path, short * time, long * time})
			}
		}
		for v := first; v < end; v++ {
			passedOn[w.Cause][v] += (short + long) * float64(a.Waits[w.Cause][v].Clip(lead).Length())
		}
	}
	return nil
}

func horizon(t *run.Thread, time int64) int64 {
	if i := t.StepAt(time) - lookBack; i > 0 {
		return t.Steps[i].Time
	}
	return 0
}

// episodes lists the waits in a span that have a cause, by their end.
func (a *Analysis) episodes(s run.Span) (episodes []episode) {
	for thread := range a.Threads {
		first, end := a.During(thread, s)
		for i := first; i < end; i++ {
			if w := &a.Waits[thread][i]; w.Cause != Nobody {
				episodes = append(episodes, episode{end: w.To, thread: int32(thread), index: int32(i)})
			}
		}
	}
	slices.SortFunc(episodes, func(a, b episode) int { return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.thread, b.thread)) })

	groups := map[int][]int{} // by task, ascending
	for i, g := range a.Groups {
		for _, task := range g.Tasks {
			if len(g.Meetings) > 0 {
				groups[task] = append(groups[task], i)
			}
		}
	}
	met := map[[2]int32]int64{}
	for i := range episodes {
		e := &episodes[i]
		w := &a.Waits[e.thread][e.index]
		pair := [2]int32{min(e.thread, w.Cause), max(e.thread, w.Cause)}
		e.since, met[pair] = min(met[pair], w.From), w.To
		theirs := groups[a.Rank(int(w.Cause))]
		for _, g := range groups[a.Rank(int(e.thread))] {
			meetings := a.Groups[g].Meetings
			if _, shared := slices.BinarySearch(theirs, g); shared {
				if n, _ := slices.BinarySearch(meetings, w.From+1); n > 0 {
					e.since = max(e.since, meetings[n-1])
				}
			}
		}
	}
	return episodes
}

// A tally sums times by path, and costs only by the paths that it has seen.
type tally struct {
	times []float64
	paths []run.Path
}

func (t *tally) reset() {
	for _, path := range t.paths {
		t.times[path] = 0
	}
	t.paths = t.paths[:0]
}

// add adds a thread's time without its waiting. It takes away only from paths that have some.
func (t *tally) add(r *run.Run, thread *run.Thread, s run.Span, sign float64) {
	for step, part := range thread.During(s) {
		if step.Wait != run.NoWait || step.Activity == run.Absent || part.Length() == 0 {
			continue
		}
		path := r.PathOf(step.Site)
		if t.times[path] == 0 {
			if sign < 0 {
				continue
			}
			t.paths = append(t.paths, path)
		}
		t.times[path] += sign * float64(part.Length())
	}
}

func (t *tally) positive() (sum float64) {
	for _, path := range t.paths {
		sum += max(0, t.times[path])
	}
	return sum
}
