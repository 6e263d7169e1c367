package engine

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/parser"
)

// A File is an entry of a folder.
type File struct {
	Name     string
	IsFolder bool
	Size     int64
}

// List returns what a folder has, but for hidden files: folders first, by name.
func List(ctx context.Context, folder string) ([]File, error) {
	return askList(ctx, folder, struct{}{})
}

var askList = aboutFile("list", func(_ context.Context, folder string, _ struct{}) (files []File, _ error) {
	entries, err := os.ReadDir(folder)
	var folders []File
	for _, e := range entries {
		// Stat follows links, of which scratch folders are full.
		switch stat, err := os.Stat(filepath.Join(folder, e.Name())); {
		case err != nil || strings.HasPrefix(e.Name(), "."):
		case stat.IsDir():
			folders = append(folders, File{e.Name(), true, stat.Size()})
		default:
			files = append(files, File{e.Name(), false, stat.Size()})
		}
	}
	byName := func(a, b File) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }
	slices.SortStableFunc(folders, byName)
	slices.SortStableFunc(files, byName)
	return append(folders, files...), err
})

// Stat tells of one file or folder, whose Name is its absolute path on its host.
func Stat(ctx context.Context, path string) (File, error) { return askStat(ctx, path, struct{}{}) }

var askStat = aboutFile("stat", func(_ context.Context, path string, _ struct{}) (File, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	path, err = filepath.Abs(path)
	return File{path, stat.IsDir(), stat.Size()}, err
})

// LoadCfg reads a cfg, which may be on a host.
func LoadCfg(ctx context.Context, path string) (*cfg.File, error) {
	if remote.Host(path) == "" {
		return cfg.Load(path)
	}
	text, err := askText(ctx, path, struct{}{})
	if err != nil {
		return nil, err
	}
	return cfg.Parse(path, strings.NewReader(text))
}

var askText = aboutFile("text", func(_ context.Context, path string, _ struct{}) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, largestSource+1))
	if len(text) > largestSource {
		return "", fmt.Errorf("%s is too large for a cfg", path)
	}
	return string(text), err
})

// IsTrace reports whether a file is named like a trace.
func IsTrace(name string) bool { return parser.IsTrace(name) }
