//go:build unix

package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid() && info.Mode().Perm()&0o022 == 0
}

// tryLock locks a file until it is closed, unless it is locked already.
func tryLock(file *os.File) (free bool, err error) {
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// openPinned opens a file so that it stays readable if another node removes it.
//
// It opens the file through a spare hard link, and removes that link. An NFS
// client turns the removal of a name that it has open into a rename, and
// completes it when the file is closed. Until then the server keeps the data.
func openPinned(path, spare string) (*os.File, error) {
	if os.Link(path, spare) == nil {
		defer os.Remove(spare)
		if file, err := os.Open(spare); err == nil {
			return file, nil
		}
	}
	return os.Open(path) // The folder is read-only, or has no hard links.
}

// renamePinned renames an open file, and pins it as [openPinned] does.
func renamePinned(from, to, spare string) error {
	// An NFS client may hold back what was written until the file is closed. Closing another
	// descriptor sends that to the server, and unlike a sync costs nothing on a local disk.
	if file, err := os.OpenFile(from, os.O_WRONLY, 0); err == nil {
		if err := file.Close(); err != nil {
			return err
		}
	}
	if os.Link(from, spare) != nil {
		return os.Rename(from, to)
	}
	if err := os.Rename(spare, to); err != nil {
		_ = os.Remove(spare) // The error of the rename says more.
		return err
	}
	return os.Remove(from)
}

func remove(path string) error { return os.Remove(path) }

// Identity returns a text that changes whenever a file is written or replaced,
// even by a tool that restores its size and modification time.
func Identity(file *os.File) (string, error) {
	var s unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &s); err != nil {
		return "", &fs.PathError{Op: "stat", Path: file.Name(), Err: err}
	}
	return fmt.Sprint(s.Size, s.Ino, s.Mtim, s.Ctim), nil
}
