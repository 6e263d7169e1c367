package diagnosis

import (
	"cmp"
	"context"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/trace"
)

// A Scatter has bursts of computation with their counters, for a plot of instructions against IPC.
type Scatter struct {
	// Regions has those of the bursts, the one with the most time first.
	Regions []Code
	Bursts  []Burst
	// Total is the number of bursts with counters, of which Bursts may be a sample.
	Total int
}

// A Burst is one stretch of computation.
type Burst struct {
	trace.Span            // as the timelines show it
	Thread, Region    int // Region is a position in the scatter's list.
	Instructions, IPC float64
}

const maxBursts = 5000

// Scatter returns a sample of the bursts of a span in which the chance of each is as
// its length, so that brief ones do not hide those that take the time. It is empty without counters.
func (a *Analysis) Scatter(ctx context.Context, s trace.Span) (*Scatter, error) {
	if a.Counters() == nil || len(a.Judged) == 0 {
		return new(Scatter), nil
	}
	samples, err := sampleBursts(a, ctx, s)
	if err != nil {
		return nil, err
	}
	scatter := new(Scatter)
	for _, sample := range samples {
		scatter.Bursts = append(scatter.Bursts, sample.Bursts...)
		scatter.Total += sample.Total
	}
	a.listRegions(scatter)
	return scatter, nil
}

// sampleBursts returns a sample for each judged thread.
var sampleBursts = workers.Declare("bursts", func(a *Analysis, ctx context.Context, s trace.Span) ([]Scatter, error) {
	counters := a.Counters()
	stride := max(1, int64(float64(s.Duration())*float64(len(a.Judged))/maxBursts))
	return workers.Map(ctx, "threads", len(a.Judged), func(ctx context.Context, i int) (sample Scatter, _ error) {
		thread := a.Judged[i]
		// Threads start at different points of the stride, so that they do not all sample the same phase.
		untilSample := stride * int64(i) / int64(len(a.Judged))
		err := counters.Spread(ctx, thread, s, func(step *run.Step, part trace.Span, counts run.Counts) {
			sample.Total++
			untilSample -= part.Duration()
			if untilSample >= 0 {
				return
			}
			untilSample = stride + untilSample%stride
			sample.Bursts = append(sample.Bursts, Burst{
				Span: a.Threads[thread].Clock.RecordedSpan(part), Thread: thread, Region: int(a.Sites[step.Site].Region),
				Instructions: counts.Instructions, IPC: counts.Instructions / counts.Cycles,
			})
		})
		return sample, err
	})
})

// listRegions replaces the region id of each burst with a position in the scatter's list.
func (a *Analysis) listRegions(scatter *Scatter) {
	times := map[int]int64{}
	for _, b := range scatter.Bursts {
		times[b.Region] += b.Duration()
	}
	positions := map[int]int{}
	for position, id := range descending(times, func(r, s int) int { return cmp.Compare(a.regionNumbers[r], a.regionNumbers[s]) }) {
		positions[id] = position
		scatter.Regions = append(scatter.Regions, a.codeOf(run.RegionID(id)))
	}
	for i := range scatter.Bursts {
		scatter.Bursts[i].Region = positions[scatter.Bursts[i].Region]
	}
}
