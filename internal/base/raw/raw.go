// Package raw reads the files that the recorder writes, as docs/recordings.md describes them.
//
// A recording is a folder. Its anchor file has the command. Each process adds a text file of
// facts, and a stream of records for each of its threads. The job may still be writing, or
// have been killed at any point, so every file is good up to its last whole line or record.
package raw

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// version is that of the format. Every file names it in its first line.
const version = 1

// A Recording is what its folder holds, but for the records.
type Recording struct {
	Command   string
	Processes []*Process // in the order of their start
	// Files has the paths of all facts and streams.
	Files []string
}

// Open reads the anchor and the facts beside it.
func Open(ctx context.Context, fsys fs.FS, anchor string) (*Recording, error) {
	r := new(Recording)
	err := readLines(fsys, anchor, "recording", func(key, value string) error {
		if key == "command" {
			r.Command = value
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	prefix, _ := filepath.Split(anchor)
	entries, err := fs.ReadDir(fsys, filepath.Dir(anchor))
	if err != nil {
		return nil, err
	}
	streams := streamsByProcess(entries)
	for _, entry := range entries {
		stem, isFacts := strings.CutSuffix(entry.Name(), ".facts")
		if !isFacts || strings.HasPrefix(stem, ".") { // macOS leaves a hidden file beside each that it copies.
			continue
		}
		p, err := readProcess(fsys, prefix+entry.Name())
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if p.Start == (Moment{}) {
			continue // It was killed before it had told its start, and so has no records.
		}
		for _, number := range streams[stem] {
			p.Streams = append(p.Streams, StreamFile{Path: fmt.Sprint(prefix, stem, ".", number), IsFirst: number == 0})
			r.Files = append(r.Files, p.Streams[len(p.Streams)-1].Path)
		}
		r.Files = append(r.Files, p.Path)
		r.Processes = append(r.Processes, p)
	}
	slices.SortStableFunc(r.Processes, func(a, b *Process) int { return cmp.Compare(a.Start.Real, b.Start.Real) })
	return r, nil
}

// streamsByProcess returns the numbers of each process's streams, ascending.
func streamsByProcess(entries []fs.DirEntry) map[string][]int {
	streams := map[string][]int{}
	for _, entry := range entries {
		stem, suffix, _ := strings.Cut(entry.Name(), ".")
		if number, err := strconv.Atoi(suffix); err == nil && suffix == strconv.Itoa(number) {
			streams[stem] = append(streams[stem], number)
		}
	}
	for _, numbers := range streams {
		slices.Sort(numbers)
	}
	return streams
}

// checkHeader checks the first line of a file of some sort.
func checkHeader(line, sort string) error {
	text, isOurs := strings.CutPrefix(strings.TrimSpace(line), "prvlens "+sort+" ")
	number, err := strconv.Atoi(text)
	switch {
	case !isOurs || err != nil || number < 1:
		return fmt.Errorf("does not begin with \"prvlens %s\" and a version, so the recorder did not write it", sort)
	case number > version:
		return fmt.Errorf("has version %d of the format, and this prvlens reads up to version %d; open it with a newer prvlens", number, version)
	}
	return nil
}

// readLines gives the key and the value of each whole line after the header to use.
func readLines(fsys fs.FS, path, sort string, use func(key, value string) error) error {
	const maxSize = 16 << 20
	file, err := fsys.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReader(io.LimitReader(file, maxSize))
	for number := 1; ; number++ {
		line, err := lines.ReadString('\n')
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case number == 1:
			err = checkHeader(strings.TrimPrefix(line, "\ufeff"), sort)
		default:
			key, value, _ := strings.Cut(strings.TrimSpace(strings.ToValidUTF8(line, "\ufffd")), " ")
			err = use(key, strings.TrimSpace(value))
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
}
