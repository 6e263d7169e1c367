package debug

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/internal/app/debug/mi"
	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// A rank drives one gdb.
type rank struct {
	session *session
	process node.Process
	agent   *agent
	gdb     *mi.Conn
	stops   chan mi.Record

	// These are under the session's lock.
	shown       Rank
	pauseWanted bool
	breakpoints map[int]string // gdb's numbers, by our IDs

	// These belong to the one goroutine that starts or moves the rank.
	traps     map[string]string // by gdb's number, the function of each breakpoint on a way to end the job
	hasFailed bool              // the user has seen why it ends, so the traps let it pass
	failedAt  stack.Frame

	// inquiring lets one reading at a time go to gdb, so that one which has become stale is never sent.
	inquiring sync.Mutex

	librariesMu sync.Mutex
	libraries   []library
}

// newRank starts the gdb of a process. The caller holds the lock.
func (s *session) newRank(p node.Process) *rank {
	const maxUnreadStops = 8
	r := &rank{session: s, process: p, agent: s.agentOf(p), stops: make(chan mi.Record, maxUnreadStops)}
	r.shown = Rank{Number: p.Rank, Host: p.Host, PID: p.PID, Own: noFrame}
	r.breakpoints = map[int]string{}
	r.traps = map[string]string{}
	r.gdb = mi.NewConn(func(lines string) { r.tell(node.Input, lines) }, r.hear)
	go r.start()
	return r
}

func (r *rank) tell(kind node.Kind, data string) {
	r.agent.send(node.Message{Kind: kind, Rank: r.process.Rank, Data: []byte(data)})
}

// hear takes what gdb says of its own accord.
func (r *rank) hear(record mi.Record) {
	switch {
	case record.Kind == mi.Exec && record.Class == "stopped":
		select {
		case r.stops <- record:
		default: // gdb tells of one stop for each motion, so nobody waits for this one.
		}
	case record.Class == "library-loaded":
		r.addLibrary(record)
	case record.Kind == mi.Console:
		r.warnIfOptimised(record)
	}
}

func (r *rank) ask(command string) (mi.Record, error) { return r.gdb.Ask(r.session.ctx, command) }

func (r *rank) awaitStop() (mi.Record, error) {
	select {
	case stop := <-r.stops:
		return stop, nil
	case <-r.gdb.Closed():
		return mi.Record{}, mi.ErrClosed
	case <-r.session.ctx.Done():
		return mi.Record{}, r.session.ctx.Err()
	}
}

// settings prepare each gdb. One that a gdb does not know does no harm.
var settings = []string{
	"-gdb-set mi-async on",
	"-gdb-set confirm off",
	// The system's own debugging information would cost each gdb time and memory, and its sources are not there.
	"-gdb-set debug-file-directory",
	"-gdb-set debuginfod enabled off",
	// All gdbs of a node work at once, so more threads would only take memory.
	mi.CLI("maintenance set worker-threads 0"),
	// A gdb that fails would leave a large core file in the user's folder, whatever the limit is.
	mi.CLI("maintenance set internal-error corefile no"),
	// A function that an expression calls could block in MPI, and the rank would be lost.
	"-gdb-set may-call-functions off",
	"-gdb-set print frame-arguments none",
	"-gdb-set print thread-events off",
	"-gdb-set print null-stop on",
	// MPI libraries, profilers and batch systems use signals that are no reason to stop.
	mi.CLI("handle all nostop noprint pass"),
	mi.CLI("handle SIGINT nostop noprint pass"),
	mi.CLI("handle SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT SIGSYS stop print pass"),
	mi.CLI("handle " + node.PauseSignal + " stop print nopass"),
}

// start attaches gdb, and shows the rank at its first stop.
func (r *rank) start() {
	r.agent.send(node.Message{Kind: node.Start, Rank: r.process.Rank, Process: r.process})
	var first Rank
	err := r.attach()
	switch {
	case err != nil:
	case r.process.Socket != "":
		first, err = r.runToMain()
	default:
		first, err = r.lookAtRunning()
	}
	if errors.Is(err, mi.ErrClosed) { // The agent tells why.
		return
	}
	if err != nil {
		r.session.change(func() { r.session.end(Failed, fmt.Sprintf("Rank %d cannot be debugged: %v", r.process.Rank, err)) })
		return
	}
	r.askForCompiler(first)
	r.show(first)
}

// minVersion is the first gdb that can write to a rank while that runs. An older
// one leaves its breakpoints behind as it detaches, and the next one ends the job.
const minVersion = 11

func (r *rank) checkVersion() error {
	version, err := r.ask("-data-evaluate-expression $_gdb_major") // Before gdb 9 that is void.
	if err == nil && version.Int("value") < minVersion {
		return fmt.Errorf("the gdb on %s is older than version %d; load a newer one, or set PRVLENS_GDB to its path", r.process.Host, minVersion)
	}
	return err
}

