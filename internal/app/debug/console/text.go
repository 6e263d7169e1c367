package console

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/numberset"
)

// writeTable writes rows in columns.
func (c *console) writeTable(rows [][]string) {
	table := tabwriter.NewWriter(c.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, debug.Printable(cell))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
}

func mark(isMarked bool, sign string) string {
	if isMarked {
		return sign
	}
	return " "
}

func (c *console) groupRanks() []debug.Rank {
	return slices.DeleteFunc(slices.Clone(c.state.Ranks), func(r debug.Rank) bool { return !slices.Contains(c.ranks(), r.Number) })
}

func (c *console) writeStacks(string) error {
	for _, g := range debug.Groups(c.groupRanks()) {
		c.printf("%s %s", stack.Who(g.Ranks), g.Doing)
		for _, f := range g.Stack {
			c.printf("    %s", f)
		}
	}
	return nil
}

func (c *console) writeThreads() error {
	threads, err := c.session.Threads(c.ctx, c.rank)
	var rows [][]string
	for _, t := range threads {
		rows = append(rows, []string{fmt.Sprint(mark(t.ID == c.current().Thread, "*"), " ", t.ID), t.Name, t.Frame.String()})
	}
	c.writeTable(rows)
	return err
}

func (c *console) writeFrames() {
	var rows [][]string
	for level, f := range c.current().Stack {
		rows = append(rows, []string{fmt.Sprint(mark(level == c.level, "*"), " ", level), f.String()})
	}
	c.writeTable(rows)
}

func (c *console) writeSource(string) error {
	const around = 5
	if err := c.checkStopped(); err != nil {
		return err
	}
	frame := c.current().Frame(c.level)
	if frame.Line == 0 {
		return fmt.Errorf("%s has no source lines", frame.Function)
	}
	lines, err := c.job.ReadSource(c.ctx, frame.File)
	standing := c.state.RanksByLine(frame.File)
	var rows [][]string
	for n := max(1, frame.Line-around); n <= min(len(lines), frame.Line+around); n++ {
		rows = append(rows, []string{numberset.Format(standing[n]), fmt.Sprint(mark(n == frame.Line, ">"), " ", n), lines[n-1]})
	}
	c.writeTable(rows)
	return err
}

func (c *console) scope() debug.Scope {
	return debug.Scope{Rank: c.rank, Level: c.level, Ranks: c.ranks()}
}

// writeValues fails if one expression was asked for and no rank could tell it.
func (c *console) writeValues(q debug.ValuesQuestion) error {
	q.Scope = c.scope()
	variables, err := c.session.Values(c.ctx, q)
	if len(variables) == 1 && !q.Locals && !slices.ContainsFunc(variables[0].Values, func(v debug.Value) bool { return !v.IsError }) {
		return errors.New(variables[0].Values[0].Text)
	}
	var rows [][]string
	for _, v := range variables {
		name := v.Name
		for _, value := range v.Values {
			rows = append(rows, []string{name, mark(value.IsOdd, "!") + " " + stack.Who(value.Ranks), value.Text})
			name = ""
		}
	}
	c.writeTable(rows)
	return err
}

func (c *console) writeArray(expression string) error {
	array, err := c.session.Array(c.ctx, debug.ArrayQuestion{Scope: c.scope(), Expression: expression})
	if err != nil {
		return err
	}
	heading := []string{"element"}
	for _, s := range array.Series {
		heading = append(heading, strings.TrimSpace(mark(s.IsOdd, "!")+" "+stack.Who(s.Ranks)))
	}
	rows := [][]string{heading}
	for i := range array.Length() {
		row := []string{array.Labels[i]}
		for _, s := range array.Series {
			row = append(row, s.Cell(i))
		}
		rows = append(rows, row)
	}
	c.writeTable(rows)
	if array.IsCut {
		c.printf("(only the first %d elements are read)", debug.MaxElements)
	}
	return nil
}

func (c *console) writeHelp(string) error {
	var rows [][]string
	for _, known := range commands() {
		rows = append(rows, []string{known.name + " " + known.arguments, known.alias, known.help})
	}
	c.writeTable(rows)
	return nil
}
