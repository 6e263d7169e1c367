package workers

import (
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/semantic"
)

// A run is a computation under way. It has a team in the process that asked, and none in a worker.
type run struct {
	team   Team
	job    Job
	rounds map[string]int
	result []byte // of a worker's share
	// hasFailed says that a loop has. What the computation tries after that may differ between processes.
	hasFailed bool
}

func newRun(team Team, job Job) *run { return &run{team: team, job: job, rounds: map[string]int{}} }

type runKey struct{}

func withRun(ctx context.Context, r *run) context.Context { return context.WithValue(ctx, runKey{}, r) }

// Split calls work for some shares that make up n items, and returns the results in
// their order. Without workers there is one share. A computation calls it from one goroutine.
func Split[R any](ctx context.Context, name string, n int, work func(context.Context, Share) (R, error)) ([]R, error) {
	r, _ := ctx.Value(runKey{}).(*run)
	l := loop[R]{n: n, work: work}
	ctx = withRun(ctx, nil) // A loop within a share is not split again.
	if r == nil || r.hasFailed {
		return l.alone(ctx)
	}
	id := LoopID{Name: name, Round: r.rounds[name]}
	r.rounds[name]++
	results, err := l.within(ctx, r, id)
	r.hasFailed = err != nil
	return results, err
}

// Map is like [Split] for a loop that has a result for each item. It uses all cores.
func Map[R any](ctx context.Context, name string, n int, work func(ctx context.Context, i int) (R, error)) ([]R, error) {
	shares, err := Split(ctx, name, n, func(ctx context.Context, s Share) ([]R, error) {
		results := make([]R, s.Len())
		err := s.Each(ctx, func(ctx context.Context, i int) (err error) {
			results[i-s.First], err = work(ctx, i)
			return err
		})
		return results, err
	})
	if len(shares) == 1 {
		return shares[0], err
	}
	return slices.Concat(shares...), err
}

// Each calls work for the items of a share on all cores, as [semantic.EachRow] does.
func (s Share) Each(ctx context.Context, work func(ctx context.Context, i int) error) error {
	return semantic.EachRow(ctx, s.Len(), func(ctx context.Context, i int) error { return work(ctx, s.First+i) })
}

type loop[R any] struct {
	n    int
	work func(context.Context, Share) (R, error)
}

func (l loop[R]) alone(ctx context.Context) ([]R, error) {
	result, err := l.work(ctx, Share{End: l.n})
	if err != nil {
		return nil, err
	}
	return []R{result}, nil
}

func (l loop[R]) within(ctx context.Context, r *run, id LoopID) ([]R, error) {
	if r.team != nil {
		return l.direct(ctx, r, id)
	}
	if id == r.job.Loop {
		return nil, l.doShare(ctx, r)
	}
	if earlier, isKnown := r.job.Earlier[id]; isKnown {
		return decodeAll[R](earlier)
	}
	return l.alone(ctx)
}

// direct gives each worker a share, and does those that are left undone.
func (l loop[R]) direct(ctx context.Context, r *run, id LoopID) ([]R, error) {
	var jobs []*Job
	for _, share := range Divide(l.n, r.team.Size()) {
		job := r.job
		job.Loop = id
		job.Share = share
		jobs = append(jobs, &job)
	}
	if len(jobs) == 0 {
		return l.alone(ctx)
	}
	results := r.team.Run(ctx, jobs)
	for i, job := range jobs {
		if results[i] != nil {
			continue
		}
		var err error
		results[i], err = l.encoded(ctx, job.Share)
		if err != nil {
			return nil, err
		}
	}
	// A job that was given up may still be reading the old map.
	earlier := map[LoopID][][]byte{id: results}
	maps.Copy(earlier, r.job.Earlier)
	r.job.Earlier = earlier
	return decodeAll[R](results)
}

func (l loop[R]) doShare(ctx context.Context, r *run) (err error) {
	r.result, err = l.encoded(ctx, r.job.Share)
	if err != nil {
		return err
	}
	return errDone
}

// encoded returns the result of a share. It is never nil without an error.
func (l loop[R]) encoded(ctx context.Context, s Share) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result, err := l.work(ctx, s)
	if err != nil {
		return nil, err
	}
	data, err := wire.Encode(result)
	if err != nil {
		return nil, err
	}
	return append([]byte{}, data...), nil
}

func decodeAll[R any](shares [][]byte) (_ []R, err error) {
	results := make([]R, len(shares))
	for i, data := range shares {
		results[i], err = wire.Decode[R](data)
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}
