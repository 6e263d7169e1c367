package cache

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"
)

// A Draft is a new file in a folder. Unless it is published, it goes when it is closed.
type Draft struct {
	*os.File
	folder Folder
}

// Create starts a draft.
func (f Folder) Create() (*Draft, error) {
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return nil, err
	}
	if err := f.checkPrivate(); err != nil {
		return nil, err
	}
	// The file is opened through a Root, since Windows lets only files opened that way be renamed while open.
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(fmt.Sprintf("prvlens-%d.draft", rand.Uint64()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	_, _ = tryLock(file) // without locks, the draft's age speaks for it
	return &Draft{File: file, folder: f}, nil
}

// abandonedAfter is how long a draft may go unwritten where locks do not work.
const abandonedAfter = 10 * time.Minute

// abandoned reports whether a draft is the remains of a program that was killed.
// A live program holds a lock on its draft, from before the first write.
func (e Entry) abandoned() bool {
	if file, err := os.OpenFile(e.Path, os.O_RDWR, 0); err == nil {
		defer file.Close()
		if free, err := tryLock(file); err == nil && e.Size > 0 {
			return free
		}
	}
	return time.Since(e.Used) > abandonedAfter
}

// Publish makes the draft the entry of a key. It stays open.
func (d *Draft) Publish(key string) error { return os.Rename(d.Name(), d.folder.entryPath(key)) }

// Detach removes the draft's name now, so that not even a kill leaves it behind.
// It stays open.
func (d *Draft) Detach() { _ = os.Remove(d.Name()) } // If this fails, Close tries again.

// Close closes the file, and removes it if it is still a draft.
func (d *Draft) Close() error {
	err := d.File.Close()
	if removal := os.Remove(d.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
