package files

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Source is a file of the traced program.
type Source struct {
	Path  string
	Lines []string
}

// sourceName matches those of the languages that are traced.
var sourceName = regexp.MustCompile(`(?i)\.(c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|inc|inl|tpp|f|for|ftn|f\d\d|cu|cuh|hip|cl|py|jl|rs|go|java)$`)

// ReadRecordedSource reads a file at the path that a trace gives. As anyone may
// have written the trace, it takes only a regular file that is named like source.
func ReadRecordedSource(path string) (*Source, error) {
	if !sourceName.MatchString(path) || !isRegular(path) {
		return nil, fmt.Errorf("%s is no source file", path)
	}
	return readSource(path)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// FindSource finds a file that a trace names, anywhere below a folder, and never
// outside it. Of several such files it takes the one whose path ends most like
// the recorded one, and else the one nearest to the top.
func FindSource(ctx context.Context, top, recorded string) (*Source, error) {
	parts := strings.FieldsFunc(recorded, func(r rune) bool { return r == '/' || r == '\\' })
	name := ""
	for i := range parts {
		name = filepath.Join(parts[i:]...)
		if found := filepath.Join(top, name); filepath.IsLocal(name) && isRegular(found) {
			return readSource(found)
		}
	}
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
