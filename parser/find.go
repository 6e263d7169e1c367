package parser

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/parser/internal/archive"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// disk is the operating system's files. Unlike [os.DirFS], it takes any path.
type disk struct{}

func (disk) Open(name string) (fs.File, error)          { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

// find returns the path and the format of the trace that a name stands for.
func find(fsys fs.FS, name string) (string, *importer.Format, error) {
	path, err := resolve(fsys, name)
	if err != nil {
		return "", nil, err
	}
	format := recognize(fsys, path)
	if format == nil {
		return "", nil, fmt.Errorf("%s: is no trace in a known format", path)
	}
	return path, format, nil
}

// resolve follows a folder, a companion or an incomplete name to its trace. It
// returns any other path as it is, and opening that will say what is wrong.
func resolve(fsys fs.FS, path string) (string, error) {
	stat, err := fs.Stat(fsys, path)
	if errors.Is(err, fs.ErrNotExist) {
		// The shell completes a name only up to the suffix.
		if found := tracesWithStem(fsys, path); len(found) == 1 {
			return found[0], nil
		}
		// The trace of a recording takes the place of its folder.
		if found := tracesWithStem(fsys, recordingStem(path)); len(found) == 1 {
			return found[0], nil
		}
	}
	stem, isCompanion := cutCompanionSuffix(path)
	switch {
	case err != nil:
		return path, nil
	case stat.IsDir():
		return resolveFolder(fsys, path)
	case isCompanion:
		return only(tracesWithStem(fsys, stem), path, "is no trace, and none of its name lies beside it")
	case isProfile(path):
		return "", fmt.Errorf("%s: is a Cube profile, which has no events in time; prvlens profile reads it", path)
	}
	return path, nil
}

// recordingStem returns the path of a recording's folder without its suffix, given that path or its anchor's.
func recordingStem(path string) string {
	if strings.HasSuffix(path, tracefile.AnchorSuffix) {
		path = filepath.Dir(path)
	}
	return strings.TrimSuffix(path, tracefile.FolderSuffix)
}

const noTraceInFolder = "is a folder with no .prv or .otf2 file in it, nor a profiler's capture"

func resolveFolder(fsys fs.FS, folder string) (string, error) {
	prefix := prefixOf(fsys, folder)
	found, err := tracesIn(fsys, prefix)
	if err != nil {
		return "", err
	}
	if len(found) == 0 && prefix != "" {
		// An archive's folder of events has the name of its anchor.
		beside := tracesWithStem(fsys, prefix[:len(prefix)-1])
		found = slices.DeleteFunc(beside, func(path string) bool { return !archive.Format.Recognize(fsys, path) })
	}
	if len(found) == 0 {
		// A profiler's files count only where nothing else does, since a .json lies beside many a trace.
		if recognize(fsys, folder) != nil {
			return folder, nil
		}
		if profile := profileIn(fsys, prefix); profile != "" {
			return "", fmt.Errorf("%s: %s; to read its Cube profile, name %s", folder, noTraceInFolder, profile)
		}
		if reason := captures.WhyNot(fsys, folder); reason != nil {
			return "", fmt.Errorf("%s: %s; %w", folder, noTraceInFolder, reason)
		}
	}
	return only(found, folder, noTraceInFolder)
}

// prefixOf returns what the paths of a folder's files start with. Unlike
// [filepath.Join], it keeps the folder as the user wrote it.
func prefixOf(fsys fs.FS, folder string) string {
	if _, onDisk := fsys.(disk); !onDisk {
		return strings.TrimPrefix(folder+"/", "./")
	}
	trimmed := strings.TrimRight(filepath.ToSlash(folder), "/")
	return folder[:len(trimmed)] + string(filepath.Separator)
}

// only returns the one trace that was found for a path.
func only(found []string, path, ifNone string) (string, error) {
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%s: %s", path, ifNone)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%s: stands for %d traces; name one, such as %s or %s", path, len(found), found[0], found[1])
}

// tracesWithStem returns the traces whose path is stem and a suffix. The stem
// may have the suffix's dot.
func tracesWithStem(fsys fs.FS, stem string) []string {
	prefix, _ := filepath.Split(stem)
	found, _ := tracesIn(fsys, prefix) // A folder that cannot be listed shows none.
	return slices.DeleteFunc(found, func(path string) bool {
		own, _ := cutTraceSuffix(path)
		return own != stem && own+"." != stem
	})
}

// entriesIn lists the folder that prefix starts paths with.
func entriesIn(fsys fs.FS, prefix string) ([]fs.DirEntry, error) {
	folder := prefix
	if _, onDisk := fsys.(disk); !onDisk || prefix == "" {
		folder = filepath.ToSlash(filepath.Clean(prefix))
	}
	return fs.ReadDir(fsys, folder)
}

func isProfile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cubex") }

// profileIn returns the first Cube profile of a folder, or "". Unless told to trace, Score-P writes only that.
func profileIn(fsys fs.FS, prefix string) string {
	entries, _ := entriesIn(fsys, prefix) // A folder that cannot be listed shows none.
	for _, entry := range entries {
		if isProfile(entry.Name()) {
			return prefix + entry.Name()
		}
	}
	return ""
}

// tracesIn lists the traces in the folder that prefix starts paths with. A
// compressed copy of one does not count again.
func tracesIn(fsys fs.FS, prefix string) ([]string, error) {
	entries, err := entriesIn(fsys, prefix)

	type key struct {
		stem   string
		format *importer.Format
	}
	seen := map[key]bool{}
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		stem, format := cutTraceSuffix(name)
		isMetadata := strings.HasPrefix(name, "._") // macOS leaves one beside each file that it copies.
		if format == nil || entry.IsDir() || isMetadata || seen[key{stem, format}] {
			continue
		}
		seen[key{stem, format}] = true
		paths = append(paths, prefix+name)
	}
	return paths, err
}
