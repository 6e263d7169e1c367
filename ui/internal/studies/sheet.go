package studies

import (
	"image"
	"image/color"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/figure"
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
	width int // the width that the lines are laid out for, or 0 if they are stale
}

// A sheetLine is a line on screen: a title, a row of cells, or a line of a wrapped paragraph.
type sheetLine struct {
	isTitle       bool
	section, line int
	cells         []string
	edges         []int // where each cell begins, and where the last one ends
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

// set replaces the sections. The remark is shown if they are all empty.
func (s *sheet) set(remark string, sections ...diagnosis.Section) {
	s.Empty = remark
	s.sections = diagnosis.Filled(sections...)
	s.width = 0
	s.Refresh()
}

// exports returns the sheet as a document, with some records for its CSV file if there are any.
func (s *sheet) exports(title, source string, records [][]string) []figure.Export {
	if len(s.sections) == 0 {
		return nil
	}
	d := &figure.Document{Title: title, Source: source, Records: records}
	d.AddSections(s.sections...)
	return []figure.Export{figure.Ready(d)}
}

func (s *sheet) layOut(pen ink.Pen) {
	if s.width == pen.Area.Dx() {
		return
	}
	s.width = pen.Area.Dx()
	s.lines = nil
	wholeWidth := []int{0, s.width}
	for i, section := range s.sections {
		if section.Title != "" {
			s.lines = append(s.lines, sheetLine{isTitle: true, cells: []string{section.Title}, edges: wholeWidth})
		}
		edges := columnEdges(pen, section.Lines)
		for line, cells := range section.Lines {
			if len(cells) > 1 {
				s.lines = append(s.lines, sheetLine{section: i, line: line, cells: cells, edges: edges})
				continue
			}
			for _, text := range pen.Wrap(cells[0], s.width-pen.Px(24)) {
				s.lines = append(s.lines, sheetLine{section: i, line: line, cells: []string{text}, edges: wholeWidth})
			}
		}
	}
	s.Length = len(s.lines)
}

// columnEdges fits each column to its widest cell, up to a third of the sheet.
func columnEdges(pen ink.Pen, lines [][]string) []int {
	width := pen.Area.Dx()
	columns := len(lines[0])
	edges := make([]int, columns+1)
	for column := range columns {
		widest := 0
		for _, cells := range lines {
			text := cells[column]
			widest = max(widest, indentOf(pen, text)+pen.Width(strings.TrimSpace(text)))
		}
		edges[column+1] = edges[column] + min(widest, width/3) + pen.Px(24)
	}
	edges[columns] = min(edges[columns], width)
	return edges
}

func indentOf(pen ink.Pen, text string) int {
	return pen.Px(6) * (len(text) - len(strings.TrimLeft(text, " ")))
}

func (s *sheet) paintLine(pen ink.Pen, i int) {
	l := s.lines[i]
	if l.isTitle {
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.07))
	}
	for column, text := range l.cells {
		cell := image.Rect(l.edges[column], pen.Area.Min.Y, l.edges[column+1], pen.Area.Max.Y)
		if s.grade != nil && !l.isTitle {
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
	red := ink.RGB(0xe5342b)
	yellow := ink.RGB(0xf7d117)
	green := ink.RGB(0x22a846)
	part := (efficiency - diagnosis.Attention) / (1 - diagnosis.Attention)
	if part < 0 {
		return ink.Mix(yellow, red, min(1, -part))
	}
	return ink.Mix(yellow, green, min(1, part))
}

// paragraph returns a section of one text.
func paragraph(text string) (section diagnosis.Section) {
	for line := range strings.SplitSeq(text, "\n") {
		section.Lines = append(section.Lines, []string{line})
	}
	return section
}
