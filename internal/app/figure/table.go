package figure

import (
	"image"
	"image/color"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// A Table has rows of cells. Spaces at the start of a cell indent it.
type Table struct {
	Header []string // may be nil
	Rows   [][]Cell
}

// A Cell is a text, perhaps of an efficiency.
type Cell struct {
	Text string
	// Efficiency, unless nil, gives the cell the colour of its rating.
	Efficiency *float64
}

// Cells returns plain cells.
func Cells(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// TableOf returns a table of lines. The first is its header if it has no numbers, while the second has.
func TableOf(lines [][]string) *Table {
	t := new(Table)
	if len(lines) > 1 && !slices.ContainsFunc(lines[0], isNumber) && slices.ContainsFunc(lines[1], isNumber) {
		t.Header = lines[0]
		lines = lines[1:]
	}
	for _, line := range lines {
		t.Rows = append(t.Rows, Cells(line...))
	}
	return t
}

var number = regexp.MustCompile(`^[-+≈]?\d[\d.,e+-]* ?(%|[nµmk]?s|min|h|[kMG]?(B|Hz))?( to \d.*)?$`)

func isNumber(text string) bool { return number.MatchString(text) }

// Rating returns the colour of an efficiency. POP asks for attention below 80 %.
func Rating(efficiency float64, theme *ink.Theme) color.RGBA {
	c := ink.RGB(0x2a9d6f)
	switch {
	case efficiency < 0.6:
		c = ink.RGB(0xd5452a)
	case efficiency < 0.8:
		c = ink.RGB(0xe6a700)
	}
	return ink.Mix(theme.Page, c, 0.28)
}

// Depth returns how far the cell is indented.
func (c Cell) Depth() int { return (len(c.Text) - len(strings.TrimLeft(c.Text, " "))) / 2 }

func (t *Table) columns() int {
	count := len(t.Header)
	for _, row := range t.Rows {
		count = max(count, len(row))
	}
	return count
}

// Numeric reports for each column whether most of its texts are numbers, which go to the right.
func (t *Table) Numeric() []bool {
	balance := make([]int, t.columns())
	for _, row := range t.Rows {
		for i, c := range row {
			if isNumber(c.Text) || c.Efficiency != nil {
				balance[i]++
			} else if len(c.Text) > 1 && c.Text != "unknown" {
				balance[i]--
			}
		}
	}
	numeric := make([]bool, len(balance))
	for i := range numeric {
		numeric[i] = balance[i] > 0
	}
	return numeric
}

func (t *Table) lines() (lines [][]string) {
	if t.Header != nil {
		lines = append(lines, t.Header)
	}
	for _, row := range t.Rows {
		var line []string
		for _, c := range row {
			line = append(line, c.Text)
		}
		lines = append(lines, line)
	}
	return lines
}

const (
	cellPadding  = 7
	indentWidth  = 14
	maxTextWidth = 620
	// minWrapWidth is the width below which a column is not narrowed to make a table fit.
	minWrapWidth = 130
)

func (t *Table) columnWidths(font *ink.Font) []int {
	widths := make([]int, t.columns())
	for i, text := range t.Header {
		widths[i] = min(font.Variant(ink.Bold, 1).Width(text), font.Px(minWrapWidth+50))
	}
	for _, row := range t.Rows {
		for i, c := range row {
			text := min(font.Width(strings.TrimSpace(c.Text)), font.Px(maxTextWidth))
			widths[i] = max(widths[i], c.Depth()*font.Px(indentWidth)+text)
		}
	}
	for i := range widths {
		widths[i] += 2 * font.Px(cellPadding)
	}
	return widths
}

func sum(widths []int) (total int) {
	for _, width := range widths {
		total += width
	}
	return total
}

func (t *Table) width(font *ink.Font) int { return sum(t.columnWidths(font)) }

// pieces narrows the widest columns until the table fits. Columns that still do not
// fit go into further bands, each of which repeats the first.
func (t *Table) pieces(font *ink.Font, width int) (pieces []piece) {
	widths := t.columnWidths(font)
	for len(widths) > 0 && sum(widths) > width && slices.Max(widths) > font.Px(minWrapWidth) {
		widths[slices.Index(widths, slices.Max(widths))] -= font.Px(4)
	}
	for next := 1; next == 1 || next < len(widths); {
		b := band{table: t, font: font, widths: widths, numeric: t.Numeric(), columns: []int{0}[:min(1, len(widths))]}
		for room := width - sum(widths[:len(b.columns)]); next < len(widths) && (room >= widths[next] || len(b.columns) == 1); next++ {
			b.columns = append(b.columns, next)
			room -= widths[next]
		}
		pieces = append(pieces, b.pieces()...)
		next = max(next, 2)
	}
	return pieces
}

// A band is some columns of a table.
type band struct {
	table   *Table
	font    *ink.Font
	columns []int
	widths  []int
	numeric []bool
}

func (b *band) pieces() (pieces []piece) {
	const shortTable = 14 // rows that stay on one page
	var header *piece
	if b.table.Header != nil {
		header = new(b.row(Cells(b.table.Header...), b.font.Variant(ink.Bold, 1)))
		header.withNext = true
		pieces = append(pieces, *header)
	}
	for i, cells := range b.table.Rows {
		row := b.row(cells, b.font)
		row.header = header
		row.withNext = len(b.table.Rows) <= shortTable && i+1 < len(b.table.Rows)
		pieces = append(pieces, row)
	}
	return append(pieces, gap(b.font.Px(10)))
}

func (b *band) row(cells []Cell, font *ink.Font) piece {
	cells = append(slices.Clip(cells), make([]Cell, len(b.widths)-len(cells))...)
	padding := b.font.Px(cellPadding)
	texts := map[int][]string{}
	lines := 1
	for _, column := range b.columns {
		texts[column] = font.Wrap(cells[column].Text, b.widths[column]-2*padding-cells[column].Depth()*font.Px(indentWidth))
		lines = max(lines, len(texts[column]))
	}
	return piece{height: lines*font.LineHeight() + font.Px(5), paint: func(pen ink.Pen) {
		pen = pen.With(font)
		area := pen.Area
		for _, column := range b.columns {
			area.Max.X = area.Min.X + b.widths[column]
			if e := cells[column].Efficiency; e != nil {
				pen.Fill(area, Rating(*e, pen.Theme))
			}
			pen.Fill(image.Rect(area.Min.X, area.Max.Y-pen.Px(1), area.Max.X, area.Max.Y), pen.Theme.Rule)
			for i, text := range texts[column] {
				x := area.Min.X + padding + cells[column].Depth()*font.Px(indentWidth)
				if b.numeric[column] {
					x = area.Max.X - padding - font.Width(text)
				}
				pen.Text(x, area.Min.Y+font.Px(2)+i*font.LineHeight()+font.LineHeight()/2, pen.Theme.Text, text)
			}
			area.Min.X = area.Max.X
		}
	}}
}
