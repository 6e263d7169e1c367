package console

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// A command is a row of the help.
type command struct {
	name, alias string
	arguments   string // in brackets if they may be left out
	help        string
	run         func(c *console, arguments string) error
}

func commands() []command {
	motion := func(m debug.Motion) func(*console, string) error {
		return func(c *console, _ string) error { return c.move(m, c.ranks()) }
	}
	return []command{
		{"continue", "c", "", "let the ranks run", motion(debug.Continue)},
		{"pause", "", "", "stop those that run", motion(debug.Pause)},
		{"next", "n", "", "step over a line", motion(debug.StepOver)},
		{"step", "s", "", "step into a call", motion(debug.StepIn)},
		{"finish", "", "", "step out of the function", motion(debug.StepOut)},
		{"wait", "", "[TIME]", "wait until no rank runs or one crashes, for at most a time such as 30s", (*console).wait},
		{"break", "b", "[PLACE [if CONDITION]]", "stop at FILE:LINE, LINE or FUNCTION; alone, list the breakpoints", (*console).setBreakpoint},
		{"delete", "d", "NUMBER", "remove a breakpoint", (*console).deleteBreakpoint},
		{"ranks", "", "RANKS", "apply the next commands to these, such as 0-3,7 or all", (*console).chooseGroup},
		{"on", "", "RANKS COMMAND", "apply one command to these", (*console).runOn},
		{"where", "bt", "", "show the merged stacks", (*console).writeStacks},
		{"rank", "", "NUMBER", "look at this rank", (*console).chooseRank},
		{"thread", "", "[NUMBER]", "choose a thread of that rank; alone, list them", (*console).chooseThread},
		{"frame", "f", "[NUMBER]", "choose a frame of that thread; alone, list them", (*console).chooseFrame},
		{"list", "l", "", "show the source around that frame, with the ranks at each line", (*console).writeSource},
		{"locals", "", "", "show that frame's variables across the ranks", (*console).writeLocals},
		{"print", "p", "EXPRESSION", "show an expression across the ranks", (*console).print},
		{"watch", "", "EXPRESSION", "show it after every stop", (*console).addWatch},
		{"unwatch", "", "EXPRESSION", "show it no more", (*console).removeWatch},
		{"array", "", "EXPRESSION", "show the numbers of an array, such as field or p[0]@n", (*console).writeArray},
		{"help", "h", "", "list the commands", (*console).writeHelp},
		{"quit", "q", "", "end a job that prvlens has started, or detach from another", (*console).quit},
	}
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	end := strings.IndexAny(text+" ", " \t")
	return text[:end], strings.TrimSpace(text[end:])
}

func (c *console) execute(line string) error {
	name, arguments := cutWord(line)
	if name == "" || strings.HasPrefix(name, "#") {
		return nil
	}
	all := commands()
	i := slices.IndexFunc(all, func(known command) bool { return known.name == name || known.alias == name })
	if i < 0 {
		return fmt.Errorf("%q is no command; help lists them", name)
	}
	known := all[i]
	switch {
	case arguments != "" && known.arguments == "":
		return fmt.Errorf("%s takes no argument; for some ranks, write: on 0-3 %[1]s", known.name)
	case arguments == "" && known.arguments != "" && !strings.HasPrefix(known.arguments, "["):
		return fmt.Errorf("%s needs %s", known.name, known.arguments)
	}
	c.catchUp()
	c.report()
	return known.run(c, arguments)
}

// motionTimeout is how long a motion waits for its ranks before the next command is read.
const motionTimeout = 2 * time.Second

func (c *console) move(motion debug.Motion, ranks []int) error {
	moved, err := c.session.Move(c.ctx, debug.Move{Motion: motion, Ranks: ranks})
	if err != nil {
		return err
	}
	c.catchUp()
	c.await(time.After(motionTimeout), func() bool { return c.haveSettled(moved) })
	c.report()
	return nil
}

// haveSettled reports whether none of some ranks runs. If all ranks have ended, the launcher's status is due too.
func (c *console) haveSettled(ranks []int) bool {
	isLive := func(r debug.Rank) bool { return r.Status != debug.Ended }
	runs := func(r debug.Rank) bool { return r.Status == debug.Running && slices.Contains(ranks, r.Number) }
	return c.state.Phase.IsOver() || slices.ContainsFunc(c.state.Ranks, isLive) && !slices.ContainsFunc(c.state.Ranks, runs)
}

