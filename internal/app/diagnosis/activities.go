package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// An activityWording has the title of a finding, what threads spend their time on, and what others then wait for.
type activityWording struct{ title, doing, brief string }

// collectiveWords stand in for those of MPI in a run that communicates through another library.
var collectiveWords = activityWording{
	title: "Time in collectives", doing: "in collectives with no sign of waiting", brief: "for ranks that collectives hold up",
}

// activityWords has those of each activity that is a loss.
var activityWords = map[run.Share]activityWording{
	run.Setup:       {title: "Starting and ending MPI", doing: "starting and ending MPI", brief: "for MPI to start or end"},
	run.Transfer:    {title: "Time in MPI itself", doing: "in MPI with no sign of waiting", brief: "for ranks that MPI itself holds up"},
	run.InputOutput: {title: "File I/O", doing: "on file I/O", brief: "for file I/O"},
	run.Tracing:     {title: "The tracer", doing: "on the tracer's own work", brief: "for the tracer's flushes, which an untraced run does not have"},
	run.Runtime:     {title: "Runtime overhead", doing: "on the threading runtime's overhead", brief: "for threads that the runtime holds up"},
}

// wordActivity words a loss that is time in some activity, and the waiting that follows from it.
func (q *inquiry) wordActivity(f *Finding, l *loss) {
	byThread := map[int]int64{}
	bySite := map[run.Site]int64{}
	var worst worstInstances
	for _, thread := range q.Judged {
		for _, e := range q.account.entries[thread] {
			if e.Share == l.share && e.time > 0 {
				byThread[thread] += e.time
				bySite[e.Site] += e.time
				worst.consider(thread, e.longest)
			}
		}
	}
	if len(byThread) == 0 || l.own == 0 {
		return // The activity lies before the span, or tracing was off, which is no fault to mend.
	}
	words := activityWords[l.share]
	if l.share == run.Transfer && !q.HasMPI() {
		words = collectiveWords
	}
	threads, _ := mainThreads(byThread)
	site, where := q.mainPlace(bySite)
	f.Pattern = l.share.Key()
	f.Title = words.title
	f.explains = l.share
	q.locate(f, site, threads, worst)
	q.accuse(f, l.costByThread())
	if l.share == run.Tracing {
		where = ""
		f.Why = "The program is not at fault: give the tracer a larger buffer, or trace less."
	}
	f.Text = fmt.Sprintf("%s %s %s %s%s", q.Who(threads...), q.verb(threads, "spend"), q.amount(l.own, threads), words.doing, where)
	if l.share == run.Runtime {
		f.Why = cmp.Or(q.smallTasks(), q.slowForks(bySite))
	}
	if l.share == run.Transfer && len(worst) > 0 {
		f.Why = q.stalledTransfer(worst[0])
	}
	if l.waiting > float64(l.own)/10 {
		f.Why = strings.TrimSpace(fmt.Sprintf("That holds other threads up for %s. %s", q.duration(int64(l.waiting)), f.Why))
	}
	if l.waiting > float64(l.own)/2 {
		f.brief = words.brief
		f.explains = run.Waiting
	}
}

// stalledTransfer says so if a stay in MPI lasts until the other end of its message has stopped computing.
// By the usual definitions that is no wait, since both ranks have started the message in time.
func (q *inquiry) stalledTransfer(stay Instance) string {
	t := &q.Threads[stay.Thread]
	half := stay.Duration() / 2
	secondHalf := trace.Span{From: stay.From + half, To: stay.To}
	for need := range t.NeedsOf(t.CallAfter(stay.From)) {
		if !need.IsMessage && need.Pattern != run.LateReceiver {
			continue
		}
		other := &q.Threads[need.From]
		if other.Time(stay.Span, run.Activity.IsUseful) > half && other.Time(secondHalf, run.Activity.IsMPI) > 0 {
			return fmt.Sprintf("For most of the longest call, %s computes at the other end. "+
				"Many MPIs move a large message only while both ranks are in a call.", q.Who(int(need.From)))
		}
	}
	return ""
}

// smallTasks says how brief the tasks are, if they are too brief to pay for their own scheduling.
func (q *inquiry) smallTasks() string {
	const brief = 100e-6 // seconds
	var tasks, time int64
	for _, entries := range q.account.entries {
		for _, e := range entries {
			if e.Share == run.Useful && q.Regions[q.Sites[e.Site].Region].Kind == run.TaskRegion {
				tasks += int64(e.visits)
				time += e.time
			}
		}
	}
	if tasks == 0 || q.seconds(time/tasks) > brief {
		return ""
	}
	return fmt.Sprintf("The %s tasks compute for only %s each, on average.", humanize.Comma(tasks), q.duration(time/tasks))
}

// slowForks says that the overhead is that of starting regions, if it is outside their functions.
func (q *inquiry) slowForks(bySite map[run.Site]int64) string {
	var outside int64
	for site, time := range bySite {
		if kind := q.Regions[q.Sites[site].Region].Kind; kind != run.ParallelRegion && kind != run.TaskRegion {
			outside += time
		}
	}
	if len(q.Teams) == 0 || outside < total(bySite)*2/3 {
		return ""
	}
	return "Most of it passes between the fork of a region and the start of its threads."
}

// mainPlace returns the site of the place with the most time, and a phrase that names it.
func (a *Analysis) mainPlace(bySite map[run.Site]int64) (run.Site, string) {
	byName := map[string]int64{}
	sites := map[string]run.Site{}
	for _, site := range slices.Sorted(maps.Keys(bySite)) {
		name := a.atSite("in", site)
		byName[name] += bySite[site]
		if known, found := sites[name]; !found || bySite[site] > bySite[known] {
			sites[name] = site
		}
	}
	name := largest(byName, cmp.Compare)
	share := float64(byName[name]) / float64(total(byName))
	switch {
	case name == "":
		return sites[name], ""
	case share >= nearlyAll:
		return sites[name], ", " + name
	}
	return sites[name], fmt.Sprintf(", %s of it %s", roughly(share), name)
}
