// Package cache manages the folders that hold the indexes of traces, and the
// results that are kept with them.
//
// Everything in them is disposable. An entry is written under a temporary name
// and published by renaming it, so another program sees all of it or nothing,
// and an entry that is replaced or evicted stays readable where it is open.
//
// The nodes of a cluster may share a folder, often over NFS. There a removed file
// is gone at once for the other nodes, and a lock may be known to one node only.
// So an open entry keeps a hard link of its own, and a draft's name tells which
// node's locks speak for it. For the same reason, a claim is a file and no lock.
package cache

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// ownName matches entries and drafts. The user may have named a folder that
// holds other files too, and those are never touched.
var ownName = regexp.MustCompile(`^prvlens-(?:([0-9a-f]{32})(?:\.index|-[0-9a-f]{32}\.(?:kept|part))|\d+(?:-[0-9a-f]+)?\.draft)$`)

// A Key names an entry: the index of a trace, a part of that, or a result that is kept with it.
type Key struct {
	Trace  string
	Part   string // "" unless it is a part
	Result string // "" unless it is a result
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// A Folder is a place for entries.
type Folder struct {
	Path   string
	Chosen bool // named by $PRVLENS_CACHE
	shared bool // lies where other users could have put it
}

// Folders returns the folders to use, best first: $PRVLENS_CACHE or else the
// user's cache directory, then the temporary one.
func Folders() []Folder {
	fallback := Folder{Path: filepath.Join(os.TempDir(), fmt.Sprint("prvlens-", max(0, os.Getuid()))), shared: true}
	if path := os.Getenv("PRVLENS_CACHE"); path != "" {
		return []Folder{{Path: path, Chosen: true}, fallback}
	}
	if path, err := os.UserCacheDir(); err == nil {
		return []Folder{{Path: filepath.Join(path, "prvlens")}, fallback}
	}
	return []Folder{fallback}
}

func (f Folder) entryPath(key Key) string {
	stem := filepath.Join(f.Path, "prvlens-"+digest(key.Trace))
	switch {
	case key.Part != "":
		return stem + "-" + digest(key.Part) + ".part"
	case key.Result != "":
		return stem + "-" + digest(key.Result) + ".kept"
	}
	return stem + ".index"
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
func (f Folder) Open(key Key) (*os.File, error) {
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

// Has reports whether a key has an entry.
func (f Folder) Has(key Key) bool {
	_, err := os.Stat(f.entryPath(key))
	return err == nil
}

// Size returns the bytes of the entry of a key, or 0 if it has none.
func (f Folder) Size(key Key) int64 {
	info, err := os.Stat(f.entryPath(key))
	if err != nil {
		return 0
	}
	return info.Size()
}

// Remove removes the entry of a key.
func (f Folder) Remove(key Key) error { return remove(f.entryPath(key)) }

// RemoveResults removes the parts and the results that are kept with a trace's index.
func (f Folder) RemoveResults(trace string) {
	entries, _ := f.Entries()
	for _, e := range entries {
		if e.trace == digest(trace) && !e.IsIndex() {
			_ = remove(e.Path) // No key leads to the result, so it will expire.
		}
	}
}

// An Entry is a file in a folder.
type Entry struct {
	Path  string
	Size  int64
	Used  time.Time
	Draft bool // not published yet

	trace string // the digest of its key's
}

// IsIndex reports whether the entry is the index of a trace.
func (e Entry) IsIndex() bool { return filepath.Ext(e.Path) == ".index" }

// holdsRecords reports whether the entry is an index or a part of one.
func (e Entry) holdsRecords() bool { return e.IsIndex() || filepath.Ext(e.Path) == ".part" }

func (e Entry) holdsRecordsOf(trace string) bool { return e.holdsRecords() && e.trace == digest(trace) }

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
			Draft: name[1] == "",
			trace: name[1],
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
			err = cmp.Or(err, remove(e.Path))
		}
	}
	return err
}
