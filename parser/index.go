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
		if r, ok := ix.find(ctx, folder); ok {
			return r, nil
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
	cannotStay := limit.Chosen && ix.expectedSize() > limit.Bytes
	if !folders[0].Chosen && (cannotStay || ix.expectedSize() > folders[0].Room()) {
		slices.Reverse(folders) // This spares the user's quota.
	}
	return ix.buildInAny(ctx, folders)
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

// find opens the entry in a folder, if it is sound and of the same files.
func (ix index) find(ctx context.Context, folder cache.Folder) (_ reading, ok bool) {
	if !ix.rereadable() {
		return reading{}, false
	}
	file, err := folder.Open(ix.key)
	if err != nil {
		return reading{}, false
	}
	r, ok := ix.decode(ctx, file)
	if !ok {
		_ = file.Close() // It was only read.
		return reading{}, false
	}
	ix.removeOnDamage(r.records, folder)
	r.records.Shelf = ix.shelf(folder)
	return r, true
}

func (ix index) decode(ctx context.Context, file *os.File) (_ reading, ok bool) {
	stat, err := file.Stat()
	if err != nil {
		return reading{}, false
	}
	records, label, err := store.OpenIndex(ctx, file, stat.Size())
	if err != nil || label.Identity != ix.identity() {
		return reading{}, false
	}
	var found findings
	if err := gob.NewDecoder(bytes.NewReader(label.Description)).Decode(&found); err != nil {
		return reading{}, false
	}
	r := reading{records: records, warnings: found.Warnings, info: ix.input.Describe().Info}
	if found.Info != nil {
		r.info = *found.Info
	}
	return r, threadsOf(&r.info) == len(records.Threads)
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
		if _, refused := errors.AsType[*store.WriteError](err); !refused {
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
	if err := ix.complete(ctx, draft, r); err != nil {
		return reading{}, err
	}
	o.size, o.failure = ix.publish(draft, limit)
	if o.failure == nil {
		r.records.Shelf = ix.shelf(folder)
	} else {
		draft.Detach() // The index serves this time only.
	}
	o.evicted += folder.Trim(limit.Bytes, ix.key.Trace)
	ix.removeOnDamage(r.records, folder)
	if notice := o.notice(ix.path); notice != "" && ix.opts.Notice != nil {
		ix.opts.Notice(notice)
	}
	return r, nil
}

// makeRoom trims a folder for the index, and returns the size of the other indexes that it evicted.
func (ix index) makeRoom(folder cache.Folder, limit cache.Limit) (evicted int64) {
	room := limit.Bytes
	willStay := ix.expectedSize() <= limit.Bytes || !limit.Chosen
	if willStay && ix.rereadable() {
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
func (ix index) complete(ctx context.Context, draft *cache.Draft, r reading) error {
	found := findings{Warnings: r.warnings}
	if ix.format.Discovers {
		found.Info = &r.info
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(found); err != nil {
		return err
	}
	return r.records.WriteDirectory(ctx, draft, store.Label{Identity: ix.identity(), Description: encoded.Bytes()})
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
func (ix index) removeOnDamage(records *store.Store, folder cache.Folder) {
	key := ix.key // The records outlive the loader.
	records.OnDamage = func(damaged error) error {
		if err := folder.Remove(key); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%s: %w and cannot be removed: %w", key.Trace, damaged, err)
		}
		return fmt.Errorf("%s: %w and has been removed; open the trace again", key.Trace, damaged)
	}
}
