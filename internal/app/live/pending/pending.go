// Package pending says who waits for whom in a job that is being recorded, from the recorder's
// files as they are written.
//
// It keeps accounts, and no trace: how many messages each channel has sent and received, how many
// collectives each rank has entered, and which requests are open.
//
// The files are not read in one instant, so a rank's receive may be seen and the send for it missed.
// They are therefore read twice, some time apart. Only the ranks that have made no call in between are
// judged, as what is known of those was all true at one moment.
package pending

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/raw/communicators"
	"github.com/prvlens/prvlens/internal/base/tracefile"
)

// A Job follows a recording.
type Job struct {
	ranks    []*rank // nil for one that has not yet left MPI_Init
	accounts map[channel]*account
	lost     communicators.LostReceives
	names    names
}

// Open reads a recording as far as it has been written. A folder may hold several
// jobs, so pids gives the processes of the one that is meant, by rank.
func Open(ctx context.Context, folder string, pids map[int]int) (*Job, error) {
	files := os.DirFS(folder)
	anchors, _ := fs.Glob(files, "*"+tracefile.AnchorSuffix) // The pattern is sound.
	if len(anchors) == 0 {
		return nil, fmt.Errorf("there is no recording in %s", folder)
	}
	recording, err := raw.Open(ctx, files, anchors[0])
	if err != nil {
		return nil, err
	}
	processes := chooseRanks(recording.Processes, pids)
	if len(processes) == 0 {
		return nil, errors.New("no rank has yet been recorded beyond MPI_Init")
	}
	j := &Job{ranks: make([]*rank, len(processes)), accounts: map[channel]*account{}, lost: communicators.LostReceives{}, names: names{}}
	table := communicators.NewTable(len(processes))
	for number, p := range processes {
		if p == nil {
			continue
		}
		r := newRank(j, p, table.NewHandles())
		for _, file := range p.Streams {
			r.threads = append(r.threads, &thread{Stream: raw.NewStream(files, file.Path)})
		}
		j.ranks[number] = r
	}
	return j, j.catchUp(ctx)
}

// chooseRanks returns the process of each rank. For a rank without a PID, that is the latest.
func chooseRanks(all []*raw.Process, pids map[int]int) (ranks []*raw.Process) {
	isMeant := func(p *raw.Process) bool { return p.Size > 0 && p.PID == strconv.Itoa(pids[p.Rank]) }
	for _, p := range all {
		if isMeant(p) {
			ranks = make([]*raw.Process, p.Size)
			break
		}
	}
	for _, p := range all {
		if p.Size > 0 && p.Size == len(ranks) && (isMeant(p) || pids[p.Rank] == 0) {
			ranks[p.Rank] = p
		}
	}
	return ranks
}

// catchUp reads what has been written since the last time.
func (j *Job) catchUp(ctx context.Context) error {
	for _, r := range j.ranks {
		if r == nil {
			continue
		}
		if err := r.catchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

// catchUp merges the rank's threads in time, since one may use what another has made.
func (r *rank) catchUp(ctx context.Context) error {
	r.hasMoved = false
	var threads minheap.Heap[*thread]
	for i, t := range r.threads {
		t.Resume()
		t.hasPolled = false
		hasMore, err := t.next()
		if err != nil {
			return err
		}
		if hasMore {
			threads.Push(t.Time, int64(i), t)
		}
	}
	for threads.Len() > 0 {
		head := threads.Head()
		t := head.Value
		if err := r.apply(t); err != nil {
			return err
		}
		hasMore, err := t.next()
		switch {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case hasMore:
			threads.ReplaceHead(t.Time, head.Tie)
		default:
			threads.Pop()
		}
	}
	return nil
}

func (t *thread) next() (hasMore bool, err error) {
	hasMore, err = t.Next()
	if err == nil {
		err = t.Damage
	}
	return hasMore, err
}
