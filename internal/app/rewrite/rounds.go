package rewrite

import (
	"cmp"
	"context"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/room"
)

// The text of a trace is written in rounds, each of which covers a span of time. All
// cores edit and format the threads' records of that span. One core then merges
// their lines, while the others go on to the next rounds.
//
// The span follows the density of the records, so that rounds have about one size.
// Where the density leaps, a round stops early, and lines that it formatted too far
// ahead wait for later rounds. The result is that of one merge of all records.

// roundSizePerCore is the text that a round aims to give each core. Tests lower it.
var roundSizePerCore = 256 << 10

const (
	// A round visits every thread, which must be worth some lines of each.
	roundSizePerThread = 512
	// A round stops early at this many times its size.
	maxOvershoot = 4
	// So many cores merge faster than one can write.
	maxRoundsAtOnce = 8
)

// A place is where a line stands in the result: by time, and by thread at equal times.
type place struct {
	time   int64
	thread int
}

var endOfAll = place{time: never, thread: math.MaxInt}

func (p place) isAfter(other place) bool {
	return p.time > other.time || p.time == other.time && p.thread > other.thread
}

func earlier(a, b place) place {
	if a.isAfter(b) {
		return b
	}
	return a
}

// An excerpt is some lines of one thread.
type excerpt struct {
	thread int
	text   []byte
	groups []lineGroup
}

// A lineGroup is the lines of an excerpt that have one time.
type lineGroup struct {
	time int64
	size int
}

// cut divides an excerpt into the lines up to a place, and the rest.
func (e excerpt) cut(last place) (head, rest excerpt) {
	groups, size := 0, 0
	for groups < len(e.groups) && !(place{e.groups[groups].time, e.thread}).isAfter(last) {
		size += e.groups[groups].size
		groups++
	}
	return excerpt{e.thread, e.text[:size], e.groups[:groups]}, excerpt{e.thread, e.text[size:], e.groups[groups:]}
}

// A sheet holds what one core formats in one round.
type sheet struct {
	formatter
	text     []byte
	groups   []lineGroup
	excerpts []excerpt
	next     place // of the first record that its lanes have left
}

// A roundWriter writes the lines of a stream.
type roundWriter struct {
	stream
	cores   int // that format
	size    int // of a round
	sheets  sync.Pool
	waiting []excerpt // formatted too far ahead, the oldest first

	// The cores of a round share these fields.
	until    int64 // its last time
	nextLane atomic.Int64
	room     atomic.Int64 // the bytes until it stops early
}

// writeLines writes the records of a stream as text.
func (s stream) writeLines(ctx context.Context, out io.Writer, lines *formatter) error {
	cores := min(len(s.lanes), runtime.GOMAXPROCS(0))
	w := &roundWriter{stream: s, cores: cores, size: max(roundSizePerCore*cores, roundSizePerThread*len(s.lanes))}
	w.sheets.New = func() any { return &sheet{formatter: formatter{objects: lines.objects}} }

	const memoryPerRound = 32 // times its size, which leaves most of the memory to all else
	roundsAtOnce := min(maxRoundsAtOnce, runtime.GOMAXPROCS(0), int(room.Memory()/memoryPerRound/int64(w.size)))
	isEmpty := true
	merges := newPipeline(ctx, max(1, roundsAtOnce), func(text []byte) error {
		isEmpty = isEmpty && len(text) == 0
		_, err := out.Write(text)
		return err
	})
	if err := cmp.Or(w.run(ctx, merges), merges.wait()); err != nil {
		return err
	}
	if isEmpty {
		return s.ifEmpty
	}
	return nil
}

