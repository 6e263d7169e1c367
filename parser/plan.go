package parser

import (
	"context"
	"errors"
	"runtime"

	"github.com/prvlens/prvlens/internal/base/room"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// Each part ends a block of each kind on every thread, so a process makes
// none from less text than this. Tests lower it.
var minPartText int64 = 16 << 20

const (
	minPartTextPerThread = 8 << 10

	// memoryPerPart is several times what the stages of one builder can take.
	memoryPerPart = 512 << 20
)

// A plan says how many parts an index has: one for each share in each round.
// A process proposes as many shares as keep its cores busy and fit its memory.
type plan struct{ Shares, Rounds int }

// A splitting is how a process reads the shares of an input.
type splitting struct {
	importer.Splitter
	importer.Splitting
	atOnce int // the shares that keep its cores busy
}

// split prepares the reading of shares. Its error says why the input has none.
func (ix index) split() (splitting, error) {
	splitter, ok := ix.input.(importer.Splitter)
	switch {
	case !ix.rereadable():
		return splitting{}, errPipe
	case !ok:
		return splitting{}, errors.New("is in a format that one process must read; prvlens convert writes a .prv that can be split")
	}
	best, err := splitter.Split()
	if err != nil {
		return splitting{}, err
	}
	atOnce := max(1, min(runtime.GOMAXPROCS(0)/best.Cores, int(room.Memory()/memoryPerPart)))
	return splitting{Splitter: splitter, Splitting: best, atOnce: atOnce}, nil
}

// planFor returns the plan for some processes like this one. Its error says why the input has no shares.
func (ix index) planFor(processes int) (plan, error) {
	s, err := ix.split()
	if err != nil {
		return plan{}, err
	}
	minText := max(minPartText, minPartTextPerThread*int64(ix.threads()))
	worthwhile := int(ix.input.Source().TextSize / minText / int64(processes))
	shares := processes * max(1, min(s.atOnce, worthwhile))
	return plan{Shares: min(shares, s.MaxShares), Rounds: s.Rounds}, nil
}

// buildInParts builds the index by a plan, unless another program has just begun it otherwise.
func (ix index) buildInParts(ctx context.Context, folder cache.Folder, p plan) (reading, error) {
	e, err := ix.agree(ctx, folder, p)
	if err != nil {
		return reading{}, err
	}
	return ix.use(ctx, folder, e)
}

// agree returns what a folder has as the trace's entry. If it has none, the proposed plan becomes that.
func (ix index) agree(ctx context.Context, folder cache.Folder, proposed plan) (e entry, err error) {
	err = poll(ctx, func() (bool, error) {
		release, isOurs := folder.Claim(ix.key)
		if isOurs {
			defer release()
		}
		var isKept bool
		e, isKept = ix.openEntry(ctx, folder, ix.key)
		if isKept || !isOurs {
			return isKept, nil
		}
		e, err = ix.publishPlan(ctx, folder, proposed)
		return true, err
	})
	return e, err
}

func (ix index) publishPlan(ctx context.Context, folder cache.Folder, p plan) (entry, error) {
	limit, err := folder.Limit()
	if err != nil {
		return entry{}, err
	}
	// A cancelled search may have missed an index, which making room would remove.
	if err := ctx.Err(); err != nil {
		return entry{}, err
	}
	e := entry{records: new(store.Store), findings: findings{Plan: p}}
	e.evicted = ix.makeRoom(folder, limit)
	draft, err := folder.Create()
	if err != nil {
		return entry{}, &store.WriteError{Err: err}
	}
	defer draft.Close()
	if err := ix.complete(ctx, draft, e); err != nil {
		return entry{}, err
	}
	if err := draft.Publish(ix.key); err != nil {
		return entry{}, &store.WriteError{Err: err}
	}
	return e, nil
}
