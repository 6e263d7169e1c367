package debugger

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/numberset"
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
	opened   map[string]bool // the variables whose parts are shown
}

// A valueNode is a variable, or a part of one, in its place in the tree.
type valueNode struct {
	variable debug.Variable
	label    string
	depth    int
}

// A valueRow is one value of a variable, or stands for those that are left out.
type valueRow struct {
	valueNode
	value   debug.Value
	isFirst bool
	more    int
}

// maxFoldedValues keeps a variable that differs on every rank from filling the panel.
const maxFoldedValues = 4

func newValuesPanel(w *Window) *valuesPanel {
	p := &valuesPanel{w: w, title: newHeading(), reader: newReader(w, debug.Session.Values)}
	p.unfolded = map[string]bool{}
	p.opened = map[string]bool{}
	p.list = kit.NewList(p.paintRow)
	p.list.OnLine = p.click
	p.list.OnLineMenu = p.showMenu
	w.hintOn(p.list, p.describe)
	p.entry = w.newEntry("Watch an expression", func(expression string) {
		if err := debug.CheckReadOnly(expression); err != nil {
			w.report(err)
			return
		}
		w.addWatch(expression)
		p.entry.SetText("")
		p.list.ScrollTo(0)
	})
	p.content = p.title.over(p.list, p.entry)
	return p
}

func (p *valuesPanel) sync() {
	w := p.w
	_, parts := p.tree()
	p.reader.ask(debug.ValuesQuestion{Scope: w.moment().Scope, Expressions: slices.Concat(w.watches, parts), Locals: true})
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

// tree returns the watches and the locals of the last answer, each before its parts if it
// is opened. It also returns the expressions of those parts, which may not have been read yet.
func (p *valuesPanel) tree() (nodes []valueNode, parts []string) {
	answer := p.reader.Answer
	var add func(valueNode)
	add = func(n valueNode) {
		nodes = append(nodes, n)
		if !p.opened[n.variable.Name] {
			return
		}
		for _, part := range n.variable.Parts {
			parts = append(parts, part.Expression)
			if i := slices.IndexFunc(answer, func(v debug.Variable) bool { return v.Name == part.Expression }); i >= 0 {
				add(valueNode{answer[i], part.Label, n.depth + 1})
			}
		}
	}
	for _, v := range answer {
		if v.IsLocal || slices.Contains(p.w.watches, v.Name) {
			add(valueNode{variable: v, label: v.Name})
		}
	}
	return nodes, parts
}

func (p *valuesPanel) addRows() {
	nodes, _ := p.tree()
	for _, n := range nodes {
		values := n.variable.Values
		for i, value := range values {
			if i == maxFoldedValues-1 && len(values) > maxFoldedValues && !p.unfolded[n.variable.Name] {
				p.rows = append(p.rows, valueRow{valueNode: n, more: len(values) - i})
				break
			}
			p.rows = append(p.rows, valueRow{valueNode: n, value: value, isFirst: i == 0})
		}
	}
}

// toggle shows or hides the parts of a variable. A pointer opens together with the structure that it points to.
func (p *valuesPanel) toggle(v debug.Variable) {
	p.opened[v.Name] = !p.opened[v.Name]
	if len(v.Parts) == 1 {
		p.opened[v.Parts[0].Expression] = true
	}
}

// ranksEdge returns where the names end and the ranks begin.
func (p *valuesPanel) ranksEdge() int {
	return min(p.list.Px(180), p.list.Line(0).Dx()*3/10)
}

func (p *valuesPanel) isOnHandle(row valueRow, at image.Point) bool {
	return row.isFirst && row.variable.Parts != nil && at.X < p.ranksEdge()
}

func (p *valuesPanel) click(i int, at image.Point) {
	row := p.rows[i]
	switch {
	case row.more > 0:
		p.unfolded[row.variable.Name] = true
	case p.isOnHandle(row, at):
		p.toggle(row.variable)
	case row.value.IsArray:
		p.w.showArray(row.variable.Name)
	default:
		p.w.lookAt(row.value.Ranks[0])
	}
	p.w.sync()
}

func (p *valuesPanel) describe(i int, at image.Point) string {
	row := p.rows[i]
	var action string
	switch {
	case row.more > 0:
		return "Click to show them all"
	case p.isOnHandle(row, at):
		action = "Click to show or hide its parts"
	case row.value.IsArray:
		action = "Click to plot it"
	default:
		action = fmt.Sprint("Click to look at rank ", row.value.Ranks[0])
	}
	declaration := strings.TrimSpace(row.variable.Type + " " + row.variable.Name)
	return fmt.Sprintf("%s  ·  %s = %s", action, declaration, debug.Printable(row.value.Text))
}

func (p *valuesPanel) showMenu(i int, at image.Point) {
	w, row := p.w, p.rows[i]
	if row.more > 0 {
		return
	}
	name := row.variable.Name
	watch := fyne.NewMenuItem("Stop watching", func() { w.removeWatch(name) })
	if !slices.Contains(w.watches, name) {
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
	ranksX := p.ranksEdge()
	valueX := ranksX + min(pen.Px(120), pen.Area.Dx()/5)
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
	if !row.variable.IsLocal && row.depth == 0 {
		nameColor = pen.Theme.Accent
	}
	if row.isFirst {
		pen.Fill(image.Rect(0, pen.Area.Min.Y, pen.Area.Max.X, pen.Area.Min.Y+1), ink.Mix(pen.Theme.Page, pen.Theme.Rule, 0.6))
		x := pen.Px(18 + 10*row.depth)
		pen.Text(x, y, nameColor, pen.Fit(row.label, ranksX-x-gap))
		if row.variable.Parts != nil {
			paintHandle(pen, x-pen.Px(9), p.opened[row.variable.Name])
		}
	}
	ranks := stack.Who(row.value.Ranks)
	if pen.Width(ranks) > valueX-ranksX-gap {
		ranks = numberset.Format(row.value.Ranks)
	}
	pen.Text(ranksX, y, ranksColor, pen.FitStart(ranks, valueX-ranksX-gap))
	if !row.value.IsError {
		pen.Font = p.list.Monospace()
	}
	pen.Text(valueX, y, valueColor, pen.FitStart(debug.Printable(row.value.Text), pen.Area.Max.X-valueX-gap))
}
