package cache

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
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
	if err := f.trusted(); err != nil {
		return nil, err
	}
	// Through a Root, since Windows lets only files opened that way be renamed while open.
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(fmt.Sprintf("prvlens-%d.draft", rand.Uint64()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return &Draft{file, f}, nil
}

// Publish makes the draft the entry of a key. It stays open.
func (d *Draft) Publish(key string) error { return os.Rename(d.Name(), d.folder.entryPath(key)) }

// Detach removes the draft's name now, so that not even a kill leaves it behind.
// It stays open.
func (d *Draft) Detach() { _ = os.Remove(d.Name()) } // else Close removes it

// Close closes the file, and removes it if it is still a draft.
func (d *Draft) Close() error {
	err := d.File.Close()
	if removal := os.Remove(d.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
