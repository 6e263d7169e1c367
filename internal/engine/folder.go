package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A File is an entry of a folder.
type File struct {
	Name     string
	IsFolder bool
	Size     int64
}

// List returns what a folder has, but for hidden files: folders first, by name.
func List(folder string) (files []File, _ error) {
	entries, err := os.ReadDir(folder)
	for _, e := range entries {
		// Stat follows links, of which scratch folders are full.
		if stat, err := os.Stat(filepath.Join(folder, e.Name())); err == nil && !strings.HasPrefix(e.Name(), ".") {
			files = append(files, File{e.Name(), stat.IsDir(), stat.Size()})
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(files, func(a, b File) int {
		return cmp.Or(rank[a.IsFolder]-rank[b.IsFolder], strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
	})
	return files, err
}

// IsTrace reports whether a file is named like a trace.
func IsTrace(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst"), ".prv")
}
