package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A Draft is a new file in a folder. Unless it is published, it goes when it is closed.
type Draft struct {
	*os.File
	folder Folder
}

// make creates the folder if it is missing.
func (f Folder) make() error {
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return err
	}
	return f.checkPrivate()
}

// Create starts a draft.
func (f Folder) Create() (*Draft, error) {
	if err := f.make(); err != nil {
		return nil, err
	}
	file, err := openDraft(f.newDraftPath(), os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	_, _ = tryLock(file) // Where locks do not work, the draft's age speaks for it.
	d := &Draft{File: file, folder: f}
	openDrafts.Store(d.Name(), nil)
	return d, nil
}

// openDraft opens a file through a Root, since Windows lets only files opened that way be renamed while open.
func openDraft(path string, flags int) (*os.File, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(filepath.Base(path), os.O_RDWR|flags, 0o600)
}

// openDrafts has the paths of this program's drafts as its keys.
var openDrafts sync.Map

// DetachDrafts removes the names of all this program's drafts. It is for a program
// that exits while some are being written.
func DetachDrafts() {
	for path := range openDrafts.Range {
		_ = os.Remove(path.(string)) // The draft may have been published.
	}
}

// draftSuffix ends the names of the drafts that are made on this node. The boot
// id, where there is one, tells apart nodes that have the same name.
var draftSuffix = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	node := sha256.Sum256(append(boot, host...))
	return fmt.Sprintf("-%x.draft", node[:8])
})

func (f Folder) newDraftPath() string {
	return filepath.Join(f.Path, fmt.Sprint("prvlens-", rand.Uint64(), draftSuffix()))
}

// A draft whose lock says nothing counts as abandoned after this long without a
// write. Trim waits out a suspended job; a user who asks to clear wants the room.
const (
	trimDraftAfter  = 24 * time.Hour
	clearDraftAfter = 10 * time.Minute
)

// abandoned reports whether a draft is the remains of a program that was killed.
// A live program holds a lock on its draft, from before the first write. But
// only its own node is sure to see that lock.
func (e Entry) abandoned(maxIdle time.Duration) bool {
	free, err := e.isUnlocked()
	switch {
	case err == nil && !free:
		return false
	case err == nil && e.Size > 0 && strings.HasSuffix(e.Path, draftSuffix()):
		return true
	}
	return time.Since(e.Used) > maxIdle
}

func (e Entry) isUnlocked() (bool, error) {
	file, err := openDraft(e.Path, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return tryLock(file)
}

// Publish makes the draft the entry of a key. It stays open.
func (d *Draft) Publish(key Key) error {
	return renamePinned(d.Name(), d.folder.entryPath(key), d.folder.newDraftPath())
}

// Detach removes the draft's name now, so that not even a kill leaves it behind.
// It stays open.
func (d *Draft) Detach() { _ = os.Remove(d.Name()) } // If this fails, Close tries again.

// Close closes the file, and removes it if it is still a draft.
func (d *Draft) Close() error {
	defer openDrafts.Delete(d.Name())
	err := d.File.Close()
	if removal := os.Remove(d.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
