package studies

import (
	"image"
	"image/color"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A sheet shows sections of text in columns.
type sheet struct {
	*kit.List
	sections []diagnosis.Section
	// grade, unless nil, gives a cell's efficiency, by which it is coloured.
	grade func(section, line, column int) *float64

	lines []sheetLine
	width int // that the lines are laid out for
}

type sheetLine struct {
	section, line int // the line is -1 for a title
	cells         []string
	edges         []int
}

func newSheet() *sheet {
	s := new(sheet)
	s.List = kit.NewList(s.paintLine)
	paint := s.Paint
	s.Paint = func(pen ink.Pen) {
		s.layOut(pen)
		paint(pen)
	}
	return s
}

// set replaces the sections, or with none shows a remark.
func (s *sheet) set(remark string, sections ...diagnosis.Section) {
	s.Empty, s.sections, s.width = remark, diagnosis.Filled(sections...), 0
	s.Refresh()
}

func (s *sheet) layOut(pen ink.Pen) {
	if s.width == pen.Area.Dx() {
		return
	}
	s.width, s.lines = pen.Area.Dx(), nil
	for i, section := range s.sections {
		if section.Title != "" {
			s.lines = append(s.lines, sheetLine{i, -1, []string{section.Title}, []int{0, s.width}})
		}
		edges := make([]int, len(section.Lines[0])+1)
		for column := range section.Lines[0] {
			widest := 0
			for _, cells := range section.Lines {
				widest = max(widest, indentOf(pen, cells[column])+pen.Width(strings.TrimSpace(cells[column])))
			}
			edges[column+1] = edges[column] + min(widest, s.width/3) + pen.Px(24)
		}
		edges[len(edges)-1] = min(edges[len(edges)-1], s.width)
		for line, cells := range section.Lines {
			if len(cells) > 1 {
				s.lines = append(s.lines, sheetLine{i, line, cells, edges})
				continue
			}
			for _, text := range kit.Wrap(pen.Font, cells[0], s.width-pen.Px(24)) {
				s.lines = append(s.lines, sheetLine{i, line, []string{text}, []int{0, s.width}})
			}
		}
	}
	s.Length = len(s.lines)
}

func indentOf(pen ink.Pen, text string) int {
	return pen.Px(6) * (len(text) - len(strings.TrimLeft(text, " ")))
}

func (s *sheet) paintLine(pen ink.Pen, i int) {
	l := s.lines[i]
	if l.line < 0 {
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.07))
	}
	for column, text := range l.cells {
		cell := image.Rect(l.edges[column], pen.Area.Min.Y, l.edges[column+1], pen.Area.Max.Y)
		if s.grade != nil && l.line >= 0 {
			if value := s.grade(l.section, l.line, column); value != nil {
				pen.Fill(cell.Inset(pen.Px(1)), ink.Mix(pen.Theme.Page, gradeColor(*value), 0.45))
			}
		}
		x := cell.Min.X + pen.Px(8) + indentOf(pen, text)
		pen.Text(x, pen.Middle(), pen.Theme.Text, pen.Fit(strings.TrimSpace(text), cell.Max.X-x-pen.Px(8)))
	}
}

// gradeColor runs from red at 60% through yellow, where attention is due, to green.
func gradeColor(efficiency float64) color.RGBA {
	red, yellow, green := ink.RGB(0xe5342b), ink.RGB(0xf7d117), ink.RGB(0x22a846)
	part := (efficiency - diagnosis.Attention) / (1 - diagnosis.Attention)
	if part < 0 {
		return ink.Mix(yellow, red, min(1, -part))
	}
	return ink.Mix(yellow, green, min(1, part))
}

// paragraph returns a section of one text.
func paragraph(text string) diagnosis.Section { return diagnosis.Section{Lines: [][]string{{text}}} }
