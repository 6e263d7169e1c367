package diagnosis

import (
	"cmp"
	"fmt"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// hotLine returns the line that samples show to cause most of a loss, or none.
func (q *inquiry) hotLine(l *loss) run.Line {
	type code struct {
		path   run.Path
		region run.RegionID
	}
	codeOf := func(site run.Site) code { return code{q.PathOf(site), q.Sites[site].Region} }

	// Blame goes by function, so the cost of each is shared among its lines as the late threads' time is.
	times := map[code]map[run.Line]int64{}
	for thread := range l.costByThread() {
		for _, e := range q.account.entries[thread] {
			if !q.Sites[e.Site].IsSampled {
				continue
			}
			if times[codeOf(e.Site)] == nil {
				times[codeOf(e.Site)] = map[run.Line]int64{}
			}
			_, line := q.SampledCode(e.Site)
			times[codeOf(e.Site)][line] += e.time
		}
	}
	costs := map[run.Line]float64{}
	var all float64
	for _, place := range l.slow {
		all += place.cost
		lines := times[codeOf(place.Site)]
		for line, time := range lines {
			costs[line] += place.cost * float64(time) / float64(max(1, total(lines)))
		}
	}
	return mainLine(costs, all)
}

// mainLine returns the line that has most of some time, or none.
func mainLine(times map[run.Line]float64, all float64) run.Line {
	if len(times) == 0 {
		return run.Line{}
	}
	line := largest(times, func(a, b run.Line) int { return cmp.Compare(a.String(), b.String()) })
	if times[line] <= all/2 {
		return run.Line{}
	}
	return line
}

// mostAt names a line as the end of a sentence. It is empty for none.
func mostAt(line run.Line) string {
	if line.Number == 0 {
		return ""
	}
	return fmt.Sprintf(", most at %v", line)
}
