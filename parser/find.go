package parser

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prvlens/prvlens/internal/base/tracefile"
)

var (
	traceName = regexp.MustCompile(`(?i)\.(prv(\.gz|\.zst)?|otf2)$`)
	// besideName matches the files that come with a trace.
	besideName = regexp.MustCompile(`(?i)\.((pcf|row)(\.gz|\.zst)?|def)$`)
)

// IsTrace reports whether a file's name is that of a trace: a .prv file, plain
// or compressed, or the anchor file of an OTF2 archive.
func IsTrace(name string) bool { return traceName.MatchString(name) }

func isArchive(name string) bool { return strings.EqualFold(filepath.Ext(name), ".otf2") }

// disk is the operating system's files. Unlike [os.DirFS], it takes any path.
type disk struct{}

func (disk) Open(name string) (fs.File, error)          { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

// find returns the trace that a path stands for.
func find(fsys fs.FS, path string) (string, error) {
	stat, err := fs.Stat(fsys, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if found := namesakes(fsys, path); len(found) == 1 { // as the shell completes it, up to the suffix
			return found[0], nil
		}
	case err != nil:
	case stat.IsDir():
		return findIn(fsys, path)
	case besideName.MatchString(path):
		return only(namesakes(fsys, besideName.ReplaceAllString(path, "")), path, "is no trace, and none of its name lies beside it")
	case strings.EqualFold(filepath.Ext(path), ".cubex"):
		return "", fmt.Errorf("%s: is a Cube profile, which has no events in time; prvlens profile reads it", path)
	}
	return path, nil // opening it will say what is wrong
}

func findIn(fsys fs.FS, folder string) (string, error) {
	isSeparator := func(r rune) bool { return r < utf8.RuneSelf && os.IsPathSeparator(byte(r)) }
	prefix := strings.TrimRightFunc(folder, isSeparator) + string(filepath.Separator)
	if _, onDisk := fsys.(disk); !onDisk {
		prefix = strings.TrimPrefix(folder+"/", "./")
	}
	found, err := tracesIn(fsys, prefix)
	if err != nil {
		return "", err
	}
	if len(found) == 0 { // an archive's folder of events has its anchor's name
		found = slices.DeleteFunc(namesakes(fsys, prefix[:max(0, len(prefix)-1)]), func(name string) bool { return !isArchive(name) })
	}
	return only(found, folder, "is a folder with no .prv or .otf2 file in it")
}

func only(found []string, path, ifNone string) (string, error) {
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%s: %s", path, ifNone)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%s: stands for %d traces; name one, such as %s or %s", path, len(found), found[0], found[1])
}

// namesakes returns the traces whose path is stem and a suffix.
func namesakes(fsys fs.FS, stem string) []string {
	prefix, _ := filepath.Split(stem)
	found, _ := tracesIn(fsys, prefix) // a folder that cannot be listed shows none
	return slices.DeleteFunc(found, func(path string) bool {
		own := traceName.ReplaceAllString(path, "")
		return own != stem && own+"." != stem
	})
}

// tracesIn lists the traces in the folder that prefix starts paths with. A
// compressed copy of one does not count again.
func tracesIn(fsys fs.FS, prefix string) (paths []string, err error) {
	folder := prefix
	if _, onDisk := fsys.(disk); !onDisk || prefix == "" {
		folder = filepath.ToSlash(filepath.Clean(prefix))
	}
	entries, err := fs.ReadDir(fsys, folder)
	seen := map[string]bool{}
	for _, entry := range entries {
		name := entry.Name()
		// macOS leaves a file "._NAME" beside each that it copies.
		if stem := tracefile.Stem(name); IsTrace(name) && !entry.IsDir() && !strings.HasPrefix(name, "._") && !seen[stem] {
			paths, seen[stem] = append(paths, prefix+name), true
		}
	}
	return paths, err
}
