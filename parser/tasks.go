package parser

import (
	"context"
	"fmt"
	"time"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// indexShare is [parserhook.IndexShare].
func indexShare(ctx context.Context, name string, task parserhook.Task) error {
	if task.Number < 0 || task.Number >= task.Count {
		return fmt.Errorf("there is no task %d of %d", task.Number, task.Count)
	}
	path, format, err := find(disk{}, name)
	if err != nil {
		return err
	}
	opts := Options{Progress: task.Progress}
	if task.Number == 0 {
		opts.Notice = task.Notice
	}
	l := &loader{fsys: disk{}, path: path, format: format, opts: opts}
	return l.explain(ctx, l.indexShare(ctx, task.Number, task.Count))
}

func (l *loader) indexShare(ctx context.Context, task, tasks int) (err error) {
	defer panics.Catch(&err)
	if err := l.open(ctx); err != nil {
		return err
	}
	defer l.close()
	if !l.needsIndex() {
		return nil
	}
	ix, err := newIndex(l)
	if err != nil {
		return err
	}
	folder := cache.Folders()[0] // The other is a node's own.
	if err := ix.checkShareable(folder); err != nil {
		return fmt.Errorf("%s: tasks cannot share its index: %w", l.path, err)
	}
	proposed, whyNot := ix.planFor(tasks)
	if whyNot != nil {
		return ix.leaveToFirstTask(ctx, folder, task, whyNot)
	}
	e, err := ix.agree(ctx, folder, proposed)
	if err != nil {
		return err
	}
	if !e.isPlan() {
		return e.records.Close() // The whole index is there already.
	}
	return ix.newGathering(folder, e).share(ctx, task, tasks)
}

// checkShareable fails if the index would not be kept, so that each task would read everything.
func (ix index) checkShareable(folder cache.Folder) error {
	limit, err := folder.Limit()
	switch {
	case err != nil:
		return err
	case !ix.rereadable():
		return errPipe
	case !ix.canStay(limit):
		return errOverLimit
	}
	return nil
}

// leaveToFirstTask has task 0 build a whole index, while the others wait.
func (ix index) leaveToFirstTask(ctx context.Context, folder cache.Folder, task int, whyNot error) error {
	if task > 0 {
		return await(ctx, time.Now(), folder, ix.key, func() bool { return ix.isKept(ctx, folder) })
	}
	if release, isOurs := folder.Claim(ix.key); isOurs {
		defer release()
	}
	if ix.isKept(ctx, folder) {
		return nil
	}
	ix.notify(fmt.Sprintf("%s cannot be split, so one task reads it: it %v", ix.path, whyNot))
	r, err := ix.buildInAny(ctx, []cache.Folder{folder})
	if err != nil {
		return err
	}
	return r.records.Close()
}

func (ix index) isKept(ctx context.Context, folder cache.Folder) bool {
	e, ok := ix.openEntry(ctx, folder, ix.key)
	if ok {
		_ = e.records.Close() // It was only read.
	}
	return ok
}

// share makes a task's parts, and waits for those of the others.
func (g *gathering) share(ctx context.Context, task, tasks int) error {
	defer g.close()
	// Rounding up leaves the first task a share, where there are fewer shares than tasks.
	firstOf := func(task int) int { return (task*g.Shares + tasks - 1) / tasks }
	for round := range g.Rounds {
		if round > 0 {
			if err := g.gather(ctx, round-1, 0, g.Shares); err != nil {
				return err
			}
		}
		start := time.Now()
		if err := g.gather(ctx, round, firstOf(task), firstOf(task+1)); err != nil {
			return err
		}
		for share := range g.Shares {
			key := g.keyOf(round*g.Shares + share)
			if err := await(ctx, start, g.folder, key, func() bool { return g.folder.Has(key) }); err != nil {
				return err
			}
		}
	}
	if g.parts[0].isNew {
		g.settle()
	}
	return nil
}

// await waits until an entry is kept, or nobody is making it. Tasks do not start
// at quite the same time, so it gives them as long to claim it as a claim would last.
func await(ctx context.Context, start time.Time, folder cache.Folder, key cache.Key, isKept func() bool) error {
	return poll(ctx, func() (bool, error) {
		if folder.IsClaimed(key) {
			return false, nil
		}
		return isKept() || time.Since(start) > cache.ClaimLapse, nil
	})
}
