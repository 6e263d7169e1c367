package debug

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/producer"
)

// ReadSource returns the lines of one of the program's files, from the job's folder of sources or else from the job's host.
func (j Job) ReadSource(ctx context.Context, file string) ([]string, error) {
	source, err := engine.ReadSource(ctx, j.Sources, remote.Host(j.Folder), producer.Line{File: file})
	switch {
	case err != nil && j.Sources == "":
		return nil, fmt.Errorf("%s cannot be read; if it has moved, name its folder with --sources", file)
	case err != nil:
		return nil, err
	}
	var lines []string
	for _, line := range source.Lines {
		lines = append(lines, Printable(line))
	}
	return lines, nil
}

// Printable expands the tabs of a line, and replaces what would steer a terminal.
func Printable(line string) string {
	const tabWidth = 4
	var text []rune
	for _, r := range line {
		switch {
		case r == '\t':
			text = append(text, []rune(strings.Repeat(" ", tabWidth-len(text)%tabWidth))...)
		case unicode.IsControl(r):
			text = append(text, unicode.ReplacementChar)
		default:
			text = append(text, r)
		}
	}
	return string(text)
}
