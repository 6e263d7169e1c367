// Package console drives a debugging session by lines of text, from a terminal or a script.
package console

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// A Terminal connects a console to its user.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// IsInteractive asks for a prompt.
	IsInteractive bool
	// CatchInterrupts, unless nil, is called once the ranks have started. Its signals pause them.
	CatchInterrupts func() <-chan os.Signal
}

// ErrRefused is the error of a script of which some command has failed. The reason has been written.
var ErrRefused = errors.New("a command has failed")

// A console is the state of one dialogue.
type console struct {
	Terminal
	ctx     context.Context
	job     debug.Job
	session debug.Session

	interrupts <-chan os.Signal
	updates    chan update
	state      debug.State
	lost       error              // of the link
	reported   map[int]debug.Rank // how each rank was when the user last heard of it
	warned     int                // the number of warnings that were written

	group       []int // the ranks that commands apply to, or nil for all
	rank, level int   // the frame that is looked at
	watches     []string
	hasQuit     bool
}

type update struct {
	state debug.State
	err   error
}

// Run debugs a job until the input ends or says quit.
func Run(ctx context.Context, job debug.Job, t Terminal) error {
	session, err := debug.Start(ctx, job, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &console{Terminal: t, ctx: ctx, job: job, session: session, updates: make(chan update), reported: map[int]debug.Rank{}}
	go c.watch()
	if err := c.awaitStart(); err != nil {
		return err
	}
	if t.CatchInterrupts != nil {
		c.interrupts = t.CatchInterrupts()
	}
	c.report()
	return c.converse()
}

func (c *console) watch() {
	var u update
	for u.err == nil {
		u.state, u.err = c.session.Watch(c.ctx, u.state.Seen)
		select {
		case c.updates <- u:
		case <-c.ctx.Done():
			return
		}
	}
}

// take keeps a new state, and writes its output and its warnings.
func (c *console) take(u update) {
	if u.err != nil {
		c.lost = u.err
		return
	}
	if dropped := u.state.Lines - c.state.Lines - len(u.state.Output); dropped > 0 {
		c.printf("(%d lines of output are left out)", dropped)
	}
	for _, line := range u.state.Output {
		if line.Rank == debug.Launcher {
			c.printf("[job] %s", line.Text)
		} else {
			c.printf("[%d] %s", line.Rank, line.Text)
		}
	}
	for _, warning := range u.state.Warnings[c.warned:] {
		c.complain(warning)
	}
	c.warned = len(u.state.Warnings)
	c.state = u.state
}

func (c *console) printf(format string, args ...any) {
	_, _ = fmt.Fprintln(c.Out, debug.Printable(fmt.Sprintf(format, args...)))
}

func (c *console) complain(text string) {
	_, _ = fmt.Fprintln(c.Err, "prvlens:", debug.Printable(strings.ReplaceAll(text, "\n", " ")))
}

// await follows the session until something holds, the time is up or the user interrupts. It reports the first.
func (c *console) await(limit <-chan time.Time, holds func() bool) bool {
	for !holds() && c.lost == nil {
		select {
		case u := <-c.updates:
			c.take(u)
		case <-c.interrupts:
			c.interrupt()
			return false
		case <-limit:
			return false
		case <-c.ctx.Done():
			return false
		}
	}
	return holds()
}

// catchUp follows the session as far as it has come by now.
func (c *console) catchUp() {
	now, err := c.session.Watch(c.ctx, debug.Seen{Lines: math.MaxInt})
	for err == nil && c.lost == nil && c.state.Version < now.Version {
		select {
		case u := <-c.updates:
			c.take(u)
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *console) awaitStart() error {
	const quiet = 5 * time.Second
	hasStarted := func() bool { return c.state.Phase != debug.Preparing }
	if !c.await(time.After(quiet), hasStarted) && c.ctx.Err() == nil && c.lost == nil {
		c.complain(c.state.Note)
		c.await(nil, hasStarted)
	}
	switch {
	case c.lost != nil:
		return c.lost
	case c.state.Phase == debug.Failed:
		return errors.New(c.state.Note)
	case !hasStarted():
		return c.ctx.Err()
	}
	c.rank = c.state.Ranks[0].Number
	return nil
}

// interrupt pauses every rank.
func (c *console) interrupt() {
	c.printf("")
	_ = c.move(debug.Pause, c.all()) // Only a job that has ended refuses.
}

func (c *console) converse() error {
	// Ranks stop one after another, and are told of together.
	const batchDelay = 300 * time.Millisecond
	lines := c.readLines()
	var batchIsDue <-chan time.Time
	var refused error
	c.prompt()
	for !c.hasQuit && c.lost == nil {
		select {
		case <-c.ctx.Done():
			return c.ctx.Err()
		case u := <-c.updates:
			if len(u.state.Output) > 0 {
				c.erasePrompt()
			}
			c.take(u)
			if len(u.state.Output) > 0 {
				c.prompt()
			}
			if batchIsDue == nil {
				batchIsDue = time.After(batchDelay)
			}
			continue
		case <-batchIsDue:
			batchIsDue = nil
			if len(c.news()) == 0 {
				continue
			}
			c.erasePrompt()
			c.report()
		case <-c.interrupts:
			c.interrupt()
		case line, isOpen := <-lines:
			if !isOpen {
				c.erasePrompt()
				return refused
			}
			if err := c.execute(line); err != nil {
				c.complain(err.Error())
				refused = c.refusal()
			}
		}
		c.prompt()
	}
	return cmp.Or(c.lost, refused)
}

// refusal returns what a failed command means for the exit status. Someone who types has seen it, and gone on.
func (c *console) refusal() error {
	if c.IsInteractive {
		return nil
	}
	return ErrRefused
}

func (c *console) readLines() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for in := bufio.NewReader(c.In); ; {
			line, err := in.ReadString('\n')
			select {
			case lines <- line:
			case <-c.ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return lines
}

func (c *console) prompt() {
	if c.IsInteractive && !c.hasQuit {
		_, _ = fmt.Fprintf(c.Out, "(%s) ", stack.Who(c.ranks()))
	}
}

func (c *console) erasePrompt() {
	if c.IsInteractive {
		_, _ = io.WriteString(c.Out, "\r\x1b[K")
	}
}

func (c *console) all() []int { return c.state.Numbers(func(debug.Rank) bool { return true }) }

// ranks returns those that commands apply to.
func (c *console) ranks() []int {
	if c.group == nil {
		return c.all()
	}
	return c.group
}

// news returns the ranks that have changed since the user last heard of them.
func (c *console) news() []debug.Rank {
	return slices.DeleteFunc(slices.Clone(c.state.Ranks), func(r debug.Rank) bool {
		old := c.reported[r.Number]
		return r.Doing() == old.Doing() && r.Stops == old.Stops
	})
}

// report tells where the ranks are that have changed, and turns to the one that matters most.
func (c *console) report() {
	news := c.news()
	for _, r := range news {
		c.reported[r.Number] = r
	}
	for _, g := range debug.Groups(news) {
		c.printf("%s", g)
	}
	if len(news) > 0 && c.state.Phase.IsOver() {
		c.printf("%s", c.state.Note)
	}
	if r, found := debug.Lead(news, c.rank); found {
		c.rank = r.Number
		c.level = r.Level()
		if len(c.watches) > 0 {
			_ = c.writeValues(debug.ValuesQuestion{Expressions: c.watches}) // The group may have no stopped rank.
		}
	}
}
