package parser

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/trace"
)

// An index is the cache entry that a trace has or would have.
type index struct {
	*loader
	key cache.Key // has the trace's absolute path, without symbolic links
}

// findings is what an index keeps of a reading, beside the records.
type findings struct {
	Warnings []importer.Warning
	Info     *trace.Info // nil unless the format discovers it

	Plan  plan   // zero unless the entry is one
	Notes []byte // of a part, from its importer
}

func (f *findings) isPlan() bool { return f.Plan.Shares > 0 }

// An entry is a whole index, a plan of parts, or one of those.
type entry struct {
	records *store.Store
	findings

	// These fields tell how the making went, if this process has made the entry.
	isNew   bool
	changed bool  // The files changed meanwhile.
	failure error // why it is not kept
	evicted int64 // the size of the other indexes that made room for it
}

// readIndexed returns the reading from an index of the same files if there is
// one. Otherwise it builds one, in the first cache folder that has room.
func (l *loader) readIndexed(ctx context.Context) (reading, error) {
	ix, err := newIndex(l)
	if err != nil {
		return reading{}, err
	}
	folders := cache.Folders()
	for _, folder := range folders {
		if e, ok := ix.openEntry(ctx, folder, ix.key); ok {
			if r, err := ix.use(ctx, folder, e); !isRefusal(err) {
				return r, err
			}
		}
	}
	// A cancelled search may have missed the index, which making room could evict.
	if err := ctx.Err(); err != nil {
		return reading{}, err
	}
	limit, err := folders[0].Limit()
	if err != nil {
		return reading{}, err
	}
	if !folders[0].Chosen && (!ix.canStay(limit) || ix.expectedSize() > folders[0].Room()) {
		slices.Reverse(folders) // This spares the user's quota.
	}
	if p, whyNot := ix.planFor(1); whyNot == nil && p.Shares > 1 && ix.canStay(limit) {
		if r, err := ix.buildInParts(ctx, folders[0], p); !isRefusal(err) {
			return r, err
		}
	}
	return ix.buildInAny(ctx, folders)
}

// isRefusal reports whether an error is that of a folder, so that another may do.
func isRefusal(err error) bool {
	_, is := errors.AsType[*store.WriteError](err)
	return is
}

func newIndex(l *loader) (index, error) {
	key, err := filepath.Abs(l.path)
	if err != nil {
		return index{}, err
	}
	if target, err := filepath.EvalSymlinks(key); err == nil {
		key = target
	}
	return index{loader: l, key: cache.Key{Trace: key}}, nil
}

func (ix index) identity() string { return ix.input.Source().Identity }
func (ix index) rereadable() bool { return ix.identity() != "" }

func (ix index) expectedSize() int64 {
	const typicalRatio = 6
	return ix.input.Source().TextSize / typicalRatio
}

// canStay reports whether the index is expected to fit within a limit that the user has set.
func (ix index) canStay(limit cache.Limit) bool {
	return !limit.Chosen || ix.expectedSize() <= limit.Bytes
}

// openEntry opens an entry in a folder, if it is sound and of the same files.
func (ix index) openEntry(ctx context.Context, folder cache.Folder, key cache.Key) (_ entry, ok bool) {
	if !ix.rereadable() {
		return entry{}, false
	}
	file, err := folder.Open(key)
	if err != nil {
		return entry{}, false
	}
	e, ok := ix.decode(ctx, file)
	if !ok {
		_ = file.Close() // It was only read.
		return entry{}, false
	}
	if e.isPlan() {
		_ = file.Close() // A plan has no blocks to read.
	}
	removeOnDamage(e.records, folder, key)
	return e, true
}

func (ix index) decode(ctx context.Context, file *os.File) (_ entry, ok bool) {
	stat, err := file.Stat()
	if err != nil {
		return entry{}, false
	}
	records, label, err := store.OpenIndex(ctx, file, stat.Size())
	if err != nil || label.Identity != ix.identity() {
		return entry{}, false
	}
	e := entry{records: records}
	if err := gob.NewDecoder(bytes.NewReader(label.Description)).Decode(&e.findings); err != nil {
		return entry{}, false
	}
	isOfUnknownThreads := e.Notes != nil && ix.format.Discovers // Only all parts together tell them.
	return e, e.isPlan() || isOfUnknownThreads || threadsOf(ix.infoOf(e)) == records.Threads()
}

func (ix index) infoOf(e entry) *trace.Info {
	if e.Info != nil {
		return e.Info
	}
	return new(ix.input.Describe().Info)
}

