package engine

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/trace"
)

// PrepareRuns has the workers of each host, if there are any, read and diagnose its runs side by side.
// They keep their results in the cache folder. What fails here fails again, and is told, when the run is opened.
func PrepareRuns(ctx context.Context, paths []string) {
	byHost := map[string][]string{}
	for _, path := range paths {
		host, pathOnHost := remote.Split(path)
		byHost[host] = append(byHost[host], pathOnHost)
	}
	for host, paths := range byHost {
		if len(paths) < 2 { // One run is better shared by all workers.
			continue
		}
		_, _ = askPrepareRuns(ctx, host, paths)
	}
}

var askPrepareRuns = AboutHost("prepare runs", func(ctx context.Context, paths []string) ([]struct{}, error) {
	c := currentCrew()
	if c == nil {
		return nil, nil
	}
	return prepareRuns(process{}, workers.With(ctx, team{crew: c, hasUnevenJobs: true}), paths)
})

var prepareRuns = workers.Declare("runs", func(p process, ctx context.Context, paths []string) ([]struct{}, error) {
	return workers.Split(ctx, "runs", len(paths), func(ctx context.Context, s workers.Share) (none struct{}, _ error) {
		if !p.isWorker { // The study does it anyway.
			return none, nil
		}
		for _, path := range paths[s.First:s.End] {
			_ = prepareRun(ctx, localPath(path)) // The engine will meet the same error.
		}
		return none, ctx.Err()
	})
})

// prepareRun asks all that a study does of a run.
func prepareRun(ctx context.Context, path string) error {
	h := Open(ctx, path, Options{})
	defer h.Close()
	s, err := h.Wait()
	if err != nil || pile.ShelfOf(s.backend.(*localTrace).trace) == nil {
		return err
	}
	focus, err := s.Focus(ctx)
	if err != nil {
		return err
	}
	for _, span := range []trace.Span{{To: s.Info.End}, focus.Span} {
		if _, err := s.Diagnose(ctx, span); err != nil {
			return err
		}
		if _, err := s.Profile(ctx, span); err != nil {
			return err
		}
	}
	return nil
}
