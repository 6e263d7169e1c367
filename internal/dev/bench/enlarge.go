package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// A seed is a small trace in a form that is quick to write again and again:
// the numbers that differ between its copies, and the text between them.
type seed struct {
	trace.Info
	lines [][]part
}

// A part is some fixed text and the number that follows it.
type part struct {
	text   []byte
	role   role
	number int64
}

// A role says how a field of a record differs between copies.
type role int

const (
	fixed role = iota
	cpuField
	taskField
	timeField
)

// rolesByKind gives the roles of the leading fields of a state, an event and a message.
var rolesByKind = map[byte][]role{
	'1': {fixed, cpuField, fixed, taskField, fixed, timeField, timeField},
	'2': {fixed, cpuField, fixed, taskField, fixed, timeField},
	'3': {fixed, cpuField, fixed, taskField, fixed, timeField, timeField, cpuField, fixed, taskField, fixed, timeField, timeField},
}

// moves reports whether a number changes between copies. CPU 0, which means
// none, and a negative time, which means an open end, stay as they are.
func (r role) moves(number int64) bool {
	switch r {
	case cpuField, taskField:
		return number > 0
	case timeField:
		return number >= 0
	}
	return false
}

func readSeed(ctx context.Context, path string) (*seed, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	tr, err := parser.OpenFS(ctx, fstest.MapFS{"seed.prv": {Data: text}, "seed.pcf": {}}, "seed.prv", parser.Options{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s := &seed{Info: tr.Info}
	if s.Count(trace.Application) != 1 || s.Count(trace.Node) == 0 || len(s.Warnings) > 0 {
		return nil, fmt.Errorf("%s: want an undamaged trace of one application, with nodes", path)
	}
	for line := range bytes.Lines(text) {
		if roles, isRecord := rolesByKind[line[0]]; isRecord {
			s.lines = append(s.lines, cutParts(bytes.TrimSpace(line), roles))
		}
	}
	if len(s.lines) == 0 {
		return nil, fmt.Errorf("%s: no line starts with a record", path)
	}
	return s, tr.Close()
}

func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	switch filepath.Ext(path) {
	case ".gz":
		z, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(z)
	case ".zst":
		return zstd.DecodeTo(nil, data)
	}
	return data, nil
}

// cutParts cuts a record at the numbers that differ between copies.
func cutParts(line []byte, roles []role) (parts []part) {
	start := 0 // of the text that is in no part yet
	at := 0    // where the field begins
	fields := bytes.SplitN(line, []byte(":"), len(roles)+1)
	for i, field := range fields[:len(roles)] {
		number, _ := strconv.ParseInt(string(bytes.TrimSpace(field)), 10, 64) // The parser has checked it.
		if roles[i].moves(number) {
			parts = append(parts, part{text: line[start:at], role: roles[i], number: number})
			start = at + len(field)
		}
		at += len(field) + 1
	}
	return append(parts, part{text: line[start:]})
}

// enlarge writes a trace of about size bytes: copies of the seed side by side,
// each with tasks and nodes of its own, repeated in time.
func (s *seed) enlarge(ctx context.Context, w io.Writer, copies int, size int64) error {
	// Later repeats have longer times, so the one in the middle gives the mean size.
	// Which one that is depends on their number, so the estimate is made twice.
	repeats := int64(1)
	for range 2 {
		var middle int64
		for _, line := range s.lines {
			middle += int64(len(s.appendLine(nil, line, copies/2, repeats/2)))
		}
		repeats = max(1, size/(middle*int64(copies)))
	}

	out := bufio.NewWriterSize(w, 1<<20)
	if _, err := out.WriteString(s.header(copies, repeats)); err != nil {
		return err
	}
	for repeat := range repeats {
		for _, line := range s.lines {
			for c := range copies {
				if _, err := out.Write(s.appendLine(out.AvailableBuffer(), line, c, repeat)); err != nil {
					return err
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (s *seed) appendLine(dst []byte, line []part, nthCopy int, repeat int64) []byte {
	for _, p := range line {
		dst = append(dst, p.text...)
		switch p.role {
		case cpuField:
			dst = strconv.AppendInt(dst, p.number+int64(nthCopy*s.Count(trace.CPU)), 10)
		case taskField:
			dst = strconv.AppendInt(dst, p.number+int64(nthCopy*s.Count(trace.Task)), 10)
		case timeField:
			dst = strconv.AppendInt(dst, p.number+repeat*s.End, 10)
		}
	}
	return append(dst, '\n')
}

func (s *seed) header(copies int, repeats int64) string {
	var nodes, tasks []string
	for range copies {
		for task, node := range s.TaskNode {
			threads := s.FirstThread[task+1] - s.FirstThread[task]
			tasks = append(tasks, fmt.Sprintf("%d:%d", threads, len(nodes)+node+1))
		}
		for node := range s.Count(trace.Node) {
			nodes = append(nodes, strconv.Itoa(s.FirstCPU[node+1]-s.FirstCPU[node]))
		}
	}
	unit := map[trace.Unit]string{trace.Nanoseconds: "_ns", trace.Milliseconds: "_ms"}[s.Unit]
	return fmt.Sprintf("#Paraver (%s):%d%s:%d(%s):1:%d(%s),0\n",
		s.Date, repeats*s.End, unit, len(nodes), strings.Join(nodes, ","), len(tasks), strings.Join(tasks, ","))
}
