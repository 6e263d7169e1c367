package engine

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const largestSource = 16 << 20

// A Source is a file of the traced program.
type Source struct {
	Path  string
	Lines []string
}

// ReadSource finds a file that a trace names, anywhere below a folder. Only the
// last part of the name counts, so a trace cannot lead out of the folder. Of
// several such files it takes the one nearest to the top.
func ReadSource(ctx context.Context, folder, name string) (*Source, error) {
	return askSource(ctx, folder, name)
}

var askSource = aboutFile("source", findSource)

func findSource(ctx context.Context, folder, name string) (*Source, error) {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	for folders := []string{folder}; len(folders) > 0; folders = folders[1:] {
		entries, err := os.ReadDir(folders[0])
		if err != nil && folders[0] == folder {
			return nil, err
		}
		for _, e := range entries {
			switch found := filepath.Join(folders[0], e.Name()); {
			case e.IsDir() && !strings.HasPrefix(e.Name(), "."):
				folders = append(folders, found)
			case e.Name() == name && e.Type()&^fs.ModeSymlink == 0:
				return readSource(found)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s is not in %s", name, folder)
}

func readSource(path string) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, largestSource), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	source := &Source{Path: path}
	for line := range strings.Lines(string(text)) {
		source.Lines = append(source.Lines, strings.TrimRight(line, "\r\n"))
	}
	return source, err
}
