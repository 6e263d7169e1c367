package debugger

import (
	"context"
	"fmt"
	"image"
	"path"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/keyname"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A sourcePanel shows a file, with its breakpoints and the ranks that stand at each line.
type sourcePanel struct {
	w       *Window
	content fyne.CanvasObject
	title   *heading
	list    *kit.List
	text    kit.Future[sourceQuestion, []string]

	lines    []string
	standing map[int][]int // by line
	file     string        // the one that the lines are of
	line     int           // the one that was last brought into sight
	column   int           // the first in sight
}

// A sourceQuestion is asked anew for each run, since the file may have been edited.
type sourceQuestion struct {
	File string
	Run  chan struct{}
}

// These are the edges of the gutter's columns: the ranks, the breakpoints and the numbers.
const (
	ranksEdge   = 76
	dotCentre   = 86
	numbersEdge = 128
	gutterEdge  = 134
)

func newSourcePanel(w *Window) *sourcePanel {
	p := &sourcePanel{w: w, title: newHeading()}
	p.text.Compute = func(ctx context.Context, q sourceQuestion) ([]string, error) { return w.job.ReadSource(ctx, q.File) }
	p.text.Done = w.sync
	p.list = kit.NewList(p.paintLine)
	p.list.OnLine = p.click
	p.list.OnLineMenu = func(i int, _ image.Point) {
		b, _ := w.breakpointAt(i + 1)
		w.editBreakpoint(b)
	}
	scrollSideways(p.list, &p.column)
	w.hintOn(p.list, p.describe)
	open := w.newTool(nil, "Open file…", keyname.Local("Show another source file of the program (Ctrl+O)"), p.pickFile)
	p.title.reserved = open.MinSize().Width
	p.content = container.NewBorder(container.NewStack(p.title.Surface, container.NewBorder(nil, nil, nil, open)), nil, nil, nil, p.list.Surface)
	return p
}

func (p *sourcePanel) sync() {
	w := p.w
	p.lines = nil
	p.list.Empty = " "
	if w.file != "" && w.run.session != nil {
		p.text.Ask(sourceQuestion{w.file, w.run.closed})
	}
	switch {
	case w.file == "" && w.state.Phase == debug.Debugging:
		p.list.Empty = "There are no source lines here."
	case !p.text.Ready || p.text.Question.File != w.file:
	case p.text.Err != nil:
		p.list.Empty = p.text.Err.Error()
	default:
		p.lines = p.text.Answer
	}
	if w.file == "" {
		p.title.set("Source", "")
	} else {
		p.title.set(path.Base(w.file), path.Dir(w.file))
	}
	p.standing = w.state.RanksByLine(w.file)
	p.list.Length = len(p.lines)
	p.reveal()
	p.list.Refresh()
}

// reveal marks the model's line. It scrolls only if that has changed and is out of sight or near the edge.
func (p *sourcePanel) reveal() {
	w := p.w
	if p.lines == nil || w.file == p.file && w.line == p.line {
		return
	}
	const margin = 2
	fromTop := p.list.Line(w.line-1).Min.Y / p.list.Px(kit.LineHeight)
	if w.file != p.file || fromTop < margin || fromTop >= p.list.Page()-margin {
		p.list.Centre(w.line - 1)
	}
	p.list.Marked = w.line - 1
	p.file = w.file
	p.line = w.line
}

func (p *sourcePanel) isOnRanks(line int, at image.Point) bool {
	return at.X < p.list.Px(ranksEdge) && p.standing[line] != nil
}

func (p *sourcePanel) click(i int, at image.Point) {
	w := p.w
	b, isSet := w.breakpointAt(i + 1)
	switch {
	case p.isOnRanks(i+1, at):
		w.choose(p.standing[i+1])
		w.sync()
	case at.X > p.list.Px(gutterEdge):
	case isSet:
		w.deleteBreakpoint(b.ID)
	default:
		w.setBreakpoint(b, w.reportAny)
	}
}

func (p *sourcePanel) describe(i int, at image.Point) string {
	b, isSet := p.w.breakpointAt(i + 1)
	switch {
	case p.isOnRanks(i+1, at):
		return capitalized(stack.Who(p.standing[i+1])) + "  ·  Click to choose them"
	case isSet:
		return fmt.Sprintf("Breakpoint %d at %s  ·  Click its number to remove it, or right-click to change it", b.ID, b)
	}
	return "Click a line's number to set a breakpoint, or right-click to set one with a condition"
}

func (p *sourcePanel) paintLine(pen ink.Pen, i int) {
	line, y := i+1, pen.Middle()
	if ranks := p.standing[line]; ranks != nil {
		c := pen.Theme.Accent
		if slices.ContainsFunc(ranks, p.w.hasCrashed) {
			c = pen.Theme.PhysicalLine
		}
		paintBadge(pen, pen.Px(4), pen.Px(ranksEdge-4), ranks, c)
	}
	pen.TextBefore(pen.Px(numbersEdge), y, pen.Theme.Faint, strconv.Itoa(line))
	pen.Fill(image.Rect(pen.Px(gutterEdge), pen.Area.Min.Y, pen.Px(gutterEdge)+1, pen.Area.Max.Y), pen.Theme.Rule)
	end := pen.Area.Max.X - pen.Px(8)
	if b, isSet := p.w.breakpointAt(line); isSet {
		paintDot(pen, pen.Px(dotCentre), b)
		if b.Condition != "" {
			end = pen.TextBefore(end, y, pen.Theme.Warning, pen.FitStart("if "+b.Condition, end/3)) - pen.Px(12)
		}
	}
	x := pen.Px(gutterEdge + 8)
	pen.Font = p.list.Monospace()
	pen.Text(x, y, pen.Theme.Text, pen.FitStart(fromColumn(p.lines[i], p.column), end-x))
}

func (p *sourcePanel) pickFile() {
	w := p.w
	var files []string
	rank := w.focus.Number
	w.commandThen(func(ctx context.Context, s debug.Session) (err error) {
		files, err = s.Files(ctx, rank)
		return err
	}, func(err error) {
		if err != nil {
			w.report(err)
			return
		}
		var items []*kit.Item
		for _, file := range files {
			items = append(items, &kit.Item{Text: path.Base(file), Detail: path.Dir(file), Do: func() {
				w.openFile(file, 0)
				w.sync()
			}})
		}
		kit.Pick(w.window.Canvas(), "Open a source file", items)
	})
}
