package debug

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/debugtest"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
)

func TestMain(m *testing.M) {
	debugtest.ActAsHelper()
	m.Run()
}

// A client works a session as a user would.
type client struct {
	Session
	t      testing.TB
	source string
	state  State
	output []Line
}

func start(t testing.TB, job Job) *client {
	t.Helper()
	if job.Ranks == "" {
		job.Ranks = DefaultRanks
	}
	session, err := Start(t.Context(), job, nil)
	check(t, err)
	t.Cleanup(session.Close)
	c := &client{Session: session, t: t}
	c.await("the start", func() bool { return c.state.Phase != Preparing })
	return c
}

// launch builds a program, and has its ranks stand at their start.
func launch(t testing.TB, m mpitest.MPI, source string, ranks int, arguments ...string) *client {
	t.Helper()
	debugtest.Prepare(t)
	program := m.Build(t, source, "-O0")
	c := start(t, Job{Command: m.Command(t, ranks, append([]string{program}, arguments...)...)})
	c.source = source
	if c.state.Phase != Debugging || len(c.state.Ranks) != ranks || c.state.Warnings != nil {
		t.Fatalf("the session begins with %+v and %v", c.state, c.output)
	}
	return c
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *client) await(what string, holds func() bool) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), debugtest.Timeout)
	defer cancel()
	// A state is always taken first, since the last one may be from before a command.
	for seen := (Seen{Lines: c.state.Lines}); ; seen = c.state.Seen {
		state, err := c.Watch(ctx, seen)
		if err != nil {
			c.t.Fatalf("waited in vain for %s: %s\n%s\n%v", what, c.state.Note, c.places(), c.output)
		}
		c.state = state
		c.output = append(c.output, state.Output...)
		if holds() {
			return
		}
	}
}

func (c *client) all() []int { return c.state.Numbers(func(Rank) bool { return true }) }

// begin sets some ranks in motion, or all.
func (c *client) begin(motion Motion, ranks ...int) {
	c.t.Helper()
	if ranks == nil {
		ranks = c.all()
	}
	_, err := c.Move(c.t.Context(), Move{Motion: motion, Ranks: ranks})
	check(c.t, err)
}

// awaitRest waits until none of some ranks runs, or none at all.
func (c *client) awaitRest(ranks ...int) {
	c.t.Helper()
	runs := func(r Rank) bool { return r.Status == Running && (ranks == nil || slices.Contains(ranks, r.Number)) }
	c.await("the ranks to stop", func() bool { return !slices.ContainsFunc(c.state.Ranks, runs) })
}

func (c *client) move(motion Motion, ranks ...int) {
	c.t.Helper()
	c.begin(motion, ranks...)
	c.awaitRest(ranks...)
}

// breakAt sets a breakpoint at the line that ends in a comment.
func (c *client) breakAt(comment, condition string, ranks ...int) Breakpoint {
	c.t.Helper()
	b, err := c.Break(c.t.Context(), Breakpoint{File: c.source, Line: mpitest.Line(c.t, c.source, comment), Condition: condition, Ranks: ranks})
	check(c.t, err)
	return b
}

func (c *client) runTo(comment string) {
	c.t.Helper()
	b := c.breakAt(comment, "")
	c.move(Continue)
	check(c.t, c.Delete(c.t.Context(), b.ID))
}

func (c *client) places() string {
	var lines []string
	for _, g := range Groups(c.state.Ranks) {
		lines = append(lines, g.String())
	}
	return strings.Join(lines, "\n")
}

// at returns the place of the line that ends in a comment, as a frame shows it.
func (c *client) at(comment string) string {
	return fmt.Sprintf("(%s:%d)", c.source, mpitest.Line(c.t, c.source, comment))
}

func (c *client) wantAt(rank int, comment string) {
	c.t.Helper()
	if r, _ := c.state.Rank(rank); !strings.HasSuffix(r.Frame(r.Own).String(), c.at(comment)) {
		c.t.Fatalf("rank %d is not at %s %s:\n%s", rank, comment, c.at(comment), c.places())
	}
}

func (c *client) scope() Scope {
	return Scope{Rank: c.state.Ranks[0].Number, Level: c.state.Ranks[0].Level(), Ranks: c.all()}
}

// values writes an expression as "odd [2] -1; [0 1] 1".
func (c *client) values(expression string) string {
	c.t.Helper()
	variables, err := c.Values(c.t.Context(), ValuesQuestion{Scope: c.scope(), Expressions: []string{expression}})
	check(c.t, err)
	return describe(variables[0])
}

func describe(v Variable) string {
	var parts []string
	for _, value := range v.Values {
		text := fmt.Sprint(value.Ranks, " ", value.Text)
		if value.IsOdd {
			text = "odd " + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
