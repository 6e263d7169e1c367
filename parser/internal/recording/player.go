package recording

import (
	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/raw/communicators"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/trace"
)

// A listener is told of a job's records. Those of one thread come in order.
type listener interface {
	// record takes any that is no part of an MPI call.
	record(t *thread, r *raw.Record)
	call(t *thread, c *call)
	message(m *trace.Message)
}

// A player goes through a job once. The process that is furthest behind goes next, so only the
// messages that are under way are held.
type player struct {
	*job
	listener  listener
	processes minheap.Heap[*process] // those that have records left
	threads   []*thread              // by row; nil for a row without a stream
	matcher   emit.Matcher
	lost      communicators.LostReceives
	ids       communicatorIDs

	bytesRead int64
	end       int64 // the latest time so far
	// These count the messages that are left out, by the reason.
	unknownPeers, withoutStatus, ambiguous int
}

// A process merges its threads in time, since any of them may complete a request that another has made.
type process struct {
	*player
	task    int
	clock   clock
	threads minheap.Heap[*thread]

	posted     emit.Queue
	requests   map[uint64][]request // MPI may give one handle to all sends that are already done.
	persistent map[uint64][]posting
	handles    *communicators.Handles
}

// A thread is at the record that it will play next.
type thread struct {
	*raw.Stream
	process *process
	row     int
	isFirst bool
	hasMore bool
	current call
}

func newPlayer(j *job, l listener) (*player, error) {
	pl := &player{job: j, listener: l, threads: make([]*thread, j.objects.Count(trace.Thread))}
	pl.matcher.Deliver = pl.deliver
	pl.lost = communicators.LostReceives{}
	pl.ids = newCommunicatorIDs()
	table := communicators.NewTable(len(j.ranks))
	for task, rank := range j.ranks {
		if rank == nil {
			continue
		}
		p := &process{
			player: pl, task: task, clock: j.clocks[j.objects.TaskNode[task]],
			requests: map[uint64][]request{}, persistent: map[uint64][]posting{}, handles: table.NewHandles(),
		}
		for i, file := range rank.Streams {
			t := &thread{Stream: raw.NewStream(j.fsys, file.Path), process: p, row: j.objects.FirstThread[task] + i, isFirst: file.IsFirst}
			pl.threads[t.row] = t
			if err := t.advance(); err != nil {
				return nil, err
			}
			if t.hasMore {
				p.threads.Push(t.time(), int64(i), t)
			}
		}
		if p.threads.Len() > 0 {
			pl.processes.Push(p.threads.Head().Key, int64(task), p)
		}
	}
	return pl, nil
}

func (pl *player) deliver(m *trace.Message, _, receive *emit.Endpoint) {
	if pl.isAmbiguous(receive) {
		pl.ambiguous++
		return
	}
	pl.listener.message(m)
}

// isAmbiguous reports whether the order of a receive no longer tells which send is its own.
func (pl *player) isAmbiguous(receive *emit.Endpoint) bool {
	route := communicators.Route{Communicator: receive.Communicator, From: receive.From, To: receive.To, Tag: int64(receive.Tag)}
	return pl.lost.MayHaveTaken(route, receive.Logical)
}

// time returns that of the thread's record, in the trace.
func (t *thread) time() int64 { return t.process.clock.convert(t.Time) }

func (t *thread) advance() (err error) {
	before := t.Offset()
	t.hasMore, err = t.Next()
	pl := t.process.player
	pl.bytesRead += t.Offset() - before
	pl.end = max(pl.end, t.time())
	return err
}

// playBatch plays a batch of records that is small enough to stay in a core's cache.
func (pl *player) playBatch() (more bool, _ error) {
	const stepsPerBatch, stepsPerTurn = 2048, 64
	for done := 0; done < stepsPerBatch && pl.processes.Len() > 0; {
		p := pl.processes.Head().Value
		for turnEnd := done + stepsPerTurn; done < turnEnd && p.threads.Len() > 0; done++ {
			if err := p.step(); err != nil {
				return false, err
			}
		}
		if p.threads.Len() > 0 {
			pl.processes.ReplaceHead(p.threads.Head().Key, int64(p.task))
		} else {
			pl.processes.Pop()
			p.finish()
		}
	}
	return pl.processes.Len() > 0, nil
}

// step plays the next record of the process, or its next MPI call.
func (p *process) step() (err error) {
	head := p.threads.Head()
	t := head.Value
	if t.Kind == raw.Enter && t.Nodes[t.Node].Class == raw.MPI {
		err = t.readCall()
		p.link(t, &t.current)
		p.listener.call(t, &t.current)
	} else {
		p.listener.record(t, &t.Record)
		err = t.advance()
	}
	if t.hasMore {
		p.threads.ReplaceHead(t.time(), head.Tie)
	} else {
		p.threads.Pop()
	}
	return err
}
