package pane

import (
	"image"
	"slices"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A Paragraph is an entry of some prose.
type Paragraph struct {
	Lead, Text string // the lead stands in a column of its own
	Heading    bool
	Faint      bool

	Hint    string
	OnClick func() // may be nil
}

// Prose is a list of paragraphs, wrapped to its width.
type Prose struct {
	*kit.List
	Paragraphs []Paragraph

	lines   []proseLine
	wrapped int // the width that the lines are for
	margin  int // where the text after a lead begins
}

type proseLine struct {
	paragraph int
	text      string
	first     bool
}

// NewProse returns an empty list of paragraphs.
func (e *Env) NewProse() *Prose {
	p := new(Prose)
	p.List = kit.NewList(p.paintLine)
	paintList := p.Paint
	p.Paint = func(pen ink.Pen) {
		p.wrap(pen)
		paintList(pen)
	}
	hoverList := p.OnHover
	p.OnHover = func(at image.Point) {
		hoverList(at)
		if line := p.LineAt(at); line >= 0 {
			e.hint(p.paragraphOf(line).Hint)
		} else {
			e.hint()
		}
	}
	p.OnLine = func(line int, _ image.Point) {
		if onClick := p.paragraphOf(line).OnClick; onClick != nil {
			onClick()
		}
	}
	return p
}

func (p *Prose) paragraphOf(line int) Paragraph { return p.Paragraphs[p.lines[line].paragraph] }

// Set replaces the paragraphs. If there are none, the list shows the remark.
func (p *Prose) Set(paragraphs []Paragraph, remark string) {
	same := slices.EqualFunc(paragraphs, p.Paragraphs, func(a, b Paragraph) bool { return a.Lead == b.Lead && a.Text == b.Text })
	p.Paragraphs = paragraphs
	if same && remark == p.Empty {
		return
	}
	p.Empty = remark
	p.lines = nil
	p.Length = 0
	p.wrapped = 0
	p.Refresh()
}

// Area returns the pixels of a paragraph's first line.
func (p *Prose) Area(paragraph int) image.Rectangle {
	return p.Line(slices.IndexFunc(p.lines, func(l proseLine) bool { return l.paragraph == paragraph }))
}

func (p *Prose) wrap(pen ink.Pen) {
	if p.wrapped == pen.Area.Dx() {
		return
	}
	p.wrapped = pen.Area.Dx()
	p.lines = nil
	p.margin = 0
	for _, para := range p.Paragraphs {
		p.margin = max(p.margin, min(pen.Width(para.Lead), pen.Area.Dx()/3)+pen.Px(20))
	}
	for i, para := range p.Paragraphs {
		for n, text := range pen.Wrap(para.Text, pen.Area.Dx()-p.indent(pen, para)-pen.Px(12)) {
			p.lines = append(p.lines, proseLine{paragraph: i, text: text, first: n == 0})
		}
	}
	p.Length = len(p.lines)
}

func (p *Prose) indent(pen ink.Pen, para Paragraph) int {
	if para.Lead == "" {
		return pen.Px(8)
	}
	return p.margin
}

func (p *Prose) paintLine(pen ink.Pen, i int) {
	line := p.lines[i]
	para := p.paragraphOf(i)
	c := pen.Theme.Text
	switch {
	case para.Heading:
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.07))
	case para.Faint:
		c = pen.Theme.Faint
	}
	if line.first {
		lead := pen.Theme.Text
		if para.OnClick != nil {
			lead = pen.Theme.Accent
		}
		pen.TextBefore(p.margin-pen.Px(12), pen.Middle(), lead, pen.Fit(para.Lead, p.margin-pen.Px(20)))
	}
	x := p.indent(pen, para)
	pen.Text(x, pen.Middle(), c, pen.Fit(line.text, pen.Area.Max.X-x-pen.Px(8)))
}

// section returns some paragraphs under a heading, or nothing if there are none.
func section(title string, paragraphs []Paragraph) []Paragraph {
	if len(paragraphs) == 0 {
		return nil
	}
	return append([]Paragraph{{Text: title, Heading: true}}, paragraphs...)
}
