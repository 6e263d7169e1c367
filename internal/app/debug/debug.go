// Package debug is a debugging session: one gdb for each chosen rank of an MPI job.
//
// The window and the console are clients of a [Session]. They watch its [State],
// which is a plain value, and give it commands. A session on another host is the same
// session behind the remote link.
//
// No command waits for a rank to stop. A rank that is told to move counts as running
// at once, and a goroutine of its own follows it until it stops, which may be never.
//
// The package has these parts:
//
//   - session.go keeps the state, and output.go the program's output.
//   - launch.go and attach.go find the ranks, and agent.go reaches their nodes.
//   - rank.go and optimised.go prepare one gdb, motion.go moves its rank, and frames.go finds the user's own line.
//   - breakpoints.go, values.go and array.go answer the other commands, the last two through evaluate.go.
//   - parts.go and elements.go take apart the values that gdb prints, and fortran.go works around its Fortran.
//   - link.go carries a session to another host.
//   - mi speaks gdb's language, node has the processes that run beside the job, and console is a client.
package debug

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/numberset"
)

// DefaultRanks is the choice of a user who makes none. Each gdb takes some 50 MB, and
// more for a large program, which a node that the job has filled may not have.
const DefaultRanks = "0-15"

// A Job says what to debug: a command to start, a launcher's PID, or a job of Slurm.
type Job struct {
	Command []string
	PID     int
	Slurm   string

	// Folder is where the command runs. As HOST:PATH, it also names the host of a PID or a Slurm job.
	Folder string
	// Input is the file that the command reads as its standard input, if any.
	Input string
	// Ranks chooses those that get a gdb, such as 0-3,7.
	Ranks string
	// Sources is a folder in which to look for the source files, if they have moved.
	Sources string
}

// IsOurs reports whether the session starts the job, and so ends it too.
func (j Job) IsOurs() bool { return len(j.Command) > 0 }

// Title names the job for people.
func (j Job) Title() string {
	title := strings.Join(j.Command, " ")
	switch {
	case j.PID != 0:
		title = fmt.Sprint("process ", j.PID)
	case j.Slurm != "":
		title = "job " + j.Slurm
	}
	if host := remote.Host(j.Folder); host != "" {
		title += " on " + host
	}
	return title
}

// Start begins a session, here or on the job's host. It does not wait for the ranks.
// While it logs in, tell hears what is being waited for. The session outlives ctx.
func Start(ctx context.Context, job Job, tell func(string)) (Session, error) {
	host, folder := remote.Split(job.Folder)
	job.Folder = folder
	if host != "" {
		return startRemote(ctx, host, job, tell)
	}
	return startLocal(ctx, job)
}

// A Session controls the chosen ranks of one job. It is safe for concurrent use.
type Session interface {
	// Watch returns the state once it differs from one that the caller has seen.
	Watch(context.Context, Seen) (State, error)
	// Move tells some ranks to move or to pause. It returns those that do, and does not wait for them.
	Move(context.Context, Move) ([]int, error)

	// Break sets a breakpoint, in place of the one with its ID if that is not 0. It returns where gdb has put it.
	Break(context.Context, Breakpoint) (Breakpoint, error)
	Delete(ctx context.Context, id int) error

	// Threads lists those of a stopped rank, and ChooseThread picks the one that is shown and stepped.
	Threads(ctx context.Context, rank int) ([]Thread, error)
	ChooseThread(context.Context, ThreadChoice) error

	Values(context.Context, ValuesQuestion) ([]Variable, error)
	Array(context.Context, ArrayQuestion) (Array, error)
	// Files lists the program's own source files.
	Files(ctx context.Context, rank int) ([]string, error)

	// Close ends a job that the session has started, and detaches from any other.
	Close()
}

// Seen says how much of a session a client knows.
type Seen struct {
	Version int
	Lines   int // of output, since the start
}

// A State is all that a client shows without asking further.
type State struct {
	Seen
	Phase Phase
	// Note says what the start is waiting for, or how the session has ended.
	Note     string
	Warnings []string

	Size        int    // of the job, or 0 if that is unknown
	Ranks       []Rank // the chosen ones, ascending
	Breakpoints []Breakpoint
	// Output has the lines that the client had not seen.
	Output []Line
}

// A Phase is that of a whole session.
type Phase int

// These are the phases.
const (
	Preparing Phase = iota
	Debugging
	Finished // the job has ended
	Failed   // the job could not be debugged
)

// IsOver reports whether nothing more can be done.
func (p Phase) IsOver() bool { return p >= Finished }

// Rank returns the chosen rank with a number.
func (s State) Rank(number int) (_ Rank, found bool) {
	i, found := slices.BinarySearchFunc(s.Ranks, number, func(r Rank, n int) int { return r.Number - n })
	if !found {
		return Rank{Number: number, Own: noFrame}, false
	}
	return s.Ranks[i], true
}

// Numbers returns those of the ranks for which keep is true.
func (s State) Numbers(keep func(Rank) bool) (numbers []int) {
	for _, r := range s.Ranks {
		if keep(r) {
			numbers = append(numbers, r.Number)
		}
	}
	return numbers
}

