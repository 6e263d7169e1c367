package files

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

// A Source is a file of the traced program.
type Source struct {
	Path  string
	Lines []string
}

// FindSource finds a file that a trace names, anywhere below a folder. Only the
// last part of the name counts, so a trace cannot lead out of the folder. Of
// several such files it takes the one nearest to the top.
func FindSource(ctx context.Context, top, name string) (*Source, error) {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	queue := []string{top}
	for len(queue) > 0 {
		folder := queue[0]
		queue = queue[1:]
		entries, err := os.ReadDir(folder)
		if err != nil && folder == top {
			return nil, err
		}
		for _, entry := range entries {
			found := filepath.Join(folder, entry.Name())
			isFileOrLink := entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink
			switch {
			case entry.IsDir() && !strings.HasPrefix(entry.Name(), "."):
				queue = append(queue, found)
			case entry.Name() == name && isFileOrLink:
				return readSource(found)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s is not in %s", name, top)
}

func readSource(path string) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxText), decoder))
	source := &Source{Path: path}
	for line := range strings.Lines(string(text)) {
		source.Lines = append(source.Lines, strings.TrimRight(line, "\r\n"))
	}
	return source, err
}