func (c *console) wait(limit string) error {
	var timeUp <-chan time.Time
	if limit != "" {
		duration, err := time.ParseDuration(limit)
		if err != nil {
			return fmt.Errorf("wait needs a time such as 30s, not %q", limit)
		}
		timeUp = time.After(duration)
	}
	ranks := c.ranks()
	hasCrashed := func(r debug.Rank) bool { return r.Status == debug.Crashed }
	c.await(timeUp, func() bool { return c.haveSettled(ranks) || slices.ContainsFunc(c.state.Ranks, hasCrashed) })
	c.report()
	return nil
}

func (c *console) setBreakpoint(text string) error {
	if text == "" {
		for _, b := range c.state.Breakpoints {
			c.printf("Breakpoint %d at %s", b.ID, b)
		}
		return nil
	}
	b, err := debug.ParseBreakpoint(text, c.current().Frame(c.level).File)
	if err != nil {
		return err
	}
	b.Ranks = c.group
	b, err = c.session.Break(c.ctx, b)
	if err == nil {
		c.printf("Breakpoint %d at %s", b.ID, b)
	}
	return err
}

func number(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%q is no number", text)
	}
	return n, nil
}

func (c *console) deleteBreakpoint(text string) error {
	id, err := number(text)
	if err != nil {
		return err
	}
	return c.session.Delete(c.ctx, id)
}

func (c *console) chooseGroup(text string) error {
	group, err := c.state.Choose(text)
	if err != nil {
		return err
	}
	c.group = group
	if len(group) == len(c.state.Ranks) {
		c.group = nil
	}
	if !slices.Contains(group, c.rank) {
		c.rank = group[0]
		c.level = c.current().Level()
	}
	return nil
}

func (c *console) runOn(text string) error {
	ranks, line := cutWord(text)
	if line == "" {
		return errors.New("on needs RANKS COMMAND")
	}
	group, rank, level, stops := c.group, c.rank, c.level, c.current().Stops
	if err := c.chooseGroup(ranks); err != nil {
		return err
	}
	err := c.execute(line)
	c.group = group
	c.rank = rank
	c.level = level
	if c.current().Stops != stops {
		c.level = c.current().Level()
	}
	return err
}

// current returns the rank that is looked at.
func (c *console) current() debug.Rank {
	r, _ := c.state.Rank(c.rank)
	return r
}

func (c *console) checkStopped() error {
	if r := c.current(); !r.IsStopped() {
		return fmt.Errorf("%s is not stopped", stack.Who([]int{r.Number}))
	}
	return nil
}

func (c *console) chooseRank(text string) error {
	n, err := number(text)
	if err != nil {
		return err
	}
	r, found := c.state.Rank(n)
	if !found {
		return fmt.Errorf("rank %d is not debugged", n)
	}
	c.rank = n
	c.level = r.Level()
	c.printf("%s", debug.Groups([]debug.Rank{r})[0])
	return nil
}

func (c *console) chooseThread(text string) error {
	if text == "" {
		return c.writeThreads()
	}
	id, err := number(text)
	if err == nil {
		err = c.session.ChooseThread(c.ctx, debug.ThreadChoice{Rank: c.rank, Thread: id})
	}
	c.catchUp()
	c.report()
	return err
}

func (c *console) chooseFrame(text string) error {
	if err := c.checkStopped(); err != nil {
		return err
	}
	if text != "" {
		level, err := number(text)
		if err != nil {
			return err
		}
		if level < 0 || level >= len(c.current().Stack) {
			return fmt.Errorf("rank %d has no frame %d", c.rank, level)
		}
		c.level = level
	}
	c.writeFrames()
	return nil
}

func (c *console) writeLocals(string) error { return c.writeValues(debug.ValuesQuestion{Locals: true}) }

func (c *console) print(expression string) error {
	return c.writeValues(debug.ValuesQuestion{Expressions: []string{expression}})
}

func (c *console) addWatch(expression string) error {
	if err := debug.CheckReadOnly(expression); err != nil {
		return err
	}
	if !slices.Contains(c.watches, expression) {
		c.watches = append(c.watches, expression)
	}
	_ = c.print(expression) // It may come into scope later.
	return nil
}

func (c *console) removeWatch(expression string) error {
	i := slices.Index(c.watches, expression)
	if i < 0 {
		return fmt.Errorf("%s is not watched", expression)
	}
	c.watches = slices.Delete(c.watches, i, i+1)
	return nil
}

func (c *console) quit(string) error {
	c.hasQuit = true
	return nil
}
