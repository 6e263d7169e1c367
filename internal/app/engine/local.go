package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/prvlens/prvlens/assets"
	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine/internal/shared"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/room"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// A localTrace is the backend of a snapshot whose records are in this process.
// Every question is answered by a function of it in the end.
type localTrace struct {
	// These four are those of the snapshot.
	number   int64
	info     *trace.Info
	complete bool
	reach    int64

	open      context.Context // ends when the trace is closed
	trace     *trace.Trace
	id        traceID // zero unless the trace is large enough for workers
	isForJobs bool
	board     *progress.Board
	summaries *summaries
	analysis  shared.Value[*diagnosis.Analysis]
	annotated sync.Map // the trace with derived events, as a shared value, by [diagnosis.Annotations]
	rankings  sync.Map // see ranking

}

func (l *localTrace) answer(ctx context.Context, r request) error {
	ctx = progress.Doing(progress.With(ctx, l.board), r.title)
	defer progress.Start(ctx).End()
	ctx, release := room.Guard(ctx)
	defer release()
	if l.id != (traceID{}) {
		ctx = withWorkers(ctx, l.id)
	}
	err := r.compute(ctx, l)
	if shortage, isShort := errors.AsType[room.MemoryError](context.Cause(ctx)); isShort && err != nil {
		return shortage
	}
	return err
}

func (l *localTrace) host() string { return "" }

func (l *localTrace) close() error {
	pile.ShelfOf(l.trace).RemoveHandedOver()
	return l.trace.Close()
}

// openLocal reads a trace, and reports on it and then on its questions until it is closed.
func (h *Handle) openLocal(ctx context.Context, path string) error {
	h.release = outfile.Protect(inputFiles(path)...)
	var mu sync.Mutex
	var status Status
	update := func(change func(*Status)) {
		mu.Lock()
		defer mu.Unlock()
		change(&status)
		h.report(status)
		status.Notice = ""
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	watchCtx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	if c := currentCrew(); c != nil {
		watching.Go(func() { c.Watch(watchCtx, func(workers []Worker) { update(func(s *Status) { s.Workers = workers }) }) })
	}

	watching.Go(func() {
		h.board.Watch(watchCtx, func(work progress.Work) { update(func(s *Status) { s.Work = work }) })
	})

	notice := indexOnWorkers(progress.With(ctx, h.board), path)
	opts := parser.Options{Notice: func(text string) { notice = text }}
	opts.Progress = func(done, total int64) { update(func(s *Status) { s.Done, s.Total = done, total }) }
	if h.opts.Partial {
		opts.Partial = func(tr *trace.Trace) { update(func(s *Status) { s.Snapshot = h.localSnapshot(ctx, tr, false) }) }
	}
	tr, err := parse(ctx, path, opts)
	if err != nil {
		return err
	}
	update(func(s *Status) {
		s.Snapshot = h.localSnapshot(ctx, tr, true)
		s.Notice = notice
	})
	<-ctx.Done()
	return nil
}

func parse(ctx context.Context, path string, opts parser.Options) (*trace.Trace, error) {
	if path == DemoPath {
		return parser.OpenFS(ctx, assets.Files, "demo/stencil.prv.zst", opts)
	}
	return parser.Open(ctx, path, opts)
}

func (h *Handle) localSnapshot(ctx context.Context, tr *trace.Trace, complete bool) *Snapshot {
	l := &localTrace{
		number:    lastNumber.Add(1),
		info:      diagnosis.Describe(&tr.Info),
		complete:  complete,
		reach:     tr.End,
		open:      ctx,
		trace:     tr,
		isForJobs: h.opts.isForJobs,
		board:     h.board,
		summaries: &h.summaries,
	}
	if !complete {
		l.reach = tr.Reach()
	}
	if shelf := pile.ShelfOf(tr); shelf != nil && isSameEverywhere(tr.Path) {
		l.id = traceID{Path: tr.Path, Identity: shelf.Identity()}
	}
	return &Snapshot{Number: l.number, Info: l.info, Complete: complete, Reach: l.reach, recorded: tr.EventTypes, backend: l, running: &h.running}
}
