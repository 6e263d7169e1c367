package rewrite

import (
	"cmp"
	"context"

	"github.com/prvlens/prvlens/trace"
)

// A lane is a thread's way from its reader, through its editor, to the merge.
type lane struct {
	queue  []record // edited
	at     int      // the head of the queue
	input  record
	reader reader
	editor editor
	ended  bool
	err    error
}

func (j *job) lane(ctx context.Context, thread int, types trace.Selection) lane {
	return lane{reader: newReader(ctx, j.source, thread, j.from, j.to, types), editor: j.editor(thread)}
}

func (j *job) lanes(ctx context.Context) []lane {
	types := j.source.Select(j.types)
	lanes := make([]lane, j.source.Count(trace.Thread))
	for thread := range lanes {
		lanes[thread] = j.lane(ctx, thread, types)
	}
	return lanes
}

// put adds a record to the result. Its pairs must last until the editor's next call.
func (l *lane) put(r *record) { l.queue = append(l.queue, *r) }

// head returns the next record of the result, or nil at the end or after an error.
func (l *lane) head() *record {
	for l.at == len(l.queue) {
		l.queue, l.at = l.queue[:0], 0
		switch {
		case l.ended || l.err != nil:
			return nil
		case !l.reader.read(&l.input):
			if l.ended, l.err = true, l.reader.err(); l.editor != nil && l.err == nil {
				l.editor.finish(l)
			}
		case l.editor == nil:
			l.put(&l.input)
		default:
			l.editor.edit(&l.input, l)
		}
	}
	return &l.queue[l.at]
}

func (l *lane) pop() { l.at++ }

// A turn is a lane's place in the merge.
type turn struct {
	time int64
	lane int
}

func (a turn) before(b turn) bool { return a.time < b.time || a.time == b.time && a.lane < b.lane }

// merge emits the records of all lanes by time, and by thread at equal times.
// If there is a stop, each lane waits at the first record for which that holds.
func merge(ctx context.Context, lanes []lane, stop func(*record) bool, emit func(*record) error) error {
	next := func(l *lane) *record {
		if r := l.head(); r != nil && (stop == nil || !stop(r)) {
			return r
		}
		return nil
	}
	var heap []turn
	for i := range lanes {
		if r := next(&lanes[i]); r != nil {
			heap = append(heap, turn{r.time, i})
		} else if err := lanes[i].err; err != nil {
			return err
		}
	}
	for i := len(heap)/2 - 1; i >= 0; i-- {
		sink(heap, i)
	}
	for len(heap) > 0 {
		l := &lanes[heap[0].lane]
		r := l.head()
		for ; r != nil && r.time == heap[0].time; r = next(l) {
			if err := emit(r); err != nil {
				return err
			}
			l.pop()
		}
		switch {
		case l.err != nil:
			return cmp.Or(ctx.Err(), l.err)
		case r != nil:
			heap[0].time = r.time
		default:
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		sink(heap, 0)
	}
	return ctx.Err()
}

// sink restores a heap whose entry i may be too late. Package container/heap
// would spend an interface call on each comparison.
func sink(heap []turn, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
