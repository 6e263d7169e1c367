package debug

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/debug/mi"
	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/symbols"
)

// A frameOfRank is where a rank is asked.
type frameOfRank struct {
	stoppedRank
	level int
	// isAlike tells that the frame is of the same function as that of the scope.
	isAlike bool
}

// framesOf returns a frame for each stopped rank of a scope. That is one of the scope's function if
// the rank has any, so that ranks which wait in different places can be compared in a common caller.
func (s *session) framesOf(scope Scope) (frames []frameOfRank, _ error) {
	ranks, err := s.stopped(scope.Ranks...)
	if err != nil {
		return nil, err
	}
	lead, level := ranks[0], ranks[0].Level()
	if i := slices.IndexFunc(ranks, func(r stoppedRank) bool { return r.Number == scope.Rank }); i >= 0 {
		lead, level = ranks[i], scope.Level
	}
	isAlike := func(f stack.Frame) bool {
		return f.Function == lead.Frame(level).Function && f.File == lead.Frame(level).File
	}
	for _, r := range ranks {
		frame := frameOfRank{stoppedRank: r, level: level + len(r.Stack) - len(lead.Stack), isAlike: true}
		if !isAlike(r.Frame(frame.level)) { // The same depth comes first, for the sake of recursion.
			frame.level = slices.IndexFunc(r.Stack, isAlike)
		}
		if frame.level < 0 {
			frame.level = r.Level()
			frame.isAlike = false
		}
		frames = append(frames, frame)
	}
	return frames, nil
}

func (f frameOfRank) command(name, rest string) string {
	return fmt.Sprintf("%s --thread %d --frame %d %s", name, f.Thread, f.level, rest)
}

func (f frameOfRank) evaluation(expression string) string {
	return f.command("-data-evaluate-expression", mi.Quote(expression))
}

// evaluate returns a result for each expression. The commands of before and after are sent around them.
func (f frameOfRank) evaluate(ctx context.Context, expressions, before, after []string) ([]mi.Record, error) {
	commands, err := f.evaluations(ctx, expressions)
	if err != nil {
		return nil, err
	}
	results, err := f.inquire(ctx, slices.Concat(before, commands, after)...)
	if err != nil {
		return nil, err
	}
	return results[len(before):][:len(commands)], nil
}

func (f frameOfRank) evaluations(ctx context.Context, expressions []string) (commands []string, _ error) {
	if symbols.IsFortran(f.Frame(f.level).File) {
		return f.fortranEvaluations(ctx, expressions)
	}
	for _, expression := range expressions {
		commands = append(commands, f.evaluation(expression))
	}
	return commands, nil
}

// assignment matches an operator that changes a variable. Fortran's /= compares.
var assignment = regexp.MustCompile(`[^=!<>/]=([^=]|$)|<<=|>>=|\+\+|--`)

// CheckReadOnly refuses an expression that would change the program each time it is evaluated, as a condition or a watch is.
func CheckReadOnly(expression string) error {
	if assignment.MatchString(literal.ReplaceAllString(expression, "0")) {
		return fmt.Errorf("%s would change a variable of the program; to compare, write ==", expression)
	}
	return nil
}

// inquiryTimeout is how long gdb may take over a value.
const inquiryTimeout = 10 * time.Second

// inquire is like [mi.Conn.AskAll], for commands that may never end, as when a pretty printer follows
// a variable that has not been set. gdb is then interrupted, even if the caller no longer waits.
func (r *rank) inquire(ctx context.Context, commands ...string) ([]mi.Record, error) {
	var results []mi.Record
	var err error
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		r.inquiring.Lock()
		defer r.inquiring.Unlock()
		err = ctx.Err()
		if err != nil || len(commands) == 0 {
			return
		}
		stop := r.interruptEvery(inquiryTimeout)
		defer stop()
		results, err = r.gdb.AskAll(r.session.ctx, commands...)
	}()
	select {
	case <-answered:
		return results, err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(2 * inquiryTimeout):
		return nil, fmt.Errorf("the gdb of rank %d does not answer", r.process.Rank)
	}
}

func (r *rank) interruptEvery(interval time.Duration) (stop func()) {
	ctx, stop := context.WithCancel(r.session.ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
				r.tell(node.Interrupt, "")
			}
		}
	}()
	return stop
}

// valueError returns why gdb has not given a value, in words that say what to do.
func valueError(result mi.Record) error {
	switch message := result.String("msg"); {
	case message == "Quit":
		return errors.New("gdb took too long over this value; the variable may not have been set yet")
	case strings.Contains(message, "may-call-functions"):
		return errors.New("an expression cannot call a function of the program")
	}
	return result.Err()
}
