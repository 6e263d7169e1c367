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

// Identity returns a text that changes whenever a file is written.
func Identity(file *os.File) (string, error) {
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}