// use returns the reading that a trace's entry has or plans.
func (ix index) use(ctx context.Context, folder cache.Folder, e entry) (reading, error) {
	if e.isPlan() {
		return ix.readParts(ctx, folder, e)
	}
	e.records.Shelf = ix.shelf(folder)
	return reading{records: e.records, warnings: e.Warnings, info: *ix.infoOf(e)}, nil
}

// buildInAny builds the index, and starts over in the next folder if one fills up.
func (ix index) buildInAny(ctx context.Context, folders []cache.Folder) (reading, error) {
	var refusals error
	for _, folder := range folders {
		draft, err := folder.Create()
		if err != nil {
			refusals = errors.Join(refusals, err)
			continue
		}
		r, err := ix.build(ctx, folder, draft)
		if err == nil {
			return r, nil
		}
		discard(ctx, draft)
		if !isRefusal(err) {
			return reading{}, err
		}
		refusals = errors.Join(refusals, err)
		if !ix.rereadable() {
			break
		}
		if err := ix.open(ctx); err != nil {
			return reading{}, err
		}
	}
	return reading{}, fmt.Errorf("%s: no folder takes the index; set PRVLENS_CACHE to one that has room: %w", ix.path, refusals)
}

func discard(ctx context.Context, draft *cache.Draft) {
	draft.Detach()
	if ctx.Err() != nil {
		go draft.Close() // Freeing gigabytes takes longer than a cancellation may.
		return
	}
	_ = draft.Close() // The error of the build says more.
}

// build reads the records into a draft, and publishes it if it will serve again.
func (ix index) build(ctx context.Context, folder cache.Folder, draft *cache.Draft) (reading, error) {
	limit, err := folder.Limit()
	if err != nil {
		return reading{}, err
	}
	o := outcome{folder: folder, limit: limit}
	o.evicted = ix.makeRoom(folder, limit)
	r, err := ix.read(ctx, draft)
	if err != nil {
		return reading{}, err
	}
	if !ix.rereadable() || r.changed {
		draft.Detach()
		return r, nil
	}
	found := findings{Warnings: r.warnings}
	if ix.format.Discovers {
		found.Info = &r.info
	}
	if err := ix.complete(ctx, draft, entry{records: r.records, findings: found}); err != nil {
		return reading{}, err
	}
	o.size, o.failure = ix.publish(draft, limit)
	if o.failure == nil {
		r.records.Shelf = ix.shelf(folder)
	} else {
		draft.Detach() // The index serves this time only.
	}
	removeOnDamage(r.records, folder, ix.key)
	ix.conclude(o)
	return r, nil
}

// makeRoom trims a folder for the index, and returns the size of the other indexes that it evicted.
func (ix index) makeRoom(folder cache.Folder, limit cache.Limit) (evicted int64) {
	room := limit.Bytes
	if ix.canStay(limit) && ix.rereadable() {
		room -= ix.expectedSize()
	}
	folder.RemoveResults(ix.key.Trace)
	return folder.Trim(room, "")
}

// shelf returns the place for the results of the trace. They depend on its names and rows too.
func (ix index) shelf(folder cache.Folder) *pile.Shelf {
	if ix.input.Source().TextSize < pile.ShelfAbove {
		return nil
	}
	identity := ix.identity()
	for _, path := range ix.files[min(1, len(ix.files)):] {
		file, err := os.Open(path)
		if err != nil {
			return nil
		}
		companion, err := cache.Identity(file)
		if errors.Join(err, file.Close()) != nil {
			return nil
		}
		identity += " " + companion
	}
	return pile.NewShelf(folder, ix.key.Trace, identity)
}

// complete writes all that an index has after its blocks.
func (ix index) complete(ctx context.Context, draft *cache.Draft, e entry) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(e.findings); err != nil {
		return err
	}
	return e.records.WriteDirectory(ctx, draft, store.Label{Identity: ix.identity(), Description: encoded.Bytes()})
}

// publish keeps the index, unless the user has set a limit that it exceeds.
func (ix index) publish(draft *cache.Draft, limit cache.Limit) (size int64, _ error) {
	stat, err := draft.Stat()
	if err != nil {
		return 0, err
	}
	if limit.Chosen && stat.Size() > limit.Bytes {
		return stat.Size(), errOverLimit
	}
	return stat.Size(), draft.Publish(ix.key)
}

// removeOnDamage arranges that a damaged block, which shows only when it is
// read, does not fail the next open too.
func removeOnDamage(records *store.Store, folder cache.Folder, key cache.Key) {
	records.OnDamage = func(damaged error) error {
		if err := folder.Remove(key); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%s: %w and cannot be removed: %w", key.Trace, damaged, err)
		}
		return fmt.Errorf("%s: %w and has been removed; open the trace again", key.Trace, damaged)
	}
}
