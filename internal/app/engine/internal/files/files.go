// Package files lists the folders of this machine, and reads its cfgs and source
// files. The engine offers the same for any host.
package files

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxText is the most bytes that are read of a cfg or a source file.
const maxText = 16 << 20

// A File is an entry of a folder.
type File struct {
	Name     string
	IsFolder bool
	Size     int64
}

// List returns what a folder has, but for hidden files: folders first, by name.
func List(folder string) ([]File, error) {
	entries, err := os.ReadDir(folder)
	var folders, files []File
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		// Stat follows links, of which scratch folders are full.
		info, err := os.Stat(filepath.Join(folder, entry.Name()))
		if err != nil {
			continue
		}
		file := File{Name: entry.Name(), IsFolder: info.IsDir(), Size: info.Size()}
		if file.IsFolder {
			folders = append(folders, file)
		} else {
			files = append(files, file)
		}
	}
	byName := func(a, b File) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }
	slices.SortStableFunc(folders, byName)
	slices.SortStableFunc(files, byName)
	return append(folders, files...), err
}

// Stat describes one file or folder, whose Name is its absolute path.
func Stat(path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	path, err = filepath.Abs(path)
	return File{Name: path, IsFolder: info.IsDir(), Size: info.Size()}, err
}

// ReadCfg returns the text of a cfg.
func ReadCfg(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxText+1))
	if len(text) > maxText {
		return "", fmt.Errorf("%s is too large for a cfg", path)
	}
	return string(text), err
}
