package debugger

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/app/plots"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// An arrayPanel shows an array as numbers and as a plot, with a column and a line for each set of ranks that agree.
type arrayPanel struct {
	w       *Window
	content fyne.CanvasObject
	entry   *kit.Entry
	head    *kit.Surface
	list    *kit.List
	plot    *kit.Surface
	reader  *reader[debug.ArrayQuestion, debug.Array]

	shown        debug.Array
	remark       string // why there is nothing to show
	longestLabel int
	difference   int    // the first element on which the ranks disagree, or -1
	revealed     string // the expression whose difference was last scrolled to
	column       int    // how far the numbers are scrolled sideways
}

func newArrayPanel(w *Window) *arrayPanel {
	p := &arrayPanel{w: w, reader: newReader(w, debug.Session.Array)}
	p.entry = w.newEntry("An array, such as field, p[0]@n or a(:,2)", func(expression string) { w.array = expression })
	p.head = kit.NewSurface(p.paintHead)
	p.head.Least = fyne.NewSize(0, kit.LineHeight)
	p.list = kit.NewList(p.paintRow)
	p.list.Empty = " "
	scrollSideways(p.list, &p.column)
	scroll := p.list.OnWheel
	p.list.OnWheel = func(at image.Point, right, up float64) {
		scroll(at, right, up)
		p.head.Refresh()
	}
	w.hintOn(p.list, p.describe)
	p.plot = kit.NewSurface(p.paintPlot)
	numbers := container.NewBorder(container.NewVBox(p.entry, p.head), nil, nil, nil, p.list.Surface)
	p.content = split(container.NewHSplit(numbers, p.plot), 0.4)
	return p
}

func (w *Window) showArray(expression string) {
	w.array = expression
	w.arrayPanel.entry.SetText(expression)
	w.tab = arrayTab
}

func (p *arrayPanel) sync() {
	w := p.w
	if w.array != "" {
		p.reader.ask(debug.ArrayQuestion{Scope: w.moment().Scope, Expression: w.array})
	}
	p.shown = debug.Array{}
	switch {
	case w.array == "":
		p.remark = "Click an array among the values, or type one."
	case !p.reader.Ready:
		p.remark = w.whyNoValues()
	case p.reader.Err != nil:
		p.remark = p.reader.Err.Error()
	default:
		p.shown = p.reader.Answer
		p.remark = "The array is empty."
	}
	p.longestLabel = 0
	for _, label := range p.shown.Labels {
		p.longestLabel = max(p.longestLabel, len(label))
	}
	p.revealDifference()
	w.drawerTabs.SetNote(p.note())
	p.list.Length = p.shown.Length()
	p.head.Refresh()
	p.list.Refresh()
	p.plot.Refresh()
}

func (p *arrayPanel) note() string {
	switch {
	case p.shown.Length() == 0:
		return ""
	case !p.w.focus.IsStopped():
		return "as it was at the last stop"
	}
	note := fmt.Sprint(p.shown.Length(), " elements")
	if p.shown.IsCut {
		note = fmt.Sprintf("only the first %d elements", debug.MaxElements)
	}
	if p.difference >= 0 {
		note += "; the ranks first differ at element " + p.shown.Labels[p.difference]
	}
	return note
}

// revealDifference scrolls there once for each expression, and then leaves the list to the user.
func (p *arrayPanel) revealDifference() {
	p.difference = p.shown.FirstDifference()
	if expression := p.reader.Question.Asked.Expression; p.shown.Length() > 0 && expression != p.revealed {
		p.revealed = expression
		p.list.ScrollTo(p.difference - 1)
	}
}

// seriesColor gives the odd ranks the colour of a warning, and the ranks that they stand against a calm one.
func seriesColor(theme *ink.Theme, array debug.Array, i int) color.RGBA {
	switch {
	case i == 0 && array.Series[i].IsOdd:
		return theme.Warning
	case i == len(array.Series)-1:
		return theme.Accent
	}
	return ink.Distinct((i + 2) % ink.NumDistinct())
}

// labelsEdge returns where the subscripts end. It is the same in every font.
func (p *arrayPanel) labelsEdge(pen ink.Pen) int {
	const minWidth, letterWidth, margin = 56, 7, 16
	return pen.Px(max(minWidth, p.longestLabel*letterWidth+margin))
}

// eachCell visits the right edge of each column in sight.
func (p *arrayPanel) eachCell(pen ink.Pen, visit func(series, right, width int)) {
	const minWidth, maxWidth, scrollPerColumn = 90, 170, 8
	left := p.labelsEdge(pen)
	count := len(p.shown.Series)
	room := pen.Area.Dx() - left - pen.Px(10)
	width := min(pen.Px(maxWidth), max(pen.Px(minWidth), room/max(1, count)))
	inSight := max(1, room/width)
	p.column = min(p.column, max(0, count-inSight)*scrollPerColumn)
	first := p.column / scrollPerColumn
	for i := first; i < min(count, first+inSight); i++ {
		visit(i, left+(i-first+1)*width, width-pen.Px(8))
	}
}

func (p *arrayPanel) paintHead(pen ink.Pen) {
	p.eachCell(pen, func(i, right, width int) {
		pen.TextBefore(right, pen.Middle(), pen.Theme.Text, pen.FitStart(stack.Who(p.shown.Series[i].Ranks), width))
		pen.Fill(image.Rect(right-width, pen.Area.Max.Y-pen.Px(2), right, pen.Area.Max.Y), seriesColor(pen.Theme, p.shown, i))
	})
}

func (p *arrayPanel) paintRow(pen ink.Pen, row int) {
	pen.TextBefore(p.labelsEdge(pen)-pen.Px(8), pen.Middle(), pen.Theme.Faint, p.shown.Labels[row])
	pen.Font = p.list.Monospace()
	usual := p.shown.Series[len(p.shown.Series)-1]
	p.eachCell(pen, func(i, right, width int) {
		s := p.shown.Series[i]
		c := pen.Theme.Text
		if s.IsOdd && s.Cell(row) != usual.Cell(row) {
			c = pen.Theme.Warning
		}
		text := s.Cell(row)
		for digits := 12; pen.Width(text) > width && digits > 0; digits-- {
			text = strconv.FormatFloat(s.Numbers[row], 'g', digits, 64)
		}
		pen.TextBefore(right, pen.Middle(), c, text)
	})
}

// describe gives every digit of a row.
func (p *arrayPanel) describe(row int, _ image.Point) string {
	text := "Element " + p.shown.Labels[row]
	for _, s := range p.shown.Series {
		text += fmt.Sprintf("  ·  %s: %s", stack.Who(s.Ranks), s.Cell(row))
	}
	return text
}

func (p *arrayPanel) paintPlot(pen ink.Pen) {
	if p.shown.Length() == 0 {
		pen.Remark(pen.Theme.Faint, p.remark)
		return
	}
	var lines []plots.Line
	for i, s := range slices.Backward(p.shown.Series) { // The odd ranks are painted last, on top.
		lines = append(lines, plots.Line{Numbers: s.Numbers, Color: seriesColor(pen.Theme, p.shown, i)})
	}
	plots.Lines(p.shown.First, lines).Paint(pen.In(pen.Area.Inset(pen.Px(8))))
}
