// Package outfile writes the files that a user asks for, so that a failure or a
// kill never leaves half a file, nor spoils the one that was there.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write has fill write a temporary file, and then gives that the name path.
// It follows symbolic links and keeps the permissions of a file it replaces.
// Devices and pipes are written directly.
func Write(path string, fill func(io.Writer) error) error {
	var err error
	if IsStream(path) {
		err = writeStream(path, fill)
	} else {
		err = replace(followLinks(path), fill)
	}
	if _, named := err.(writeError); err == nil || named {
		return err
	}
	return writeError{path, withoutPath(err)}
}

// WriteAll is like [Write] for files that are filled together. None gets its
// name before fill has succeeded.
func WriteAll(paths []string, fill func([]io.Writer) error) error {
	if len(paths) == 0 {
		return fill(nil)
	}
	return Write(paths[0], func(first io.Writer) error {
		return WriteAll(paths[1:], func(rest []io.Writer) error { return fill(append([]io.Writer{first}, rest...)) })
	})
}

// A writeError names the file that failed. Writes around that one add nothing.
type writeError struct {
	path string
	err  error
}

func (e writeError) Error() string { return fmt.Sprintf("writing %s: %v", e.path, e.err) }
func (e writeError) Unwrap() error { return e.err }

// IsStream reports whether path names a device, a pipe or an open descriptor.
func IsStream(path string) bool {
	// These lead to a regular file when the shell has redirected them.
	if path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// Same reports whether two paths lead to one existing file.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func writeStream(path string, fill func(io.Writer) error) error {
	// Opened anew, a redirected descriptor would have its own position in the file.
	switch path {
	case "/dev/stdout":
		return fill(os.Stdout)
	case "/dev/stderr":
		return fill(os.Stderr)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(f), f.Close())
}

func replace(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case old.IsDir():
		return errors.New("it is a folder")
	case old.Mode().Perm()&0o200 == 0:
		return errors.New("it is read-only")
	}
	// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
	temp := filepath.Join(filepath.Dir(path), ".prvlens-"+rand.Text()[:12]+".tmp")
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	err = fill(f)
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // the first error is the one to report
	}
	return err
}

// followLinks returns the file that a path leads to, which need not exist.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}

// withoutPath drops the name of the temporary file from an error of package os.
func withoutPath(err error) error {
	switch e := err.(type) {
	case *fs.PathError:
		return e.Err
	case *os.LinkError:
		return e.Err
	}
	return err
}
