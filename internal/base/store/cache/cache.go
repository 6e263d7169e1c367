// Package cache manages the folders that hold index files and spilled bursts.
//
// Everything in them is disposable. An entry is written under a temporary name
// and published by renaming it, so another program sees all of it or nothing,
// and an entry that is replaced or evicted stays readable where it is open.
//
// The nodes of a cluster may share a folder, often over NFS. There a removed file
// is gone at once for the other nodes, and a lock may be known to one node only.
// So an open entry keeps a hard link of its own, and a draft's name tells which
// node's locks speak for it.
package cache

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

const defaultLimit = 4e9

// ownName matches entries and drafts. The user may have named a folder that
// holds other files too, and those are never touched.
var ownName = regexp.MustCompile(`^prvlens-(?:[0-9a-f]{32}\.index|(\d+(?:-[0-9a-f]+)?\.draft))$`)

// A Folder is a place for entries.
type Folder struct {
	Path   string
	Chosen bool // named by $PRVLENS_CACHE
	shared bool // lies where other users could have put it
}

// Folders returns the folders to use, best first: $PRVLENS_CACHE or else the
// user's cache directory, then the temporary one.
func Folders() []Folder {
	fallback := Folder{Path: filepath.Join(os.TempDir(), fmt.Sprint("prvlens-", os.Getuid())), shared: true}
	if path := os.Getenv("PRVLENS_CACHE"); path != "" {
		return []Folder{{Path: path, Chosen: true}, fallback}
	}
	if path, err := os.UserCacheDir(); err == nil {
		return []Folder{{Path: filepath.Join(path, "prvlens")}, fallback}
	}
	return []Folder{fallback}
}

// Limit returns the most bytes that a folder keeps: $PRVLENS_CACHE_SIZE, or 4 GB.
func Limit() (int64, error) {
	text := os.Getenv("PRVLENS_CACHE_SIZE")
	if text == "" {
		return defaultLimit, nil
	}
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return 0, fmt.Errorf("PRVLENS_CACHE_SIZE is %q: want a size such as 500MB or 20GB", text)
	}
	return int64(min(size, 1<<62)), nil
}

func (f Folder) entryPath(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(f.Path, fmt.Sprintf("prvlens-%x.index", sum[:16]))
}

// checkPrivate refuses a shared folder that someone else could fill.
func (f Folder) checkPrivate() error {
	if !f.shared {
		return nil
	}
	info, err := os.Lstat(f.Path)
	if err == nil && (!info.IsDir() || !isPrivate(info)) {
		err = fmt.Errorf("%s is not a private folder of this user", f.Path)
	}
	return err
}

// Open opens the entry of a key and marks it as recently used.
func (f Folder) Open(key string) (*os.File, error) {
	if err := f.checkPrivate(); err != nil {
		return nil, err
	}
	path := f.entryPath(key)
	file, err := openPinned(path, f.newDraftPath())
	if err == nil {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // A read-only folder still serves.
	}
	return file, err
}

// Remove removes the entry of a key.
func (f Folder) Remove(key string) error { return os.Remove(f.entryPath(key)) }

// An Entry is a file in a folder.
type Entry struct {
	Path  string
	Size  int64
	Used  time.Time
	Draft bool // not published yet
}

// Entries lists a folder, the most recently used first.
func (f Folder) Entries() ([]Entry, error) {
	files, err := f.readDir()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []Entry
	for _, file := range files {
		name := ownName.FindStringSubmatch(file.Name())
		if name == nil {
			continue
		}
		info, err := file.Info()
		if err != nil {
			continue // Another program has just removed the file.
		}
		entries = append(entries, Entry{
			Path:  filepath.Join(f.Path, file.Name()),
			Size:  info.Size(),
			Used:  info.ModTime(),
			Draft: name[1] != "",
		})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.Used.Compare(a.Used) })
	return entries, err
}

func (f Folder) readDir() ([]fs.DirEntry, error) {
	if err := f.checkPrivate(); err != nil {
		return nil, err
	}
	return os.ReadDir(f.Path)
}

// Clear removes all entries, and the drafts that no program is writing.
// Programs that have an entry open go on unharmed.
func (f Folder) Clear() error {
	entries, err := f.Entries()
	for _, e := range entries {
		if !e.Draft || e.abandoned(clearDraftAfter) {
			err = cmp.Or(err, os.Remove(e.Path))
		}
	}
	return err
}

// Trim removes abandoned drafts, and the least recently used entries until the
// rest fit in limit bytes. What it cannot remove waits for the next time.
func (f Folder) Trim(limit int64) {
	entries, _ := f.Entries()
	var size int64
	for _, e := range entries {
		if e.Draft {
			if e.abandoned(trimDraftAfter) {
				_ = os.Remove(e.Path)
			}
			continue
		}
		size += e.Size
		if size > limit {
			_ = os.Remove(e.Path)
		}
	}
}
