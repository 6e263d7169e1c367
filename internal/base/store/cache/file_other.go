//go:build !unix

package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// The temporary folder is the user's own here.
func isPrivate(fs.FileInfo) bool { return true }

func tryLock(*os.File) (free bool, err error) { return false, errors.ErrUnsupported }

// An open file needs no pin here, since its server knows that it is open.
func openPinned(path, _ string) (*os.File, error) { return os.Open(path) }
func renamePinned(from, to, _ string) error       { return os.Rename(from, to) }

// Identity returns a text that changes whenever a file is written.
func Identity(file *os.File) (string, error) {
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}
