// Package snapshot reads the call stacks of running processes, without a debugger.
//
// A thread is stopped only while its registers and the top of its stack are copied. All that is
// slow comes afterwards: reading the files' .eh_frame, unwinding the copy, and finding names and
// lines. Each file is read once, for all processes and looks.
//
// All threads are interrupted at the same time. A thread stops only when it next gets a core, so
// with more spinning ranks than cores, taking them in turn would wait for the scheduler each time.
//
// Nothing is written to a process, and no signal is sent to it. The stops are those of
// PTRACE_SEIZE, which the kernel ends by itself if this program dies.
package snapshot

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// ErrEnded is the error for a process that is no longer there.
var ErrEnded = errors.New("it has ended")

// A Process is what one look shows of a process.
type Process struct {
	// Main is the stack of the first thread, cut at its call of MPI or of the system.
	Main stack.Stack
	// Others has the stacks of those other threads that are in the program's code.
	Others []stack.Stack
	// State is that of the first thread, just before the look.
	State State
	// IsRunning is set if any of those threads had a core or was waiting for one.
	IsRunning bool
	// Variables is a digest of the local variables in the callers of the MPI call that the first thread is in.
	// It is 0 if that is not known, or if they may change though the call does not return.
	Variables uint64
	// Pause is the longest time for which one of its threads was held.
	Pause time.Duration
	Err   error
}

// A State is the kernel's letter for what a thread does.
type State string

// These are the states that tell something about a hang.
const (
	running         State = "R"
	Stopped         State = "T"
	Uninterruptible State = "D"
)

// A Reader takes looks, one at a time. Its zero value is ready.
type Reader struct {
	files  map[fileID]*objectFile
	spaces map[int]*addressSpace // by PID
}

// Look returns the stacks of some processes, in their order.
func (r *Reader) Look(ctx context.Context, pids []int) ([]Process, error) {
	copies := make([][]*threadCopy, len(pids))
	var copiers sync.WaitGroup
	for i, pid := range pids {
		copiers.Go(func() { copies[i] = copyThreads(ctx, pid) })
	}
	copiers.Wait()
	processes := make([]Process, len(pids))
	for i, pid := range pids {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		processes[i] = r.read(ctx, pid, copies[i])
	}
	return processes, ctx.Err()
}

// read makes stacks of the copies of a process's threads, of which the first thread's comes first.
func (r *Reader) read(ctx context.Context, pid int, threads []*threadCopy) Process {
	if threads[0].err != nil {
		return Process{Err: threads[0].err}
	}
	space, err := r.spaceOf(pid)
	if err != nil {
		return Process{Err: err}
	}
	p := Process{State: threads[0].state}
	for i, t := range threads {
		if t.err != nil {
			continue // Threads come and go.
		}
		w := space.unwindThread(ctx, t)
		frames := space.name(w)
		p.Pause = max(p.Pause, t.pause)
		switch {
		case i == 0:
			p.Main = frames.ForPeople()
			p.Variables = digestVariables(t, w)
		case isProgramThread(frames, space.executable):
			p.Others = append(p.Others, frames.ForPeople())
			p.Variables = 0 // This thread may write to the variables of the first.
		default:
			continue
		}
		p.IsRunning = p.IsRunning || t.state == running
	}
	return p
}

// isProgramThread tells the program's threads from MPI's helpers, and from workers that have no work.
func isProgramThread(frames stack.Stack, executable string) bool {
	if slices.ContainsFunc(frames, func(f stack.Frame) bool { return f.Library == executable }) {
		return true
	}
	isInLibrary := slices.ContainsFunc(frames, func(f stack.Frame) bool { return f.Library != "" && !f.IsSystem() })
	return isInLibrary && slices.ContainsFunc(frames, stack.Frame.IsOpenMP)
}
