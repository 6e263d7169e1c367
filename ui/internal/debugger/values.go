package debugger

import (
	"fmt"
	"image"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A valuesPanel shows the watches and the locals, with the ranks that have each value.
type valuesPanel struct {
	w        *Window
	content  fyne.CanvasObject
	title    *heading
	list     *kit.List
	entry    *kit.Entry
	reader   *reader[debug.ValuesQuestion, []debug.Variable]
	rows     []valueRow
	unfolded map[string]bool // the variables of which every value is shown
}

// A valueRow is one value of a variable, or stands for those that are left out.
type valueRow struct {
	variable debug.Variable
	value    debug.Value
	isFirst  bool
	more     int
}

// maxFoldedValues keeps a variable that differs on every rank from filling the panel.
const maxFoldedValues = 4

func newValuesPanel(w *Window) *valuesPanel {
	p := &valuesPanel{w: w, title: newHeading(), reader: newReader(w, debug.Session.Values), unfolded: map[string]bool{}}
	p.list = kit.NewList(p.paintRow)
	p.list.OnLine = p.click
	p.list.OnLineMenu = p.showMenu
	w.hintOn(p.list, p.describe)
	p.entry = w.newEntry("Watch an expression", func(expression string) {
		w.addWatch(expression)
		p.entry.SetText("")
		p.list.ScrollTo(0)
	})
	p.content = p.title.over(p.list, p.entry)
	return p
}

func (p *valuesPanel) sync() {
	w := p.w
	p.reader.ask(debug.ValuesQuestion{Scope: w.moment().Scope, Expressions: w.watches, Locals: true})
	p.rows = nil
	p.list.Empty = w.whyNoValues()
	switch {
	case w.focus.IsStopped():
		p.title.set("Values", "in "+w.focus.Frame(w.level).Function)
		p.addRows()
	case w.has(debug.Running):
		p.title.set("Values", "as they were at the last stop")
		p.addRows()
	default:
		p.title.set("Values", "")
	}
	if p.list.Empty == "" && p.reader.Ready {
		p.list.Empty = "This frame has no variables."
	}
	p.list.Length = len(p.rows)
	p.list.Refresh()
}

func (p *valuesPanel) addRows() {
	for _, v := range p.reader.Answer {
		for i, value := range v.Values {
			if i == maxFoldedValues-1 && len(v.Values) > maxFoldedValues && !p.unfolded[v.Name] {
				p.rows = append(p.rows, valueRow{variable: v, more: len(v.Values) - i})
				break
			}
			p.rows = append(p.rows, valueRow{variable: v, value: value, isFirst: i == 0})
		}
	}
}

func (p *valuesPanel) click(i int, _ image.Point) {
	row := p.rows[i]
	switch {
	case row.more > 0:
		p.unfolded[row.variable.Name] = true
	case row.value.IsArray:
		p.w.showArray(row.variable.Name)
	default:
		p.w.lookAt(row.value.Ranks[0])
	}
	p.w.sync()
}

func (p *valuesPanel) describe(i int, _ image.Point) string {
	row := p.rows[i]
	if row.more > 0 {
		return "Click to show them all"
	}
	action := fmt.Sprint("Click to look at rank ", row.value.Ranks[0])
	if row.value.IsArray {
		action = "Click to plot it"
	}
	return fmt.Sprintf("%s  ·  %s %s = %s", action, row.variable.Type, row.variable.Name, debug.Printable(row.value.Text))
}

func (p *valuesPanel) showMenu(i int, at image.Point) {
	w, row := p.w, p.rows[i]
	if row.more > 0 {
		return
	}
	name := row.variable.Name
	watch := fyne.NewMenuItem("Stop watching", func() { w.removeWatch(name) })
	if row.variable.IsLocal {
		watch = fyne.NewMenuItem("Watch", func() { w.addWatch(name) })
	}
	w.showMenu(p.list.Surface, at, watch,
		fyne.NewMenuItem("Show as an array", func() { w.showArray(name) }),
		fyne.NewMenuItem("Choose "+stack.Who(row.value.Ranks), func() { w.choose(row.value.Ranks) }),
		copyItem("Copy the value", row.value.Text))
}

func (p *valuesPanel) paintRow(pen ink.Pen, i int) {
	row := p.rows[i]
	y, gap := pen.Middle(), pen.Px(8)
	ranksX := min(pen.Px(150), pen.Area.Dx()/4)
	valueX := ranksX + min(pen.Px(120), pen.Area.Dx()/4)
	nameColor, ranksColor, valueColor := pen.Theme.Text, pen.Theme.Faint, pen.Theme.Text
	switch {
	case !p.w.focus.IsStopped():
		nameColor, valueColor = pen.Theme.Faint, pen.Theme.Faint
	case row.value.IsError:
		valueColor = pen.Theme.Faint
	case row.value.IsOdd:
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Warning, 0.14))
		ranksColor, valueColor = pen.Theme.Warning, pen.Theme.Warning
	}
	if row.more > 0 {
		pen.Text(ranksX, y, pen.Theme.Accent, fmt.Sprint(row.more, " more values"))
		return
	}
	if !row.variable.IsLocal {
		nameColor = pen.Theme.Accent
	}
	if row.isFirst {
		pen.Fill(image.Rect(0, pen.Area.Min.Y, pen.Area.Max.X, pen.Area.Min.Y+1), ink.Mix(pen.Theme.Page, pen.Theme.Rule, 0.6))
		pen.Text(gap, y, nameColor, pen.Fit(row.variable.Name, ranksX-2*gap))
	}
	ranks := stack.Who(row.value.Ranks)
	if pen.Width(ranks) > valueX-ranksX-gap {
		ranks = stack.Ranges(row.value.Ranks)
	}
	pen.Text(ranksX, y, ranksColor, pen.FitStart(ranks, valueX-ranksX-gap))
	if !row.value.IsError {
		pen.Font = p.list.Monospace()
	}
	pen.Text(valueX, y, valueColor, pen.FitStart(debug.Printable(row.value.Text), pen.Area.Max.X-valueX-gap))
}
