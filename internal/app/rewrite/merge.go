package rewrite

import (
	"cmp"
	"context"

	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/trace"
)

// A lane carries the records of one thread from its reader, through its editor, to the merge.
type lane struct {
	queue  []record // the records that the editor has put
	at     int      // the position in queue of the next record
	input  record
	reader reader
	editor editor
	latest int64 // the time of the lines that have been formatted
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
		l.queue = l.queue[:0]
		l.at = 0
		switch {
		case l.ended || l.err != nil:
			return nil
		case !l.reader.read(&l.input):
			l.ended = true
			l.err = l.reader.err()
			if l.editor != nil && l.err == nil {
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

// A stream is the records of a result: those of all lanes by time, and by thread at equal times.
type stream struct {
	lanes   []lane
	stop    func(*record) bool // Unless it is nil, each lane waits at the first record for which it is true.
	ifEmpty error              // what a result without records is
}

// next returns the record that a lane has next for the stream, or nil.
func (s *stream) next(l *lane) *record {
	if r := l.head(); r != nil && (s.stop == nil || !s.stop(r)) {
		return r
	}
	return nil
}

// merge emits the records one by one.
func (s stream) merge(ctx context.Context, emit func(*record) error) error {
	var heap minheap.Heap[*lane]
	for thread := range s.lanes {
		l := &s.lanes[thread]
		if r := s.next(l); r != nil {
			heap.Push(r.time, int64(thread), l)
		} else if l.err != nil {
			return l.err
		}
	}
	if heap.Len() == 0 {
		return cmp.Or(ctx.Err(), s.ifEmpty)
	}
	for heap.Len() > 0 {
		first := heap.Head()
		l := first.Value
		r := l.head()
		for r != nil && r.time == first.Key {
			if err := emit(r); err != nil {
				return err
			}
			l.pop()
			r = s.next(l)
		}
		switch {
		case l.err != nil:
			return cmp.Or(ctx.Err(), l.err)
		case r != nil:
			heap.ReplaceHead(r.time, first.Tie)
		default:
			heap.Pop()
		}
	}
	return ctx.Err()
}