func (w *roundWriter) run(ctx context.Context, merges *pipeline) error {
	var next place
	for span := int64(1); next != endOfAll; {
		w.until = next.time + min(span-1, never-next.time)
		sheets, err := w.format(ctx)
		if err != nil {
			return err
		}
		next = endOfAll
		size := 0
		for _, s := range sheets {
			next = earlier(next, s.next)
			size += len(s.text)
			w.waiting = append(w.waiting, s.excerpts...)
		}
		span = w.nextSpan(span, size)

		due := w.takeUpTo(next)
		if len(w.waiting) > 0 {
			sheets = nil // Waiting lines may lie on them.
		}
		err = merges.add(func(text []byte) []byte {
			text = appendMerged(text, due)
			for _, s := range sheets {
				w.sheets.Put(s)
			}
			return text
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// nextSpan returns the span that would have given the last round its size, but at most doubles it.
func (w *roundWriter) nextSpan(span int64, size int) int64 {
	const maxSpan = 1 << 61
	factor := min(2, float64(w.size)/float64(size))
	return int64(min(max(1, factor*float64(span)+0.5), maxSpan))
}

// takeUpTo returns the waiting lines up to a place.
func (w *roundWriter) takeUpTo(last place) (due []excerpt) {
	due = w.waiting
	w.waiting = nil
	for i, e := range due {
		if end := (place{e.groups[len(e.groups)-1].time, e.thread}); end.isAfter(last) {
			due[i], e = e.cut(last)
			w.waiting = append(w.waiting, e)
		}
	}
	return due
}

// format formats the records of a round, on all cores.
func (w *roundWriter) format(ctx context.Context) ([]*sheet, error) {
	w.nextLane.Store(0)
	w.room.Store(int64(maxOvershoot * w.size))
	sheets := make([]*sheet, w.cores)
	lanesPerTurn := len(w.lanes)/len(sheets)/16 + 1
	cores, coresCtx := panics.WithContext(ctx)
	for i := range sheets {
		s := w.sheets.Get().(*sheet)
		s.clear()
		sheets[i] = s
		cores.Go(func() error { return w.fill(coresCtx, s, lanesPerTurn) })
	}
	err := cores.Wait()
	return sheets, cmp.Or(ctx.Err(), err)
}

func (s *sheet) clear() {
	s.text = s.text[:0]
	s.groups = s.groups[:0]
	s.excerpts = s.excerpts[:0]
	s.next = endOfAll
}

// fill gives a sheet the round's records of the lanes that no other has taken.
func (w *roundWriter) fill(ctx context.Context, s *sheet, lanesPerTurn int) error {
	for ctx.Err() == nil {
		first := int(w.nextLane.Add(int64(lanesPerTurn))) - lanesPerTurn
		if first >= len(w.lanes) {
			break
		}
		for thread := first; thread < min(first+lanesPerTurn, len(w.lanes)); thread++ {
			w.addExcerpt(s, thread)
			if err := w.lanes[thread].err; err != nil {
				return err
			}
		}
	}
	return nil
}

// addExcerpt formats the round's records of one lane. Even in a round that has no room left, it takes one.
func (w *roundWriter) addExcerpt(s *sheet, thread int) {
	const countedAtOnce = 16 << 10 // bytes, so that the cores seldom write to the same counter
	l := &w.lanes[thread]
	start, firstGroup := len(s.text), len(s.groups)
	hasRoom := true
	r := w.next(l)
	for ; r != nil && hasRoom && max(l.latest, r.time) <= w.until; r = w.next(l) {
		// A record that an editor has put out of order stays behind the one before it.
		l.latest = max(l.latest, r.time)
		if len(s.groups) == firstGroup || s.groups[len(s.groups)-1].time != l.latest {
			s.groups = append(s.groups, lineGroup{time: l.latest})
		}
		before := len(s.text)
		s.text = s.append(s.text, r)
		s.groups[len(s.groups)-1].size += len(s.text) - before
		l.pop()
		if steps := len(s.text)/countedAtOnce - before/countedAtOnce; steps > 0 {
			w.room.Add(int64(-steps * countedAtOnce))
		}
		hasRoom = w.room.Load() > 0
	}
	if r != nil {
		s.next = earlier(s.next, place{max(l.latest, r.time), thread})
	}
	if len(s.text) > start {
		s.excerpts = append(s.excerpts, excerpt{thread, s.text[start:], s.groups[firstGroup:]})
	}
}

// appendMerged appends the lines of some excerpts, by their places. Those of one thread must be in order.
func appendMerged(text []byte, excerpts []excerpt) []byte {
	var heap minheap.Heap[*excerpt]
	size := 0
	for i := range excerpts {
		if e := &excerpts[i]; len(e.groups) > 0 {
			heap.Push(e.groups[0].time, int64(e.thread)<<32|int64(i), e)
			size += len(e.text)
		}
	}
	if size > cap(text) {
		text = slices.Grow(text, size+size/4) // The next round may be a little larger.
	}
	for heap.Len() > 0 {
		head := heap.Head()
		e := head.Value
		size := e.groups[0].size
		text = append(text, e.text[:size]...)
		e.text = e.text[size:]
		e.groups = e.groups[1:]
		if len(e.groups) > 0 {
			heap.ReplaceHead(e.groups[0].time, head.Tie)
		} else {
			heap.Pop()
		}
	}
	return text
}
