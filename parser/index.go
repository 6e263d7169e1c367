package parser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/prvlens/prvlens/internal/store"
	"github.com/prvlens/prvlens/internal/store/cache"
)

// indexAbove is the size of text from which an index file pays. Smaller traces
// parse in a few hundredths of a second.
const indexAbove = 8 << 20

// records returns the trace's records and the warnings about them: from an
// index of the same file if there is one, else from the text.
func (l *loader) records(ctx context.Context) (*store.Store, []string, error) {
	file, onDisk := l.source.file.(*os.File)
	if !onDisk || l.source.size >= 0 && l.source.textSize() < indexAbove {
		records, warnings, err := l.parse(ctx, new(store.Memory))
		return records, l.locate(warnings), err
	}
	ix, err := newIndex(file)
	if err != nil {
		return nil, nil, err
	}
	folders := cache.Folders()
	if l.source.size >= 0 {
		for _, folder := range folders {
			if records, warnings, ok := ix.find(folder); ok {
				return records, l.locate(warnings), nil
			}
		}
	}
	if l.source.textSize()/5 > ix.limit {
		folders = folders[len(folders)-1:] // it could not stay, so spare the user's quota
	}

	var refusals error
	for _, folder := range folders {
		draft, err := folder.Create()
		if err != nil {
			refusals = errors.Join(refusals, err)
			continue
		}
		records, warnings, err := l.build(ctx, ix, folder, draft)
		if err == nil {
			return records, l.locate(warnings), nil
		}
		_ = draft.Close() // err says more
		if _, refused := errors.AsType[*store.WriteError](err); !refused || l.source.size < 0 {
			return nil, nil, err
		}
		refusals = errors.Join(refusals, err)
		if err := l.restart(); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, fmt.Errorf("%s: no folder takes the index; set PRVLENS_CACHE to one that has room: %w", l.path, refusals)
}

// build parses the records into a draft, and publishes it if it will serve again.
func (l *loader) build(ctx context.Context, ix index, folder cache.Folder, draft *cache.Draft) (*store.Store, []string, error) {
	folder.Trim(max(0, ix.limit-l.source.textSize()/5))
	records, warnings, err := l.parse(ctx, draft)
	if err != nil {
		return nil, nil, err
	}
	if l.source.size < 0 { // a pipe
		draft.Detach()
		return records, warnings, nil
	}
	if now, _ := cache.Identity(l.source.file.(*os.File)); now != ix.identity {
		draft.Detach()
		return records, append(warnings, ": the file changed while it was being read; open it again when it is complete"), nil
	}
	if err := records.WriteDirectory(draft, store.Label{Identity: ix.identity, Warnings: warnings}); err != nil {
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
	key      string // the file's one true path
	identity string
	limit    int64
}

func newIndex(file *os.File) (ix index, err error) {
	if ix.key, err = filepath.Abs(file.Name()); err != nil {
		return ix, err
	}
	if target, err := filepath.EvalSymlinks(ix.key); err == nil {
		ix.key = target
	}
	if ix.identity, err = cache.Identity(file); err != nil {
		return ix, err
	}
	ix.limit, err = cache.Limit()
	return ix, err
}

// find opens the entry in a folder, unless there is any doubt about it.
func (ix index) find(folder cache.Folder) (records *store.Store, warnings []string, ok bool) {
	file, err := folder.Open(ix.key)
	if err != nil {
		return nil, nil, false
	}
	if stat, err := file.Stat(); err == nil {
		if records, label, err := store.OpenIndex(file, stat.Size()); err == nil && label.Identity == ix.identity {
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
