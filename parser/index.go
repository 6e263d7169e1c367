package parser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// indexAbove is the size of text from which an index file pays. Smaller traces
// parse in a few hundredths of a second.
const indexAbove = 8 << 20

// An input is a trace's records in some format.
type input interface {
	onDisk() bool
	// textSize estimates their size as the text of a .prv file.
	textSize() int64
	// identity is what an index must have been made from to stand for them.
	identity() string
	// parse reads them into blocks in file, and returns warnings that lack the path.
	parse(ctx context.Context, file store.File) (*store.Store, []string, error)
	// restart allows another parse, if they are rereadable.
	restart(ctx context.Context) error
	rereadable() bool
	// unchanged reports whether they stayed the same during the parse.
	unchanged() bool
}

// load returns the trace's records and the warnings about them: from an index
// of the same input if there is one, else by parsing it.
func load(ctx context.Context, path string, in input) (*store.Store, []string, error) {
	if !in.onDisk() || in.textSize() < indexAbove {
		return in.parse(ctx, new(store.Memory))
	}
	ix, err := newIndex(path)
	if err != nil {
		return nil, nil, err
	}
	folders := cache.Folders()
	for _, folder := range folders {
		if records, warnings, ok := ix.find(ctx, folder, in.identity()); ok {
			return records, warnings, nil
		}
	}
	if err := ctx.Err(); err != nil { // before room is made for an index that may be there
		return nil, nil, err
	}
	if indexSize(in) > ix.limit && !folders[0].Chosen {
		slices.Reverse(folders) // it could not stay, so spare the user's quota
	}

	var refusals error
	for _, folder := range folders {
		draft, err := folder.Create()
		if err != nil {
			refusals = errors.Join(refusals, err)
			continue
		}
		records, warnings, err := ix.build(ctx, in, folder, draft)
		if err == nil {
			return records, warnings, nil
		}
		draft.Detach()
		if ctx.Err() != nil {
			go draft.Close() // freeing gigabytes takes longer than a cancellation may
			return nil, nil, err
		}
		_ = draft.Close() // err says more
		if _, refused := errors.AsType[*store.WriteError](err); !refused {
			return nil, nil, err
		}
		refusals = errors.Join(refusals, err)
		if !in.rereadable() {
			break
		}
		if err := in.restart(ctx); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, fmt.Errorf("%s: no folder takes the index; set PRVLENS_CACHE to one that has room: %w", path, refusals)
}

// indexSize estimates the size of the index.
func indexSize(in input) int64 { return in.textSize() / 6 }

// build parses the records into a draft, and publishes it if it will serve again.
func (ix index) build(ctx context.Context, in input, folder cache.Folder, draft *cache.Draft) (*store.Store, []string, error) {
	room := ix.limit
	if size := indexSize(in); size <= ix.limit && in.rereadable() {
		room -= size
	}
	folder.Trim(room)
	records, warnings, err := in.parse(ctx, draft)
	if err != nil {
		return nil, nil, err
	}
	if !in.rereadable() || !in.unchanged() {
		draft.Detach()
		return records, warnings, nil
	}
	if err := records.WriteDirectory(ctx, draft, store.Label{Identity: in.identity(), Warnings: warnings}); err != nil {
		return nil, nil, err
	}
	if written, err := draft.Stat(); err != nil || written.Size() > ix.limit || draft.Publish(ix.key) != nil {
		draft.Detach() // it serves this time only
	}
	folder.Trim(ix.limit)
	ix.watch(records, folder)
	return records, warnings, nil
}

// An index is the cache entry that a trace file has or would have.
type index struct {
	key   string // the file's one true path
	limit int64
}

func newIndex(path string) (ix index, err error) {
	if ix.key, err = filepath.Abs(path); err != nil {
		return ix, err
	}
	if target, err := filepath.EvalSymlinks(ix.key); err == nil {
		ix.key = target
	}
	ix.limit, err = cache.Limit()
	return ix, err
}

// find opens the entry in a folder, unless there is any doubt about it.
func (ix index) find(ctx context.Context, folder cache.Folder, identity string) (records *store.Store, warnings []string, ok bool) {
	file, err := folder.Open(ix.key)
	if err != nil {
		return nil, nil, false
	}
	if stat, err := file.Stat(); err == nil {
		if records, label, err := store.OpenIndex(ctx, file, stat.Size()); err == nil && label.Identity == identity {
			ix.watch(records, folder)
			return records, label.Warnings, true
		}
	}
	_ = file.Close()
	return nil, nil, false
}

// watch arranges that a damaged block, which shows only when it is read, is met once.
func (ix index) watch(records *store.Store, folder cache.Folder) {
	records.OnDamage = func(damaged error) error {
		if err := folder.Remove(ix.key); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%s: %w and cannot be removed: %w", ix.key, damaged, err)
		}
		return fmt.Errorf("%s: %w and has been removed; open the trace again", ix.key, damaged)
	}
}
