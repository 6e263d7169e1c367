package semantic

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/progress"
)

// EachRow calls job for 0 to n-1 on all cores, starting them in that order. It
// stops at the first error and returns it. A panic in a job is an error.
func EachRow(ctx context.Context, n int, job func(ctx context.Context, i int) error) error {
	task := progress.Start(ctx)
	defer task.End()
	var next atomic.Int64
	workers, ctx := panics.WithContext(ctx)
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() error {
			for ctx.Err() == nil {
				i := int(next.Add(1) - 1)
				if i >= n {
					return nil
				}
				err := task.Do(ctx, n, func(ctx context.Context) error { return job(ctx, i) })
				if err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return workers.Wait()
}
