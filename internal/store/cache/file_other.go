//go:build !unix

package cache

import (
	"fmt"
	"io/fs"
	"os"
)

// The temporary folder is the user's own here.
func isPrivate(fs.FileInfo) bool { return true }

// Identity returns a text that changes whenever a file is written.
func Identity(file *os.File) (string, error) {
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}
