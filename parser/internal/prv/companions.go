package prv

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
	maxCompanionSize  = 256 << 20
	maxCompanionLine  = 1 << 20
	maxCompanionLines = 1 << 24
)

// A companion is a .pcf or .row file that is being read.
type companion struct {
	*source
	warnings []string
	skipped  int
	notUTF8  bool
}

// findCompanion returns the path of a trace's .pcf or .row file.
func findCompanion(fsys fs.FS, tracePath, suffix string) (path string, ok bool) {
	for _, path := range tracefile.Companions(tracePath, suffix) {
		if _, err := fs.Stat(fsys, path); !errors.Is(err, fs.ErrNotExist) {
			return path, true
		}
	}
	return "", false
}

// readCompanions reads the .pcf and .row files beside a trace. Both are
// optional, so trouble with them is only a warning.
func readCompanions(ctx context.Context, fsys fs.FS, info *trace.Info) {
	if path, ok := findCompanion(fsys, info.Path, ".pcf"); ok {
		warnings := readCompanion(ctx, fsys, path, func(c *companion) { info.Labels = parsePCF(c) })
		info.Warnings = append(info.Warnings, warnings...)
	} else {
		info.Warnings = append(info.Warnings, info.Path+": its .pcf is missing, so values show as numbers")
	}
	if path, ok := findCompanion(fsys, info.Path, ".row"); ok {
		warnings := readCompanion(ctx, fsys, path, func(c *companion) { info.Names = parseRow(c, &info.Objects) })
		info.Warnings = append(info.Warnings, warnings...)
	}
}

func readCompanion(ctx context.Context, fsys fs.FS, path string, parse func(*companion)) (warnings []string) {
	src, err := openSource(ctx, fsys, path)
	if err != nil {
		return []string{err.Error()}
	}
	defer src.close()
	c := &companion{source: src}
	parse(c)
	if c.skipped > maxSkipsNamed {
		c.warnings = append(c.warnings, fmt.Sprintf("%s: %d lines or sections in all were skipped", path, c.skipped))
	}
	return c.warnings
}

// warn warns of the line last read.
func (c *companion) warn(format string, args ...any) {
	c.warnings = append(c.warnings, c.errorf(format, args...).Error())
}

// maxSkipsNamed keeps a damaged file from flooding the user with warnings.
const maxSkipsNamed = 10

// skip warns of a line, for what any number of lines may have wrong.
func (c *companion) skip(line int64, format string, args ...any) {
	c.skipped++
	if c.skipped <= maxSkipsNamed {
		c.warnings = append(c.warnings, fmt.Sprintf("%s:%d: %s", c.path, line, fmt.Sprintf(format, args...)))
	}
}

// lines yields the lines, as valid UTF-8 without the space around them.
func (c *companion) lines() iter.Seq[string] {
	return func(yield func(string) bool) {
		if c.hasOnlyCR() {
			c.Line++
			c.warn("%v; file ignored", errOnlyCR)
			return
		}
		text := &io.LimitedReader{R: c.source, N: maxCompanionSize}
		scanner := bufio.NewScanner(text)
		scanner.Buffer(nil, maxCompanionLine)
		for scanner.Scan() {
			c.Line++
			if c.Line > maxCompanionLines {
				c.warn("the file has more than %d lines; the rest is ignored", maxCompanionLines)
				return
			}
			if !yield(c.clean(scanner.Text())) {
				return
			}
		}
		switch err := scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			c.Line++
			c.warn("the line is longer than %d MB; the rest is ignored", maxCompanionLine>>20)
		case errors.Is(err, io.ErrUnexpectedEOF):
			c.warn("the compressed stream is cut short")
		case err != nil:
			c.warn("%v", err)
		case text.N == 0:
			c.warn("the file is longer than %d MB; the rest is ignored", maxCompanionSize>>20)
		}
	}
}

// hasOnlyCR reports whether the first lines end in CR alone.
func (c *companion) hasOnlyCR() bool {
	start, _ := c.Peek(4096)
	return bytes.Count(start, []byte("\r")) > 2 && !bytes.Contains(start, []byte("\n"))
}

// clean trims a line and makes it valid UTF-8. It warns of the first that is not.
func (c *companion) clean(line string) string {
	line = strings.TrimSpace(line)
	if utf8.ValidString(line) {
		return line
	}
	if !c.notUTF8 {
		c.warn("the text is not UTF-8, so some letters are lost; save the file as UTF-8")
		c.notUTF8 = true
	}
	return strings.ToValidUTF8(line, "\ufffd")
}

// warnOfNoSections is for a file that has text, and nothing that its format knows.
// An earlier warning would explain that better.
func (c *companion) warnOfNoSections(example string) {
	if len(c.warnings) == 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("%s: no line starts a section, as %q would; file ignored", c.path, example))
	}
}
