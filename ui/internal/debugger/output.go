package debugger

import (
	"image"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// An outputPanel shows what the chosen ranks and the launcher have written.
type outputPanel struct {
	w      *Window
	list   *kit.List
	lines  []debug.Line
	column int // the first in sight
}

func newOutputPanel(w *Window) *outputPanel {
	p := &outputPanel{w: w}
	p.list = kit.NewList(p.paintLine)
	p.list.Empty = "There is no output yet."
	if !w.job.IsOurs() {
		p.list.Empty = "The output of a job that was already running stays where it went before."
	}
	p.list.OnLineMenu = func(i int, at image.Point) {
		w.showMenu(p.list.Surface, at, copyItem("Copy the line", p.lines[i].Text), copyItem("Copy all", p.text()))
	}
	scrollSideways(p.list, &p.column)
	return p
}

func (p *outputPanel) sync() {
	// The panel follows the output, unless the user has scrolled back.
	wasAtEnd := p.list.Line(len(p.lines)-1).Min.Y < p.list.Page()*p.list.Px(kit.LineHeight)
	p.lines = p.lines[:0]
	for _, line := range p.w.output {
		if line.Rank == debug.Launcher || p.w.isChosen(line.Rank) {
			p.lines = append(p.lines, line)
		}
	}
	p.list.Length = len(p.lines)
	if wasAtEnd {
		p.list.ScrollTo(len(p.lines))
	}
	p.list.Refresh()
	note := ""
	if p.w.group != nil {
		note = "of " + stack.Who(p.w.group) + " and the launcher"
	}
	p.w.drawerTabs.SetNote(note)
}

func writer(line debug.Line) string {
	if line.Rank == debug.Launcher {
		return "job"
	}
	return strconv.Itoa(line.Rank)
}

func (p *outputPanel) text() string {
	var text strings.Builder
	for _, line := range p.lines {
		text.WriteString("[" + writer(line) + "] " + line.Text + "\n")
	}
	return text.String()
}

func (p *outputPanel) paintLine(pen ink.Pen, i int) {
	line := p.lines[i]
	pen.TextBefore(pen.Px(38), pen.Middle(), pen.Theme.Faint, writer(line))
	if line.Rank != debug.Launcher {
		pen.Fill(image.Rect(pen.Px(44), pen.Area.Min.Y, pen.Px(47), pen.Area.Max.Y), ink.Distinct(line.Rank%ink.NumDistinct()))
	}
	pen.Font = p.list.Monospace()
	text := fromColumn(debug.Printable(line.Text), p.column)
	pen.Text(pen.Px(54), pen.Middle(), pen.Theme.Text, pen.FitStart(text, pen.Area.Dx()-pen.Px(62)))
}
