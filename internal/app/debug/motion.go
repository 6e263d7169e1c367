package debug

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/debug/mi"
	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// Move implements [Session].
func (s *session) Move(_ context.Context, m Move) (moved []int, err error) {
	all := s.allRanks()
	s.change(func() {
		err = s.checkReady()
		if err != nil {
			return
		}
		for _, r := range movable(all, m) {
			moved = append(moved, r.process.Rank)
			r.begin(m.Motion)
		}
	})
	switch {
	case err != nil || moved != nil:
		return moved, err
	case m.Motion == Pause:
		return nil, nil
	}
	if crashed, err := s.stopped(m.Ranks...); err == nil {
		return nil, fmt.Errorf("rank %d has crashed; choose it alone and continue, to let it end the job", crashed[0].Number)
	}
	return nil, fmt.Errorf("nothing is stopped among %s", stack.Who(m.Ranks))
}

// movable returns the ranks that a move applies to. A rank that has crashed ends the job as it goes
// on, so it stays behind while any other can move or is on its way. The caller holds the lock.
func movable(all []*rank, m Move) []*rank {
	with := func(status Status) []*rank {
		return slices.DeleteFunc(slices.Clone(all), func(r *rank) bool { return r.shown.Status != status || !r.isAmong(m.Ranks) })
	}
	switch {
	case m.Motion == Pause:
		return with(Running)
	case m.Motion == Continue && len(with(Stopped))+len(with(Running)) == 0:
		return with(Crashed)
	}
	return with(Stopped)
}

// begin sets the rank in motion. The caller holds the lock.
func (r *rank) begin(motion Motion) {
	r.pauseWanted = motion == Pause
	if motion == Pause {
		go r.tell(node.Pause, "")
		return
	}
	from := r.shown
	r.shown.Status = Running
	r.shown.Reason = ""
	r.shown.Stack = nil
	r.shown.Own = noFrame
	go func() {
		now, err := r.travel(motion, from)
		if err == nil && (motion == StepIn || strings.HasPrefix(now.Reason, atBreakpoint)) {
			now, err = r.passFortranHeading(now)
		}
		switch {
		case err == nil:
			r.show(now)
		case !errors.Is(err, mi.ErrClosed) && r.session.ctx.Err() == nil:
			r.showRefusal(from, err)
		}
	}()
}

// showRefusal shows the rank where it is, after gdb would not move it.
func (r *rank) showRefusal(from Rank, refusal error) {
	now, err := r.look(from.Thread)
	if err != nil {
		now = from
	}
	now.Reason = refusal.Error()
	r.show(now)
}

// travel moves the rank until the user should see it again.
func (r *rank) travel(motion Motion, from Rank) (Rank, error) {
	if motion == Continue {
		return r.moveBy("-exec-continue")
	}
	if from.Own == noFrame {
		return Rank{}, errors.New("it has no source line to step from")
	}
	finish := func(at Rank, level int) string {
		return fmt.Sprintf("-exec-finish --thread %d --frame %d", at.Thread, level)
	}
	step := fmt.Sprint("-exec-next --thread ", from.Thread)
	if motion == StepIn {
		step = fmt.Sprint("-exec-step --thread ", from.Thread)
	}

	command := step
	switch {
	case motion == StepOut && from.Own == len(from.Stack)-1:
		return Rank{}, errors.New("it is in its outermost function")
	case motion == StepOut:
		command = finish(from, from.Own)
	case from.Own > 0:
		command = finish(from, from.Own-1)
	}
	// A step must end in the user's own code, whatever libraries and their headers lie on its way.
	for {
		now, err := r.moveBy(command)
		switch {
		case err != nil || now.Status != Stopped || now.Reason != "":
			return now, err
		case now.Own == noFrame && now.Thread != mainThread: // It has done its share of a parallel region, and the rest is the main thread's.
			left := now.Thread
			now, err = r.lookAtPaused(mainThread)
			now.Reason = fmt.Sprintf("thread %d has left the program's code", left)
			return now, err
		case now.Own == noFrame:
			return r.moveBy("-exec-continue")
		case now.Own > 0:
			command = finish(now, now.Own-1)
		case command != step && motion != StepOut && isOnSameLine(now, from):
			command = step
		default:
			return now, nil
		}
	}
}

