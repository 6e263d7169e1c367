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

	hint string
	do   func() // at a click; may be nil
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

func newProse(env *Env) *Prose {
	p := new(Prose)
	p.List = kit.NewList(p.paintLine)
	paint, hover := p.Paint, p.OnHover
	p.Paint = func(pen ink.Pen) {
		p.wrap(pen)
		paint(pen)
	}
	p.OnHover = func(at image.Point) {
		if hover(at); p.LineAt(at) >= 0 {
			env.hint(p.Paragraphs[p.lines[p.LineAt(at)].paragraph].hint)
		} else {
			env.hint()
		}
	}
	p.OnLine = func(line int, _ image.Point) {
		if do := p.Paragraphs[p.lines[line].paragraph].do; do != nil {
			do()
		}
	}
	return p
}

// set replaces the paragraphs, or with none shows a remark.
func (p *Prose) set(paragraphs []Paragraph, remark string) {
	same := slices.EqualFunc(paragraphs, p.Paragraphs, func(a, b Paragraph) bool { return a.Lead == b.Lead && a.Text == b.Text })
	if p.Paragraphs = paragraphs; !same || remark != p.Empty {
		p.Empty, p.lines, p.Length, p.wrapped = remark, nil, 0, 0
		p.Refresh()
	}
}

// Area returns the pixels of a paragraph's first line.
func (p *Prose) Area(paragraph int) image.Rectangle {
	return p.Line(slices.IndexFunc(p.lines, func(l proseLine) bool { return l.paragraph == paragraph }))
}

func (p *Prose) wrap(pen ink.Pen) {
	if p.wrapped == pen.Area.Dx() {
		return
	}
	p.wrapped, p.lines, p.margin = pen.Area.Dx(), nil, 0
	for _, para := range p.Paragraphs {
		p.margin = max(p.margin, min(pen.Width(para.Lead), pen.Area.Dx()/3)+pen.Px(20))
	}
	for i, para := range p.Paragraphs {
		for n, text := range kit.Wrap(pen.Font, para.Text, pen.Area.Dx()-p.indent(pen, para)-pen.Px(12)) {
			p.lines = append(p.lines, proseLine{i, text, n == 0})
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
	para, c := p.Paragraphs[line.paragraph], pen.Theme.Text
	switch {
	case para.Heading:
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.07))
	case para.Faint:
		c = pen.Theme.Faint
	}
	if lead := pen.Theme.Text; line.first {
		if para.do != nil {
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
