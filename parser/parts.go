package parser

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// An index may be in parts, which the cores of a large node or the tasks of a job
// make side by side. The trace's own entry in the cache is then only a plan, which
// says how many there are. Each part is an index of one share of the input.
//
// Nobody is in charge. Whoever opens the trace takes the parts that are kept, waits
// for those that another program has claimed, and makes the rest.

// A gathering collects the parts of a plan.
type gathering struct {
	index
	folder cache.Folder
	plan
	evicted int64   // the size of the other indexes that made room for the plan
	parts   []entry // Round follows round. Those that are missing have no records.
	split   func() (splitting, error)

	read      atomic.Int64 // bytes of the input, by all parts
	reporting sync.Mutex
}

func (ix index) newGathering(folder cache.Folder, e entry) *gathering {
	parts := make([]entry, e.Plan.Shares*e.Plan.Rounds)
	return &gathering{index: ix, folder: folder, plan: e.Plan, evicted: e.evicted, parts: parts, split: sync.OnceValues(ix.split)}
}

// readParts returns the reading of all parts of a plan.
func (ix index) readParts(ctx context.Context, folder cache.Folder, e entry) (reading, error) {
	g := ix.newGathering(folder, e)
	var err error
	for round := 0; round < g.Rounds && err == nil; round++ {
		err = g.gather(ctx, round, 0, g.Shares)
	}
	var r reading
	if err == nil {
		r, err = g.join()
	}
	if isRefusal(err) {
		g.abandon()
	}
	if err != nil {
		g.close()
		return reading{}, err
	}
	if slices.ContainsFunc(g.parts, func(e entry) bool { return e.isNew }) {
		g.settle()
	}
	return r, nil
}

func (g *gathering) keyOf(part int) cache.Key {
	return cache.Key{Trace: g.key.Trace, Part: fmt.Sprint(part, " of ", len(g.parts))}
}

// gather opens a round's parts for a range of the shares, as soon as each is kept or can be made.
// All parts of the round before must be open.
func (g *gathering) gather(ctx context.Context, round, first, end int) error {
	isThere := func(part int) bool { return g.parts[part].records != nil }
	var missing []int
	for share := first; share < end; share++ {
		if part := round*g.Shares + share; !isThere(part) {
			missing = append(missing, part)
		}
	}
	return poll(ctx, func() (bool, error) {
		err := inParallel(ctx, missing, runtime.GOMAXPROCS(0), g.open)
		missing = slices.DeleteFunc(missing, isThere)
		if err == nil && len(missing) > 0 {
			err = g.makeUnclaimed(ctx, missing)
			missing = slices.DeleteFunc(missing, isThere)
		}
		return len(missing) == 0, err
	})
}

// inParallel calls work for some parts, for at most so many at once.
func inParallel(ctx context.Context, parts []int, atOnce int, work func(ctx context.Context, part int) error) error {
	workers, ctx := panics.WithContext(ctx)
	workers.SetLimit(atOnce)
	for _, part := range parts {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(ctx, part)
		})
	}
	return workers.Wait()
}

// open opens a part if it is kept and sound.
func (g *gathering) open(ctx context.Context, part int) error {
	if e, ok := g.openEntry(ctx, g.folder, g.keyOf(part)); ok {
		g.parts[part] = e
		g.read.Add(g.input.Source().Size / int64(len(g.parts)))
	}
	return ctx.Err()
}

// makeUnclaimed makes those of some parts that no other program is making.
func (g *gathering) makeUnclaimed(ctx context.Context, parts []int) error {
	s, err := g.split()
	if err != nil {
		return fmt.Errorf("%s: %w", g.path, err)
	}
	atOnce := min(s.atOnce, len(parts))
	cores := (runtime.GOMAXPROCS(0) + atOnce - 1) / atOnce
	return inParallel(ctx, parts, atOnce, func(ctx context.Context, part int) error {
		release, isOurs := g.folder.Claim(g.keyOf(part))
		if !isOurs {
			return nil
		}
		defer release()
		// Another program may have finished the part since the last look.
		if err := g.open(ctx, part); err != nil || g.parts[part].records != nil {
			return err
		}
		return g.make(ctx, s, part, g.shareOf(part, cores))
	})
}

func (g *gathering) shareOf(part, cores int) importer.Share {
	share := importer.Share{Index: part % g.Shares, Count: g.Shares, Cores: cores, Round: part / g.Shares}
	if share.Round > 0 {
		for _, e := range g.parts[(share.Round-1)*g.Shares:][:g.Shares] {
			share.Before = append(share.Before, importer.Part{Records: e.records, Notes: e.Notes})
		}
	}
	return share
}