// isOnSameLine reports whether two stops are within one visit of a line of the user's own.
func isOnSameLine(a, b Rank) bool {
	return a.Frame(a.Own) == b.Frame(b.Own) && len(a.Stack)-a.Own == len(b.Stack)-b.Own
}

func (r *rank) moveBy(command string) (Rank, error) {
	for {
		stop, err := r.resume(command)
		if err != nil {
			return Rank{}, err
		}
		now, err := r.describe(stop)
		if !errors.Is(err, errPassing) {
			return now, err
		}
		command = "-exec-continue"
	}
}

// resume returns the stop that a command leads to.
func (r *rank) resume(command string) (mi.Record, error) {
	for {
		if _, err := r.ask(command); err != nil {
			return mi.Record{}, err
		}
		stop, err := r.awaitStop()
		// A pause that came too late for the last motion is still pending, and stops this one at once.
		if err != nil || stop.String("signal-name") != node.PauseSignal || r.isPauseWanted() {
			return stop, err
		}
	}
}

func (r *rank) isPauseWanted() bool {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	return r.pauseWanted
}

// atBreakpoint starts the reason of a stop there.
const atBreakpoint = "breakpoint "

// errPassing tells that a stop is of no interest to the user.
var errPassing = errors.New("the rank is ending")

// describe says where and why the rank has stopped.
func (r *rank) describe(stop mi.Record) (Rank, error) {
	reason := stop.String("reason")
	signal := stop.String("signal-name")
	switch {
	case reason == "exited-normally":
		return Rank{Status: Ended, Own: noFrame}, nil
	case reason == "exited":
		status, _ := strconv.ParseInt(stop.String("exit-code"), 8, 0)
		return Rank{Status: Ended, Reason: fmt.Sprint("status ", status), Own: noFrame}, nil
	case reason == "exited-signalled":
		return Rank{Status: Ended, Reason: signal, Own: noFrame}, nil
	case signal == node.PauseSignal:
		return r.lookAtPaused(r.lastThread())
	}

	now, err := r.look(stop.Int("thread-id"))
	number := stop.String("bkptno")
	switch {
	case err != nil:
		return now, err
	case signal == "SIGTRAP":
		now.Reason = signal
	case signal != "" && r.hasFailed && now.Frame(now.Own) == r.failedAt: // A handler has printed the first one, and raises it again.
		return now, errPassing
	case signal != "":
		return r.crash(now, signal+", "+strings.ToLower(stop.String("signal-meaning")))
	case r.traps[number] != "":
		return r.describeTrap(now, r.traps[number])
	case number != "":
		now.Reason = fmt.Sprint(atBreakpoint, r.idOf(number))
	}
	return now, nil
}

func (r *rank) lastThread() int {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	return max(mainThread, r.shown.Thread)
}

func (r *rank) crash(now Rank, reason string) (Rank, error) {
	r.hasFailed = true
	r.failedAt = now.Frame(now.Own)
	now.Status = Crashed
	now.Reason = reason
	return now, nil
}

// firstArgument has the register of a function's first argument on x86-64, Arm, POWER and RISC-V.
var firstArgument = []string{"$rdi", "$x0", "$r3", "$a0"}

// describeTrap shows a rank that is about to end the job. An exit counts only if
// it is a failure and the user's code has led to it, as with Fortran's error stop.
func (r *rank) describeTrap(now Rank, function string) (Rank, error) {
	if r.hasFailed || function == exitFunction && now.Own == noFrame {
		return now, errPassing
	}
	if function != exitFunction {
		return r.crash(now, trapped[function])
	}
	for _, register := range firstArgument {
		result, _ := r.ask(fmt.Sprintf("-data-evaluate-expression --thread %d --frame 0 %s", now.Thread, register))
		if status, err := strconv.ParseInt(result.String("value"), 0, 64); err == nil {
			if int32(status) == 0 {
				break
			}
			return r.crash(now, fmt.Sprint("exit with status ", int32(status)))
		}
	}
	return now, errPassing
}
