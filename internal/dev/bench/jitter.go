package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
)

// Copies of a real trace have the same times on many threads, which flatters every
// merge and every cache. In the jittered trace, no two ranks have the same times.

const (
	jitterRanks = 4096
	// jitterIterationSize is about the bytes of one iteration of all ranks.
	jitterIterationSize = 2e6
)

// A jitterCall is a call to MPI, as Extrae writes it.
type jitterCall struct{ state, eventType, value int }

var (
	jitterSend      = jitterCall{4, 50000001, 1}
	jitterReceive   = jitterCall{3, 50000001, 2}
	jitterAllreduce = jitterCall{13, 50000002, 10}
)

// A jitter makes a run in which each rank computes, passes a message around a ring, and joins a reduction.
type jitter struct {
	random *rand.Rand
	now    [jitterRanks]int64
	lines  []timedLine // of the current iteration
}

type timedLine struct {
	time int64
	text string
}

// about returns a length within half of a usual one.
func (j *jitter) about(usual int64) int64 { return usual/2 + j.random.Int64N(usual) }

func (j *jitter) add(kind, rank int, time int64, format string, args ...any) {
	text := fmt.Sprintf("%d:%d:1:%d:1:%d:", kind, rank+1, rank+1, time) + fmt.Sprintf(format, args...)
	j.lines = append(j.lines, timedLine{time, text})
}

func (j *jitter) stay(rank, state int, end int64) {
	j.add(1, rank, j.now[rank], "%d:%d\n", end, state)
	j.now[rank] = end
}

func (j *jitter) compute(rank int, usual int64) { j.stay(rank, 1, j.now[rank]+j.about(usual)) }

func (j *jitter) call(rank int, c jitterCall, end int64) {
	j.add(2, rank, j.now[rank], "%d:%d\n", c.eventType, c.value)
	j.stay(rank, c.state, end)
	j.add(2, rank, end, "%d:0\n", c.eventType)
}

func (j *jitter) iterate() {
	var sends [jitterRanks]struct{ begin, end int64 }
	for rank := range jitterRanks {
		j.compute(rank, 100_000)
		sends[rank].begin = j.now[rank]
		j.call(rank, jitterSend, j.now[rank]+j.about(500))
		sends[rank].end = j.now[rank]
		j.compute(rank, 300)
	}
	for rank := range jitterRanks {
		from := (rank + jitterRanks - 1) % jitterRanks
		posted := j.now[rank]
		j.call(rank, jitterReceive, max(posted, sends[from].end)+j.about(900))
		j.add(3, from, sends[from].begin, "%d:%d:1:%d:1:%d:%d:%d:1\n", sends[from].end, rank+1, rank+1, posted, j.now[rank], j.about(4000))
		j.compute(rank, 20_000)
	}
	last := slices.Max(j.now[:])
	for rank := range jitterRanks {
		j.call(rank, jitterAllreduce, last+j.about(2000))
	}
}

// writeJitter writes such a trace of about size bytes. Its labels are those of the demo trace.
func writeJitter(ctx context.Context, w io.Writer, size int64) error {
	const longestIteration = 190_000
	iterations := max(1, size/jitterIterationSize)
	out := bufio.NewWriterSize(w, 1<<20)
	ranks := strings.TrimSuffix(strings.Repeat("1:1,", jitterRanks), ",")
	_, _ = fmt.Fprintf(out, "#Paraver (01/01/2026 at 00:00):%d_ns:1(%d):1:%d(%s)\n", iterations*longestIteration, jitterRanks, jitterRanks, ranks)
	j := &jitter{random: rand.New(rand.NewPCG(1, 1))}
	for i := range iterations {
		j.iterate()
		slices.SortStableFunc(j.lines, func(a, b timedLine) int { return cmp.Compare(a.time, b.time) })
		// The next iteration begins before this one has ended everywhere, so the last lines wait for it.
		next := slices.Min(j.now[:])
		written := 0
		for ; written < len(j.lines) && (j.lines[written].time < next || i == iterations-1); written++ {
			_, _ = out.WriteString(j.lines[written].text) // Flush returns the error.
		}
		j.lines = slices.Delete(j.lines, 0, written)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return out.Flush()
}
