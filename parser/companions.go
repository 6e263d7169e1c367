package parser

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/trace"
)

// These bound what a .pcf or .row file can take.
const (
	longestCompanion = 256 << 20
	longestLabel     = 1 << 20
	mostLines        = 1 << 24
)

// A companion is a .pcf or .row file that is being read.
type companion struct {
	*source
	warnings []string
	skipped  int
}

// readCompanions reads the .pcf and .row files beside a trace. Both are
// optional, so trouble with them is only a warning.
func readCompanions(ctx context.Context, fsys fs.FS, info *trace.Info) {
	read := func(suffix string, parse func(*companion)) {
		for _, name := range tracefile.Companions(info.Path, suffix) {
			src, err := openSource(ctx, fsys, name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				info.Warnings = append(info.Warnings, err.Error())
				return
			}
			c := &companion{source: src}
			parse(c)
			src.close()
			info.Warnings = append(info.Warnings, c.warnings...)
			return
		}
	}
	read(".pcf", func(c *companion) { info.Labels = parsePCF(c) })
	read(".row", func(c *companion) { info.Names = parseRow(c, &info.Objects) })
}

// note warns of the line last read.
func (c *companion) note(format string, args ...any) {
	c.warnings = append(c.warnings, c.errorf(format, args...).Error())
}

// skip is like note, for what any number of lines may have wrong.
func (c *companion) skip(format string, args ...any) {
	if c.skipped++; c.skipped <= examples {
		c.note(format, args...)
	}
}

// all yields the lines, as valid UTF-8 without the space around them.
func (c *companion) all() iter.Seq[string] {
	return func(yield func(string) bool) {
		text := &io.LimitedReader{R: c.source, N: longestCompanion}
		scanner, valid := bufio.NewScanner(text), true
		scanner.Buffer(nil, longestLabel)
		if start, _ := c.Peek(4096); bytes.Count(start, []byte("\r")) > 2 && !bytes.Contains(start, []byte("\n")) {
			c.lines++
			c.note("%v; file ignored", errOnlyCR)
			return
		}
		for scanner.Scan() {
			if c.lines++; c.lines > mostLines {
				c.note("the file has more than %d lines; the rest is ignored", mostLines)
				return
			}
			line := string(bytes.TrimSpace(scanner.Bytes()))
			if !utf8.ValidString(line) {
				if line = strings.ToValidUTF8(line, "\ufffd"); valid {
					c.note("the text is not UTF-8, so some letters are lost; save the file as UTF-8")
				}
				valid = false
			}
			if !yield(line) {
				return
			}
		}
		switch err := scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			c.lines++
			c.note("the line is longer than %d MB; the rest is ignored", longestLabel>>20)
		case errors.Is(err, io.ErrUnexpectedEOF):
			c.note("the compressed stream is cut short")
		case err != nil:
			c.note("%v", err)
		case text.N == 0:
			c.note("the file is longer than %d MB; the rest is ignored", longestCompanion>>20)
		}
	}
}

// wantSections warns of a file that has text, and nothing that its format knows.
func (c *companion) wantSections(hasText, found bool, example string) {
	if hasText && !found && len(c.warnings) == 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("%s: no line starts a section, as %q would; file ignored", c.path, example))
	}
}
