//go:build !windows

package outfile

import "os"

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func rename(from, to string) error { return os.Rename(from, to) }
