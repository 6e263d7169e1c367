package waits

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// A Delay is the share of a wait that goes to one place of its cause, which spent
// more time there than the waiting thread did.
type Delay struct {
	Thread int // that waits
	Wait   *Wait
	// Place stands for all with the same path and region. Its site is None for
	// the share of the wait that no delay explains.
	Place run.Place
	// Short is its part of the wait itself, and Long of the waits that followed from that.
	Short, Long float64
}

const (
	// lookBack is the most steps of a thread that one wait is blamed on. Without a
	// bound, threads that seldom meet would take quadratic time.
	lookBack = 2000
	// maxMeetings is how many of a thread's last meetings are searched for another thread.
	maxMeetings = 32
)

// codesOf maps each site to the first that has its path and region. Two threads
// that run the same code from different lines then compare as equal.
func codesOf(tree *run.Tree) []run.Site {
	type code struct {
		path   run.Path
		region run.RegionID
	}
	first := map[code]run.Site{}
	codes := make([]run.Site, len(tree.Sites))
	for site, node := range tree.Sites {
		c := code{path: node.Path, region: node.Region}
		if tree.Regions[node.Region].Kind == run.TaskRegion {
			c.path = 0 // A task is the same code wherever a thread picks it up.
		}
		if _, known := first[c]; !known {
			first[c] = run.Site(site)
		}
		codes[site] = first[c]
	}
	return codes
}

// An episode is a wait, with the time at which its two threads last were in step.
type episode struct {
	end, since    int64
	thread, index int32
}

// A blamer passes the cost of each wait back to its causes.
type blamer struct {
	*Analysis
	span   trace.Span
	report func(Delay)
	// passedOn has, for each wait in the span, the later waiting that it has caused.
	passedOn  [][]float64
	firstWait []int // by thread: the position of the first of those
	excess    *run.Tally[float64]
	elsewhere *run.Tally[otherCode] // by path
}

// otherCode is the computation that two threads do in one function, each in regions that the other is not in.
type otherCode struct{ ofCause, ofWaiter float64 }

// Delays reports the causes of the waiting in a span, as far back as they lie.
// Their costs add up to at most that waiting. The delays of one wait come together.
func (a *Analysis) Delays(ctx context.Context, s trace.Span, report func(Delay)) error {
	b := &blamer{
		Analysis: a, span: s, report: report,
		excess: run.NewTally[float64](a.Places()), elsewhere: run.NewTally[otherCode](len(a.Paths)),
		passedOn: make([][]float64, len(a.Threads)), firstWait: make([]int, len(a.Threads)),
	}
	for thread := range a.Threads {
		first, end := a.During(thread, s)
		b.firstWait[thread] = first
		b.passedOn[thread] = make([]float64, end-first)
	}
	episodes, err := a.episodes(ctx, s)
	if err != nil {
		return err
	}
	for i, e := range slices.Backward(episodes) {
		if i%256 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		b.blame(e)
	}
	for thread := range a.Threads {
		waits := a.Within(thread, s)
		for i := range waits {
			if w := &waits[i]; !w.hasDelays() {
				report(Delay{Thread: thread, Wait: w, Place: unexplained, Short: float64(w.Clip(s).Duration()), Long: b.passedOn[thread][i]})
			}
		}
	}
	return nil
}

var unexplained = run.Place{Site: run.None}

func (w *Wait) hasDelays() bool { return w.Cause != Nobody && !w.Pattern.IsOwnCause() }

// blame divides a wait among the places at which its cause spent longer than
// the waiting thread, and the cause's own waits.
func (b *blamer) blame(e episode) {
	w := &b.Waits[e.thread][e.index]
	cause := &b.Threads[w.Cause]
	waiter := &b.Threads[e.thread]
	lead := trace.Span{From: max(e.since, horizon(cause, w.To), horizon(waiter, w.From)), To: w.To}
	if w.From < b.span.From {
		lead.From = max(lead.From, b.span.From)
	}
	lead.To = min(lead.To, b.span.To)
	before := trace.Span{From: lead.From, To: max(lead.From, w.From)}
	// The cause's own waits make it late only as far as they exceed those of the waiter.
	causeWaited := b.waited(int(w.Cause), lead)
	inherited := max(0, causeWaited-b.waited(int(e.thread), before))
	total := inherited + b.compare(cause, lead, waiter, before)

	length := float64(w.Clip(b.span).Duration())
	passedOn := b.passedOn[e.thread][int(e.index)-b.firstWait[e.thread]]
	delay := Delay{Thread: int(e.thread), Wait: w, Place: unexplained}
	if total == 0 {
		delay.Short = length
		delay.Long = passedOn
		b.report(delay)
		return
	}
	short := length / total
	long := passedOn / total
	if w.Pattern.IsPairwise() && short > 1 {
		short = 1
		delay.Short = length - total
		b.report(delay)
	}
	for i, time := range b.excess.Values {
		if time > 0 {
			delay.Place = run.PlaceOf(b.excess.Keys[i])
			delay.Short = short * time
			delay.Long = long * time
			b.report(delay)
		}
	}
	if inherited > 0 {
		b.passOn(int(w.Cause), lead, (short+long)*inherited/causeWaited)
	}
}