func (r *rank) attach() error {
	if _, err := r.gdb.AskAll(r.session.ctx, settings...); err != nil {
		return err
	}
	if err := r.checkVersion(); err != nil {
		return err
	}
	_, err := r.ask(fmt.Sprint("-target-attach ", r.process.PID))
	if err != nil && strings.Contains(err.Error(), "not permitted") {
		return fmt.Errorf("%s does not let gdb attach (%w) Another debugger may have the rank. If kernel.yama.ptrace_scope is 1 there, "+
			"start the job with prvlens debug; if it is more, ask the administrators", r.process.Host, err)
	}
	if err == nil {
		_, err = r.awaitStop()
	}
	return err
}

// runToMain lets a held rank become the program, and runs that to its first line.
func (r *rank) runToMain() (Rank, error) {
	if _, err := r.ask(mi.CLI("tcatch exec")); err != nil {
		return Rank{}, err
	}
	r.tell(node.Release, "")
	stop, err := r.resume("-exec-continue")
	if err != nil {
		return Rank{}, err
	}
	if stop.String("reason") != "exec" {
		return r.describe(stop)
	}
	if _, found := r.breakAtMain(path.Base(stop.String("new-exec"))); found {
		stop, err = r.resume("-exec-continue")
		if err != nil {
			return Rank{}, err
		}
	}
	first, err := r.describe(stop)
	if first.Status == Stopped {
		first.Reason = "at the start"
		r.setTraps()
	}
	return first, err
}

// lookAtRunning describes a rank that was running when gdb came.
func (r *rank) lookAtRunning() (Rank, error) {
	if number, found := r.breakAtMain("The program"); found {
		if _, err := r.ask("-break-delete " + number); err != nil {
			return Rank{}, err
		}
	}
	r.setTraps()
	return r.lookAtPaused(mainThread)
}

// mainFunctions has the names of a Fortran program for GNU's and Intel's compilers and for Flang, and then C's.
var mainFunctions = []string{"MAIN__", "_QQmain", "main"}

// breakAtMain sets a breakpoint for one stop, and warns if the program has no lines there.
func (r *rank) breakAtMain(program string) (number string, found bool) {
	var breakpoint mi.Value
	for _, name := range mainFunctions {
		if result, err := r.ask("-break-insert -t --qualified --function " + name); err == nil {
			breakpoint = result.Get("bkpt")
			break
		}
	}
	if placeOf(breakpoint).Int("line") == 0 {
		r.session.change(func() {
			r.session.warn(program + " was built without -g, so it has no source lines and no variables. Build it with -g -O0.")
		})
	}
	number = breakpoint.String("number")
	return number, number != ""
}

// exitFunction is the last that every process calls, with its status.
const exitFunction = "_exit"

// trapped has the functions through which a rank ends the job, with what each means to the user.
var trapped = map[string]string{
	"PMPI_Abort":     "MPI_Abort",
	"ompi_mpi_abort": "an error in a call of MPI",
	"MPID_Abort":     "an error in a call of MPI",
	exitFunction:     "exit",
}

func (r *rank) setTraps() {
	for function := range trapped {
		// No MPI has them all.
		if result, err := r.ask("-break-insert --qualified --function " + function); err == nil {
			r.traps[result.Get("bkpt").String("number")] = function
		}
	}
}

// show publishes where the rank has stopped, or how it has ended.
func (r *rank) show(now Rank) {
	r.session.change(func() {
		r.session.output.flush(r.process.Rank)
		if r.shown.Status == Ended {
			r.shown.Reason = cmp.Or(r.shown.Reason, now.Reason)
			return
		}
		now.Number, now.Host, now.PID = r.shown.Number, r.shown.Host, r.shown.PID
		now.Stops = r.shown.Stops + 1
		r.shown = now
	})
}

// lose notes that the rank's gdb has gone. The reason is empty unless that is a failure.
func (r *rank) lose(reason string) {
	s := r.session
	s.change(func() {
		s.output.flush(r.process.Rank)
		switch {
		case r.shown.Status == Ended || reason == "":
		case r.shown.Status == Starting:
			s.end(Failed, reason)
		default:
			s.warn(reason)
		}
		r.setEnded()
	})
	r.gdb.Close()
}

// setEnded keeps what is known of how the rank has ended. The caller holds the lock.
func (r *rank) setEnded() {
	if r.shown.Status == Ended {
		return
	}
	r.shown.Status = Ended
	r.shown.Reason = ""
	r.shown.Stack = nil
	r.shown.Own = noFrame
}

// idOf returns our ID for one of gdb's breakpoints, or 0.
func (r *rank) idOf(number string) int {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	for id, known := range r.breakpoints {
		if known == number {
			return id
		}
	}
	return 0
}

func (r *rank) isAmong(numbers []int) bool { return slices.Contains(numbers, r.process.Rank) }
