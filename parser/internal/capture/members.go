package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/base/prvtext"
)

// A member is a file of a capture.
type member struct {
	path string
	name string // within the folder; empty if the capture is this file alone

	reader       *Reader
	size         int64
	modified     time.Time
	isCompressed bool
	damage       error // why a file that seems to belong to the capture cannot be read
}

func (m member) baseName() string { return filepath.Base(m.path) }

// readers are all that a format has.
type readers []*Reader

var compressionSuffix = regexp.MustCompile(`(?i)\.(gz|zst)$`)

// plainName returns a name in lower case, without the suffix of its compression.
func plainName(name string) string {
	return strings.ToLower(compressionSuffix.ReplaceAllString(name, ""))
}

// forName returns the readers that have a name's suffix.
func (rs readers) forName(name string) readers {
	suffix := filepath.Ext(plainName(name))
	return slices.DeleteFunc(slices.Clone(rs), func(r *Reader) bool { return !slices.Contains(r.Suffixes, suffix) })
}

// sniff returns a file with the first reader that takes its content. If none does, the error is that of the first.
func (rs readers) sniff(fsys fs.FS, path string) (member, error) {
	stat, err := fs.Stat(fsys, path)
	if err != nil {
		return member{}, err
	}
	if !stat.Mode().IsRegular() {
		return member{}, Unrelated("is no regular file")
	}
	m := member{path: path, size: stat.Size(), modified: stat.ModTime()}
	var first error
	for _, reader := range rs {
		in := Input{FS: fsys, Path: path}
		err := in.ReadContent(func(content *prvtext.Reader) error {
			m.isCompressed = content.Compressed
			return reader.Sniff(content.Reader)
		})
		if err == nil {
			m.reader = reader
			return m, nil
		}
		first = cmp.Or(first, err)
	}
	return m, cmp.Or[error](first, Unrelated("is in no known format"))
}

// alone returns the member of a capture that is one file. Its content decides, since files get renamed.
func (rs readers) alone(fsys fs.FS, path string) (member, error) {
	if _, err := fs.Stat(fsys, path); err != nil {
		return member{}, err
	}
	m, err := slices.Concat(rs.forName(path), rs).sniff(fsys, path)
	if err == nil {
		return m, nil
	}
	return member{}, InFile(path, cmp.Or(lookAlike(fsys, path), err))
}

// candidates returns the names in a folder that have a reader's suffix, with numbers in their
// order. A compressed copy of a file does not count again.
func (rs readers) candidates(fsys fs.FS, folder string) ([]string, error) {
	entries, err := fs.ReadDir(fsys, folder)
	seen := map[string]bool{}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		plain := compressionSuffix.ReplaceAllString(name, "")
		if !entry.IsDir() && !isHidden(name) && !seen[plain] && len(rs.forName(name)) > 0 {
			seen[plain] = true
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(padNumbers(a), padNumbers(b)) })
	return names, err
}

// isHidden is true also of the file that macOS leaves beside each that it copies.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

var digits = regexp.MustCompile(`\d+`)

// padNumbers returns a text by which worker10 sorts after worker9.
func padNumbers(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%020s", number) })
}

// inFolder returns the members of a folder, with those that are damaged.
func (rs readers) inFolder(fsys fs.FS, folder string) ([]member, error) {
	names, err := rs.candidates(fsys, folder)
	var members []member
	for _, name := range names {
		path := join(folder, name)
		m, err := rs.forName(name).sniff(fsys, path)
		if _, isUnrelated := errors.AsType[Unrelated](err); isUnrelated {
			continue
		}
		m.path = path
		m.name = name
		m.damage = withoutPath(err)
		members = append(members, m)
	}
	return members, err
}

// hasMember reports whether a folder has a file that a reader takes.
func (rs readers) hasMember(fsys fs.FS, folder string) bool {
	names, _ := rs.candidates(fsys, folder) // A folder that cannot be listed shows none.
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := rs.forName(name).sniff(fsys, join(folder, name))
		return err == nil
	})
}

// join keeps the folder as the user wrote it, since .. after a link must not be cleaned away.
func join(folder, name string) string {
	if folder == "." {
		return name
	}
	if strings.HasSuffix(filepath.ToSlash(folder), "/") {
		return folder + name
	}
	return folder + "/" + name
}

func withoutPath(err error) error {
	if ofPath, is := errors.AsType[*fs.PathError](err); is {
		return ofPath.Err
	}
	return err
}
