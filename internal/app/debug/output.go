package debug

import (
	"bytes"
	"slices"
	"strings"
)

// A Line is one of the job's output.
type Line struct {
	Rank int // or [Launcher]
	Text string
}

// Launcher stands for the rank of the lines that come through the launcher: its own, and those of the ranks that run free.
const Launcher = -1

// MaxLines is how many lines of output are kept.
const MaxLines = 20_000

// maxLineLength is where a longer line is broken.
const maxLineLength = 4096

// An output keeps the last lines of a job.
type output struct {
	lines   []Line
	count   int            // of all lines so far
	partial map[int][]byte // by rank, the line that has not ended
}

func (o *output) write(rank int, data []byte) {
	if o.partial == nil {
		o.partial = map[int][]byte{}
	}
	for piece := range bytes.Lines(data) {
		o.partial[rank] = append(o.partial[rank], piece...)
		if bytes.HasSuffix(piece, []byte("\n")) || len(o.partial[rank]) >= maxLineLength {
			o.flush(rank)
		}
	}
}

// flush ends the line that a rank has begun, if there is one.
func (o *output) flush(rank int) {
	for piece := range slices.Chunk(o.partial[rank], maxLineLength) {
		o.lines = append(o.lines, Line{Rank: rank, Text: strings.TrimRight(string(piece), "\r\n")})
		o.count++
	}
	delete(o.partial, rank)
	o.lines = o.lines[max(0, len(o.lines)-MaxLines):]
}

// since returns the lines after the first so many, as far as they are kept.
func (o *output) since(seen int) []Line {
	unseen := min(max(0, o.count-seen), len(o.lines))
	return slices.Clone(o.lines[len(o.lines)-unseen:])
}
