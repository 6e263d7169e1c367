// Package figure is how results leave the program. A [Document] is a list of
// blocks: headings, paragraphs, tables, pictures and listings. The same document is
// written as one picture that fits its content, as pages of a PDF, as a web page,
// as plain text, or as the numbers of its tables.
package figure

import (
	"fmt"
	"image"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/base/ink"
)

// A Document is a report, or one figure.
type Document struct {
	Title string
	// Source names the traces that it is about, and their range.
	Source string
	Blocks []Block
	// Records, unless nil, has unrounded numbers for a CSV file, in place of the tables' text.
	Records [][]string
}

// Add appends blocks.
func (d *Document) Add(blocks ...Block) { d.Blocks = append(d.Blocks, blocks...) }

// AddSections appends some sections under their titles, as tables or, with one column, as paragraphs.
func (d *Document) AddSections(sections ...diagnosis.Section) {
	for _, s := range diagnosis.Filled(sections...) {
		if s.Title != "" {
			d.Add(&Heading{Text: s.Title, Level: 3})
		}
		if len(s.Lines[0]) > 1 {
			d.Add(TableOf(s.Lines))
			continue
		}
		for _, line := range s.Lines {
			d.Add(&Paragraph{Text: line[0]})
		}
	}
}

// A Block is a part of a document.
type Block interface {
	// pieces sets the block in a width.
	pieces(font *ink.Font, width int) []piece
	// width returns the width that the block would like.
	width(font *ink.Font) int
	// lines returns its text, in columns.
	lines() [][]string
}

// A piece is a strip of a block that no page break cuts.
type piece struct {
	height   int
	paint    func(ink.Pen) // nil for a gap
	withNext bool          // The next piece must be on the same page.
	header   *piece        // is repeated above it on a new page
}

func gap(height int) piece { return piece{height: height} }

// A Heading begins a part. Level 1 is the highest.
type Heading struct {
	Text  string
	Level int
}

func (h *Heading) width(*ink.Font) int { return 0 }
func (h *Heading) lines() [][]string   { return [][]string{{}, {h.Text}} }

func (h *Heading) pieces(font *ink.Font, width int) []piece {
	size := [...]float64{1.6, 1.3, 1.05}[h.Level-1]
	pieces := append([]piece{gap(font.Px(22 - 4*h.Level))}, setText(font.Variant(ink.Bold, size), h.Text, width, false)...)
	pieces = append(pieces, gap(font.Px(5)))
	for i := range pieces {
		pieces[i].withNext = true
	}
	return pieces
}

// A Paragraph is running text.
type Paragraph struct {
	Text    string
	IsLead  bool // It has the main result, in larger type.
	IsAside bool // It is fainter.
	// IsIntroduction keeps it on one page with what follows.
	IsIntroduction bool
}

func (p *Paragraph) lines() [][]string { return [][]string{{p.Text}} }

func (p *Paragraph) font(font *ink.Font) *ink.Font {
	if p.IsLead {
		return font.Variant(ink.Regular, 1.25)
	}
	return font
}

func (p *Paragraph) width(font *ink.Font) int { return min(p.font(font).Width(p.Text), font.Px(760)) }

func (p *Paragraph) pieces(font *ink.Font, width int) []piece {
	pieces := append(setText(p.font(font), p.Text, width, p.IsAside), gap(font.Px(7)))
	for i := range pieces {
		pieces[i].withNext = p.IsIntroduction
	}
	return pieces
}

// setText returns a piece for each line of a text.
func setText(font *ink.Font, text string, width int, isFaint bool) (pieces []piece) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		for _, line := range font.Wrap(paragraph, width) {
			pieces = append(pieces, piece{height: font.LineHeight() + font.Px(1), paint: func(pen ink.Pen) {
				c := pen.Theme.Text
				if isFaint {
					c = pen.Theme.Faint
				}
				pen.With(font).Text(pen.Area.Min.X, pen.Middle(), c, line)
			}})
		}
	}
	return pieces
}

// A Picture is painted. Its size is in pixels at scale 1.
type Picture struct {
	Size    image.Point
	Paint   func(ink.Pen)
	Caption string
}

func (p *Picture) width(font *ink.Font) int { return font.Px(p.Size.X) }

func (p *Picture) lines() [][]string {
	if p.Caption == "" {
		return nil
	}
	return [][]string{{p.Caption}}
}

func (p *Picture) pieces(font *ink.Font, _ int) []piece {
	paint := func(pen ink.Pen) {
		pen.Area.Max.X = min(pen.Area.Max.X, pen.Area.Min.X+font.Px(p.Size.X))
		p.Paint(pen)
	}
	pieces := []piece{{height: font.Px(p.Size.Y), paint: paint, withNext: p.Caption != ""}}
	if p.Caption != "" {
		pieces = append(pieces, setText(font, p.Caption, font.Px(p.Size.X), true)...)
	}
	return append(pieces, gap(font.Px(10)))
}

// A Listing is some lines of a source file, of which one is marked.
type Listing struct {
	Title         string
	First, Marked int // numbers of lines
	Lines         []string
}

// A ListedLine is a line of a listing, ready to be shown.
type ListedLine struct {
	Text     string
	IsMarked bool
}

// Numbered returns the lines with their numbers in front.
func (l *Listing) Numbered() (lines []ListedLine) {
	for i, text := range l.Lines {
		numbered := fmt.Sprintf("%5d  %s", l.First+i, strings.ReplaceAll(text, "\t", "    "))
		lines = append(lines, ListedLine{Text: numbered, IsMarked: l.First+i == l.Marked})
	}
	return lines
}

func (l *Listing) width(font *ink.Font) int { return font.Px(760) }

func (l *Listing) lines() [][]string {
	lines := [][]string{{l.Title}}
	for _, line := range l.Numbered() {
		lines = append(lines, []string{line.Text})
	}
	return lines
}

func (l *Listing) pieces(font *ink.Font, width int) []piece {
	mono := font.Variant(ink.Mono, 0.92)
	pieces := setText(font, l.Title, width, true)
	for _, line := range l.Numbered() {
		pieces[len(pieces)-1].withNext = true
		pieces = append(pieces, piece{height: mono.LineHeight(), paint: func(pen ink.Pen) {
			pen.Fill(pen.Area, pen.Theme.Plot)
			if line.IsMarked {
				pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Warning, 0.25))
			}
			pen.With(mono).Text(pen.Area.Min.X, pen.Middle(), pen.Theme.Text, mono.FitStart(line.Text, width))
		}})
	}
	return append(pieces, gap(font.Px(10)))
}