// RanksByLine returns the ranks that stand at each line of a file, in their innermost frame of the user's own.
func (s State) RanksByLine(file string) map[int][]int {
	byLine := map[int][]int{}
	for _, r := range s.Ranks {
		if f := r.Frame(r.Own); f.Line > 0 && f.File == file {
			byLine[f.Line] = append(byLine[f.Line], r.Number)
		}
	}
	return byLine
}

// A Status is what a rank is doing.
type Status int

// These are the statuses.
const (
	Starting Status = iota
	Running
	Stopped
	Crashed // stopped, and about to end the job
	Ended
)

func (s Status) String() string {
	return [...]string{"starting", "running", "stopped", "crashed", "ended"}[s]
}

// A Rank is a process under a gdb.
type Rank struct {
	Number int
	Host   string
	PID    int

	Status Status
	// Reason says why it has stopped or ended, such as "breakpoint 2". After a step it is empty.
	Reason string
	// Stops counts its stops and changes of thread. What was read of it is stale once this changes.
	Stops int

	Thread int
	Stack  stack.Stack // of that thread, or nil unless the rank is stopped
	// Own is the level of the innermost frame of the user's own code, or -1.
	Own int
}

// IsStopped reports whether the rank can be looked into.
func (r Rank) IsStopped() bool { return r.Status == Stopped || r.Status == Crashed }

// Level returns that of the frame which is shown first.
func (r Rank) Level() int { return max(0, r.Own) }

// Frame returns the frame at a level, or an empty one.
func (r Rank) Frame(level int) stack.Frame {
	if level < 0 || level >= len(r.Stack) {
		return stack.Frame{}
	}
	return r.Stack[level]
}

// Doing returns the status with its reason, such as "crashed: SIGSEGV, Segmentation fault".
func (r Rank) Doing() string {
	if r.Reason == "" {
		return r.Status.String()
	}
	return r.Status.String() + ": " + r.Reason
}

// A Group is some ranks that do the same in the same place.
type Group struct {
	Ranks  []int
	Status Status
	Doing  string
	Stack  stack.Stack // as [Rank.Brief] gives it
}

// String tells of the group in one line, as far as its innermost frame that has lines.
func (g Group) String() string {
	text := stack.Who(g.Ranks) + " " + g.Doing
	separator := ", in "
	for _, f := range g.Stack {
		text += separator + f.String()
		separator = " < "
		if f.Line > 0 {
			break
		}
	}
	return text
}

// Groups merges the ranks. Those that have crashed come first, and then the rarest.
func Groups(ranks []Rank) []Group {
	byNumber := map[int]Rank{}
	for _, r := range ranks {
		byNumber[r.Number] = r
	}
	var crashed, others []Group
	for _, numbers := range numberset.Partition(byNumber, func(r Rank) string { return r.Doing() + r.Brief().Key() }) {
		first := byNumber[numbers[0]]
		group := Group{Ranks: numbers, Status: first.Status, Doing: first.Doing(), Stack: first.Brief()}
		if first.Status == Crashed {
			crashed = append(crashed, group)
		} else {
			others = append(others, group)
		}
	}
	return append(crashed, others...)
}

// A Motion is a way to move a rank.
type Motion int

// These are the motions.
const (
	Continue Motion = iota
	Pause
	StepOver
	StepIn
	StepOut
)

// A Move is a motion of some ranks.
type Move struct {
	Motion Motion
	Ranks  []int
}

// A Breakpoint is at a line of a file, or at a function.
type Breakpoint struct {
	ID        int
	File      string
	Line      int
	Function  string
	Condition string
	Ranks     []int // nil for all
}

func (b Breakpoint) String() string {
	text := b.Function
	if b.Line > 0 {
		text = fmt.Sprintf("%s:%d", path.Base(b.File), b.Line)
	}
	if b.Condition != "" {
		text += " if " + b.Condition
	}
	if b.Ranks != nil {
		text += ", for " + stack.Who(b.Ranks)
	}
	return text
}

// A Thread is one of a stopped rank.
type Thread struct {
	ID    int
	Name  string
	Frame stack.Frame // the innermost
}

// A ThreadChoice names a thread of a rank.
type ThreadChoice struct{ Rank, Thread int }

// Lead returns the rank to look at, among some that have just changed: one that has
// crashed, or else the one that was looked at, or else the first of the rarest group.
func Lead(changed []Rank, current int) (_ Rank, found bool) {
	stopped := State{Ranks: slices.DeleteFunc(slices.Clone(changed), func(r Rank) bool { return !r.IsStopped() })}
	if len(stopped.Ranks) == 0 {
		return Rank{}, false
	}
	first := Groups(stopped.Ranks)[0]
	if r, found := stopped.Rank(current); found && (r.Status == Crashed || first.Status != Crashed) {
		return r, true
	}
	return stopped.Rank(first.Ranks[0])
}

// Choose returns the ranks that a text such as 0-3,7 names.
func (s State) Choose(text string) ([]int, error) {
	set, err := stack.ParseSet(text)
	if err != nil {
		return nil, err
	}
	numbers := s.Numbers(func(r Rank) bool { return set.Has(r.Number) })
	if numbers == nil {
		return nil, fmt.Errorf("no rank among %s is debugged", text)
	}
	return numbers, nil
}
