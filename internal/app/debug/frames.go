package debug

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/prvlens/prvlens/internal/app/debug/mi"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/symbols"
)

const (
	noFrame    = -1
	mainThread = 1
	// maxFrames keeps an endless recursion from taking minutes.
	maxFrames = 200
)

// isSupport matches the libraries on which MPI stands, and the sanitizers. Many sites build them with -g.
var isSupport = regexp.MustCompile(`^(mca_|lib([atl]san|ubsan|open-\w+|pmi\w*|uc[mpst]|fabric|hwloc|event\w*)[.-])`).MatchString

func isForeign(f stack.Frame) bool {
	return f.IsSystem() || f.InLibraryHeader() || isSupport(f.Library)
}

// isOwn reports whether a frame is of code that the user would look at.
func isOwn(f stack.Frame) bool { return f.Line > 0 && !isForeign(f) && !stack.Stack{f}.InMPI() }

// Brief is like [stack.Stack.ForPeople], but keeps the user's own frame even where MPI has called that.
func (r Rank) Brief() stack.Stack {
	if r.Own == noFrame {
		return r.Stack.ForPeople()
	}
	brief := slices.DeleteFunc(slices.Clone(r.Stack[r.Own:]), isForeign)
	if r.Own == 0 {
		return brief
	}
	inner := r.Stack[:r.Own].CutAtMPI()
	call := stack.Frame{Function: inner[len(inner)-1].Function}
	return append(stack.Stack{call}, brief...)
}

// BriefLevels returns the level in the whole stack of each frame of [Rank.Brief].
func (r Rank) BriefLevels() []int {
	brief := r.Brief()
	levels := make([]int, len(brief))
	callers := r.Stack
	level := len(callers)
	for i, wanted := range slices.Backward(brief) {
		// The innermost may have another name, and is then the one that its caller calls.
		level = max(0, level-1)
		for at, f := range slices.Backward(callers) {
			if f == wanted {
				level = at
				break
			}
		}
		levels[i] = level
		callers = callers[:level]
	}
	return levels
}

// look returns the rank as it stands in one of its threads.
func (r *rank) look(thread int) (Rank, error) {
	result, err := r.ask(fmt.Sprintf("-stack-list-frames --thread %d 0 %d", thread, maxFrames-1))
	now := Rank{Status: Stopped, Thread: thread}
	for _, frame := range result.Get("stack").Items {
		now.Stack = append(now.Stack, r.frameOf(frame))
	}
	now.Own = slices.IndexFunc(now.Stack, isOwn)
	return now, err
}

// lookAtPaused is look for a stop at no chosen place. If MPI is linked into the
// program with its lines, only its outermost frame shows what is MPI's.
func (r *rank) lookAtPaused(thread int) (Rank, error) {
	now, err := r.look(thread)
	if err != nil && thread != mainThread { // That thread has ended.
		now, err = r.look(mainThread)
	}
	cut := now.Stack.CutAtMPI()
	if own := slices.IndexFunc(cut, isOwn); own != noFrame {
		now.Own = own + len(now.Stack) - len(cut)
	}
	now.Reason = "paused"
	return now, err
}

func (r *rank) frameOf(v mi.Value) stack.Frame {
	f := stack.Frame{Function: v.String("func"), File: v.String("fullname"), Line: v.Int("line"), Library: r.libraryAt(v.Address("addr"))}
	if f.File != "" {
		f.File = path.Clean(f.File)
	}
	if f.Function == "??" && f.Library != "" {
		f.Function = f.Library
	}
	return f
}

// A library is some code that a rank has loaded. gdb names a frame's library only if that has no lines.
type library struct {
	name     string
	from, to uint64
}

func (r *rank) addLibrary(loaded mi.Record) {
	r.librariesMu.Lock()
	defer r.librariesMu.Unlock()
	for _, part := range loaded.Get("ranges").Items {
		r.libraries = append(r.libraries, library{path.Base(loaded.String("target-name")), part.Address("from"), part.Address("to")})
	}
}

// libraryAt prefers the last to be loaded, since it may have taken the place of another.
func (r *rank) libraryAt(address uint64) string {
	r.librariesMu.Lock()
	defer r.librariesMu.Unlock()
	for _, l := range slices.Backward(r.libraries) {
		if l.from <= address && address < l.to {
			return l.name
		}
	}
	return ""
}

// Threads implements [Session].
func (s *session) Threads(ctx context.Context, number int) (threads []Thread, _ error) {
	found, err := s.stopped(number)
	if err != nil {
		return nil, err
	}
	result, err := found[0].gdb.Ask(ctx, "-thread-info")
	for _, t := range result.Get("threads").Items {
		threads = append(threads, Thread{ID: t.Int("id"), Name: t.String("name"), Frame: found[0].frameOf(t.Get("frame"))})
	}
	return threads, err
}

// ChooseThread implements [Session].
func (s *session) ChooseThread(_ context.Context, choice ThreadChoice) error {
	found, err := s.stopped(choice.Rank)
	if err != nil {
		return err
	}
	r := found[0]
	now, err := r.look(choice.Thread)
	if err != nil {
		return err
	}
	s.change(func() {
		if r.shown.IsStopped() && r.shown.Stops == r.Stops {
			r.shown.Thread = now.Thread
			r.shown.Stack = now.Stack
			r.shown.Own = now.Own
			r.shown.Stops++
		}
	})
	return nil
}

// Files implements [Session].
func (s *session) Files(ctx context.Context, number int) (files []string, _ error) {
	all := s.allRanks()
	i := slices.IndexFunc(all, func(r *rank) bool { return r.process.Rank == number })
	if i < 0 {
		return nil, fmt.Errorf("rank %d is not debugged", number)
	}
	result, err := all[i].gdb.Ask(ctx, "-file-list-exec-source-files")
	for _, file := range result.Get("files").Items {
		name := path.Clean(file.String("fullname"))
		if path.IsAbs(name) && path.Ext(name) != "" && !symbols.IsLibraryHeader(name) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), err
}