// waited returns how long a thread waits during a span.
func (b *blamer) waited(thread int, s trace.Span) float64 {
	var time int64
	for _, w := range b.Within(thread, s) {
		time += w.Clip(s).Duration()
	}
	return float64(time)
}

// passOn charges a thread's waits during a lead with some cost for each unit of their time.
func (b *blamer) passOn(thread int, lead trace.Span, rate float64) {
	first, end := b.During(thread, lead.Clip(b.span))
	for i := first; i < end; i++ {
		if inSpan := i - b.firstWait[thread]; inSpan < len(b.passedOn[thread]) {
			b.passedOn[thread][inSpan] += rate * float64(b.Waits[thread][i].Clip(lead).Duration())
		}
	}
}

// compare finds by how much the cause spent longer at each place than the waiter, and returns the sum.
func (b *blamer) compare(cause *run.Thread, lead trace.Span, waiter *run.Thread, before trace.Span) float64 {
	keyOf := func(step *run.Step) int { return run.Place{Site: b.codes[step.Site], Share: step.Share()}.Key() }
	b.excess.Reset()
	for step, part := range cause.During(lead) {
		if step.Wait == run.NoWait && step.Activity != run.Absent {
			*b.excess.At(keyOf(step)) += float64(part.Duration())
		}
	}
	b.elsewhere.Reset()
	for step, part := range waiter.During(before) {
		switch time := b.excess.Find(keyOf(step)); {
		case step.Wait != run.NoWait:
		case time != nil:
			*time -= float64(part.Duration())
		case b.isBetweenCalls(step.Site, step.Share()):
			b.elsewhere.At(int(b.PathOf(step.Site))).ofWaiter += float64(part.Duration())
		}
	}
	if len(b.elsewhere.Keys) > 0 {
		b.offsetOtherCode()
	}
	var sum float64
	for _, time := range b.excess.Values {
		sum += max(0, time)
	}
	return sum
}

func (b *blamer) isBetweenCalls(site run.Site, share run.Share) bool {
	return share == run.Useful && b.Regions[b.Sites[site].Region].Kind == run.BetweenCalls
}

// offsetOtherCode takes off the cause's excess what the waiter computed in the same
// function. A sender and its receiver make different calls, so their regions never match.
func (b *blamer) offsetOtherCode() {
	otherCodeAt := func(i int) *otherCode {
		place := run.PlaceOf(b.excess.Keys[i])
		if b.excess.Values[i] <= 0 || !b.isBetweenCalls(place.Site, place.Share) {
			return nil
		}
		return b.elsewhere.Find(int(b.PathOf(place.Site)))
	}
	for i, time := range b.excess.Values {
		if other := otherCodeAt(i); other != nil {
			other.ofCause += time
		}
	}
	for i := range b.excess.Values {
		if other := otherCodeAt(i); other != nil {
			b.excess.Values[i] *= max(0, 1-other.ofWaiter/other.ofCause)
		}
	}
}

func horizon(t *run.Thread, time int64) int64 {
	if i := t.StepAt(time) - lookBack; i > 0 {
		return t.Steps[i].Time
	}
	return 0
}

// episodes lists the waits in a span that delays may explain, by their end.
func (a *Analysis) episodes(ctx context.Context, s trace.Span) ([]episode, error) {
	var episodes []episode
	for thread := range a.Threads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		first, end := a.During(thread, s)
		for i := first; i < end; i++ {
			if w := &a.Waits[thread][i]; w.hasDelays() {
				episodes = append(episodes, episode{end: w.To, since: a.lastMeeting(thread, w), thread: int32(thread), index: int32(i)})
			}
		}
	}
	slices.SortFunc(episodes, func(a, b episode) int { return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.thread, b.thread)) })

	// Two threads are also in step when one has just waited for the other.
	type pair struct{ low, high int32 }
	lastWait := map[pair]int64{}
	for i := range episodes {
		e := &episodes[i]
		w := &a.Waits[e.thread][e.index]
		both := pair{low: min(e.thread, w.Cause), high: max(e.thread, w.Cause)}
		e.since = max(e.since, min(lastWait[both], w.From))
		lastWait[both] = w.To
	}
	return episodes, nil
}

// lastMeeting returns when a thread and the cause of its wait last were in one collective, or 0.
func (a *Analysis) lastMeeting(thread int, w *Wait) int64 {
	meetings := a.meetings[thread]
	end := sort.Search(len(meetings), func(i int) bool { return a.meetingTime(meetings[i]) > w.From })
	for i := end - 1; i >= max(0, end-maxMeetings); i-- {
		if a.Includes(&a.Collectives[meetings[i]], int(w.Cause)) {
			return a.meetingTime(meetings[i])
		}
	}
	return 0
}
