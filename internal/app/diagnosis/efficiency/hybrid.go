package efficiency

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// addHybrid splits the parallel efficiency into that of MPI and that of OpenMP.
// It does not if workers compute so much while their master is in MPI that the two would not multiply to it.
func (e *Result) addHybrid(ctx context.Context, r *run.Run, s trace.Span, usages []Usage, ideal *float64) error {
	uses := make([]teamUse, len(r.Teams))
	err := semantic.EachRow(ctx, len(uses), func(_ context.Context, i int) error {
		uses[i] = useOf(r, &r.Teams[i], s)
		return nil
	})
	if err != nil {
		return err
	}
	useOfMaster := map[int]teamUse{}
	for i, use := range uses {
		useOfMaster[r.Teams[i].Master] = use
	}
	var outsideMPI []float64 // by master
	var busy []float64       // by master: its team's useful time, as if the serial part were shared
	var all teamUse
	for i, thread := range r.Judged {
		if r.InRank(thread) == 0 {
			outsideMPI = append(outsideMPI, float64(usages[i].outsideMPI))
			use := useOfMaster[thread]
			busy = append(busy, float64(usages[i].useful)+use.excess)
			all.useful += use.useful
			all.available += use.available
		}
	}
	mpi := factors(outsideMPI, ideal, s)
	if !r.HasMPI() {
		outsideMPI = []float64{float64(s.Duration())}
		mpi.Parallel = new(1.0)
	}
	offload := 1.0
	if e.Offload != nil {
		offload = *e.Offload
	}
	if mpi.Parallel == nil || e.Parallel == nil || *e.Parallel == 0 || *e.Parallel > *mpi.Parallel*offload {
		return nil
	}
	if r.HasMPI() {
		e.MPI = &mpi
	}
	parallel := *e.Parallel / *mpi.Parallel / offload
	region := min(1, max(parallel, mean(busy)/mean(outsideMPI)/offload))
	e.OpenMP = &OpenMP{Parallel: &parallel, Region: &region, Serial: new(parallel / region), InRegions: share(all.useful, all.available)}
	return nil
}

// addOffload splits the host's parallel efficiency into that of MPI, to which all time outside it is work, and that of the calls to a GPU.
func (e *Result) addOffload(r *run.Run, s trace.Span, usages []Usage, ideal *float64) {
	var outsideMPI, inDeviceCalls []float64 // by master
	for i, thread := range r.Judged {
		if i == 0 || r.Threads[thread].Task != r.Threads[r.Judged[i-1]].Task {
			outsideMPI = append(outsideMPI, float64(usages[i].outsideMPI))
			inDeviceCalls = append(inDeviceCalls, float64(usages[i].inDeviceCalls))
		}
	}
	e.Offload = share(mean(outsideMPI)-mean(inDeviceCalls), mean(outsideMPI))
	if r.HasMPI() {
		e.MPI = new(factors(outsideMPI, ideal, s))
	}
}

// A teamUse is what a team does inside its regions.
type teamUse struct {
	useful, available float64 // over all its threads
	excess            float64 // of its mean useful time over its master's
}

func useOf(r *run.Run, team *run.Team, s trace.Span) teamUse {
	var use teamUse

	threads := append([]int{team.Master}, team.Workers...)
	times := make([]float64, len(threads))
	for _, region := range team.Regions.Between(max(0, team.Regions.Search(s.From)-1), team.Regions.Search(s.To)) {
		part := region.Clip(s)
		if part.Duration() == 0 {
			continue
		}
		use.available += float64(part.Duration()) * float64(len(threads))
		for i, thread := range threads {
			times[i] += float64(r.Threads[thread].Time(part, run.Activity.IsUseful))
		}
	}
	use.useful = mean(times) * float64(len(times))
	use.excess = mean(times) - times[0]
	return use
}