// make reads a share into a part, and publishes that if it will serve again.
func (g *gathering) make(ctx context.Context, s splitting, part int, share importer.Share) error {
	draft, err := g.folder.Create()
	if err != nil {
		return &store.WriteError{Err: err}
	}
	e, err := g.readShare(ctx, s, share, draft)
	if err == nil {
		err = g.complete(ctx, draft, e)
	}
	if err != nil {
		discard(ctx, draft)
		return err
	}
	if !e.changed {
		e.failure = draft.Publish(g.keyOf(part))
	}
	draft.Detach()
	removeOnDamage(e.records, g.folder, g.keyOf(part))
	g.parts[part] = e
	return nil
}

func (g *gathering) readShare(ctx context.Context, s splitting, share importer.Share, file store.File) (_ entry, err error) {
	defer panics.Catch(&err) // The caller has a draft to remove.
	textSize := g.input.Source().TextSize / int64(share.Count)
	builder := store.NewBuilder(file, g.threads(), store.StageSize(g.threads(), textSize))
	defer context.AfterFunc(ctx, builder.Stop)()
	result, err := s.ReadShare(ctx, share, importer.Output{Builder: builder, Advance: g.advancer(share.Index, builder)})
	if err != nil {
		return entry{}, err
	}
	records, err := builder.Snapshot()
	return entry{records: records, findings: findings{Notes: result.Notes}, isNew: true, changed: result.Changed}, err
}

// advancer returns a share's Advance. Only the records of the first make partial traces.
func (g *gathering) advancer(share int, builder *store.Builder) func(importer.Position, *store.Writer) error {
	progress := newProgress(g.loader, builder, g.threads())
	var counted int64
	return func(at importer.Position, unflushed *store.Writer) error {
		g.read.Add(at.Read - counted)
		counted = at.Read
		if share > 0 {
			at.Text = 0
		}
		// No part waits for another's report, unless it has a partial trace to show.
		if progress.isPartialDue(at) {
			g.reporting.Lock()
		} else if !g.reporting.TryLock() {
			return nil
		}
		defer g.reporting.Unlock()
		at.Read = min(g.read.Load(), progress.total)
		return progress.advance(at, unflushed)
	}
}

// join makes one reading of all parts.
func (g *gathering) join() (r reading, err error) {
	splitter, ok := g.input.(importer.Splitter)
	if !ok {
		return reading{}, fmt.Errorf("%s: %w", g.path, store.ErrDamaged)
	}
	var stores []*store.Store
	var notes [][]byte
	for _, e := range g.parts {
		stores = append(stores, e.records)
		notes = append(notes, e.Notes)
		r.changed = r.changed || e.changed
	}
	r.records, err = store.Join(stores)
	if err != nil {
		return reading{}, err
	}
	r.warnings, err = splitter.Join(notes, r.records)
	if err != nil {
		return reading{}, err
	}
	r.info = g.input.Describe().Info // Some formats know it only now.
	if r.records.Counts == (store.Counts{}) {
		return reading{}, g.noRecords(r.warnings)
	}
	if !r.changed {
		r.records.Shelf = g.shelf(g.folder)
	}
	return r, nil
}

// settle keeps the folder within its limit once the parts are there, and tells the user of them.
func (g *gathering) settle() {
	limit, err := g.folder.Limit()
	if err != nil {
		return // Making room has reported that.
	}
	o := outcome{folder: g.folder, limit: limit, evicted: g.evicted}
	for part, e := range g.parts {
		o.size += g.folder.Size(g.keyOf(part))
		o.failure = errors.Join(o.failure, e.failure)
	}
	if limit.Chosen && o.size > limit.Bytes {
		o.failure = errOverLimit
		g.abandon()
	}
	g.conclude(o)
}

// abandon removes the plan and its parts, for which the folder has no room.
func (g *gathering) abandon() {
	_ = g.folder.Remove(g.key) // A plan that stays leads here again.
	g.folder.RemoveResults(g.key.Trace)
}

// close closes the parts that are open.
func (g *gathering) close() {
	for _, e := range g.parts {
		if e.records != nil {
			_ = e.records.Close() // The part is published, or of no more use.
		}
	}
}

// poll calls try until it is done, at growing intervals.
func poll(ctx context.Context, try func() (isDone bool, _ error)) error {
	const shortest, longest = 2 * time.Millisecond, 250 * time.Millisecond
	for pause := shortest; ; pause = min(2*pause, longest) {
		if isDone, err := try(); isDone || err != nil {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
