// Package outfile writes the files that a user asks for, so that a failure or a
// signal never leaves half a file, nor spoils the one that was there.
//
// It is also the one guard of the inputs. Whoever opens an input calls [Protect],
// and every write then refuses that file under any name. No write changes the
// .pcf or .row of a trace without replacing that trace too.
package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write has fill write a temporary file, and then gives that the name path,
// unless [Check] refuses the path. It follows symbolic links and keeps the
// permissions of a file it replaces. Devices and pipes are written directly.
func Write(path string, fill func(io.Writer) error) error {
	return WriteAll([]string{path}, func(files []io.Writer) error { return fill(files[0]) })
}

// WriteAll is like [Write] for files that are filled together. None gets its
// name before fill has succeeded, and the first gets its name last.
func WriteAll(paths []string, fill func([]io.Writer) error) error {
	if err := Check(paths...); err != nil {
		return err
	}
	return writeNested(paths, nil, fill)
}

// writeNested opens the paths that follow the open files, and then calls fill.
func writeNested(paths []string, open []io.Writer, fill func([]io.Writer) error) error {
	if len(open) == len(paths) {
		return fill(open)
	}
	path := paths[len(open)]
	var restErr error
	writeRest := func(file io.Writer) error {
		restErr = writeNested(paths, append(open, file), fill)
		return restErr
	}
	var err error
	if IsStream(path) {
		err = writeStream(path, writeRest)
	} else {
		err = replace(followLinks(path), writeRest)
	}
	if _, named := errors.AsType[writeError](err); err == nil || named {
		return err
	}
	if restErr != nil { // fill failed, which is told of the main file
		path = paths[0]
	}
	return writeError{path, withoutPath(err)}
}

// A writeError names the file that failed. The writes that enclose that one pass it on unchanged.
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
	file, err := createTemporary(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer removeTemporary(file.Name()) // also if fill panics
	defer file.Close()
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err := fill(file); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return rename(file.Name(), path)
}

// followLinks returns the absolute path of the file that a path leads to, which need not exist.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		// The path is not cleaned first, since link/.. is not the folder that has the link.
		folder, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(folder + "."); err == nil {
			path = filepath.Join(resolved, name)
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		path = target
	}
	return absolute(path)
}

// absolute is [filepath.Abs] for a working folder that may be reached through a link.
func absolute(path string) string {
	if path == "" || os.IsPathSeparator(path[0]) || filepath.VolumeName(path) != "" {
		return path
	}
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return path
	}
	return filepath.Join(folder, path)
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
