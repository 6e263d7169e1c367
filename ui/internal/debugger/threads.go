package debugger

import (
	"context"
	"fmt"
	"image"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A threadsPanel shows the threads of the focus, and all frames of the chosen one.
type threadsPanel struct {
	w       *Window
	content fyne.CanvasObject
	title   *heading
	list    *kit.List
	reader  *reader[int, []debug.Thread]
	rows    []threadRow
}

// A threadRow is a thread, or one of its frames.
type threadRow struct {
	thread debug.Thread
	level  int // -1 for the thread itself
}

func newThreadsPanel(w *Window) *threadsPanel {
	p := &threadsPanel{w: w, title: newHeading(), reader: newReader(w, debug.Session.Threads)}
	p.list = kit.NewList(p.paintRow)
	p.list.OnLine = p.click
	w.hintOn(p.list, func(i int, _ image.Point) string {
		if level := p.rows[i].level; level >= 0 {
			return describeFrame(w.focus.Frame(level))
		}
		return "Click to look at this thread, and to step it"
	})
	p.content = p.title.over(p.list, nil)
	return p
}

func (p *threadsPanel) click(i int, _ image.Point) {
	row := p.rows[i]
	p.w.wanted = p.w.focus.Number
	if row.level >= 0 {
		p.w.showFrame(row.level)
		p.w.sync()
		return
	}
	choice := debug.ThreadChoice{Rank: p.w.focus.Number, Thread: row.thread.ID}
	p.w.command(func(ctx context.Context, s debug.Session) error { return s.ChooseThread(ctx, choice) })
}

func (p *threadsPanel) sync() {
	focus := p.w.focus
	p.reader.ask(focus.Number)
	p.title.set("Threads", "")
	p.rows = nil
	p.list.Marked = -1
	if focus.IsStopped() {
		p.title.set(fmt.Sprint("Threads of rank ", focus.Number), "on "+focus.Host)
		p.addRows(focus)
	}
	p.list.Empty = p.w.whyNoValues()
	p.list.Length = len(p.rows)
	p.list.Refresh()
}

func (p *threadsPanel) addRows(focus debug.Rank) {
	threads := p.reader.Answer
	isKnown := slices.ContainsFunc(threads, func(t debug.Thread) bool { return t.ID == focus.Thread })
	if !isKnown || p.reader.Question.Asked != focus.Number {
		threads = []debug.Thread{{ID: focus.Thread}}
	}
	for _, t := range threads {
		p.rows = append(p.rows, threadRow{t, -1})
		if t.ID != focus.Thread {
			continue
		}
		p.list.Marked = len(p.rows) + p.w.level
		for level := range focus.Stack {
			p.rows = append(p.rows, threadRow{t, level})
		}
	}
}

func (p *threadsPanel) paintRow(pen ink.Pen, i int) {
	row := p.rows[i]
	if row.level >= 0 {
		paintFrame(pen, pen.Px(20), p.w.focus.Frame(row.level))
		return
	}
	x := pen.Text(pen.Px(8), pen.Middle(), pen.Theme.Accent, fmt.Sprint("Thread ", row.thread.ID)) + pen.Px(8)
	if row.thread.ID != p.w.focus.Thread {
		paintFrame(pen, x, row.thread.Frame)
	}
}
