package figure

import (
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/base/ink"
)

// pieces sets the whole document in a width.
func (d *Document) pieces(font *ink.Font, width int, titleSize float64) []piece {
	pieces := setText(font.Variant(ink.Bold, titleSize), d.Title, width, false)
	if d.Source != "" {
		pieces = append(pieces, setText(font, d.Source, width, true)...)
	}
	pieces = append(pieces, gap(font.Px(8)))
	for _, block := range d.Blocks {
		pieces = append(pieces, block.pieces(font, width)...)
	}
	return pieces
}

func heightOf(pieces []piece) (height int) {
	for _, p := range pieces {
		height += p.height
	}
	return height
}

// paintAll paints pieces one below the other, from the top of the pen's area.
func paintAll(pen ink.Pen, pieces []piece) {
	area := pen.Area
	for _, p := range pieces {
		area.Max.Y = area.Min.Y + p.height
		if p.paint != nil {
			p.paint(pen.In(area))
		}
		area.Min.Y = area.Max.Y
	}
}

// WritePicture writes the document as one picture that fits it: "png", "svg" or "pdf".
func (d *Document) WritePicture(out io.Writer, format string, theme ink.Theme) error {
	const maxSide, maxSharpPixels = 30_000, 16e6
	page, pieces, err := d.layOut(format, theme, 1)
	if err != nil {
		return err
	}
	if format == "png" && page.Size.X*page.Size.Y*4 <= maxSharpPixels { // Twice the pixels stay sharp on a slide.
		page, pieces, err = d.layOut(format, theme, 2)
	}
	if err != nil {
		return err
	}
	if max(page.Size.X, page.Size.Y) > maxSide {
		return fmt.Errorf("this would be a picture of %d x %d pixels; show fewer rows or columns, or save it as CSV", page.Size.X, page.Size.Y)
	}
	return page.Write(out, func(pen ink.Pen) error {
		pen.Clear()
		paintAll(pen.In(pen.Area.Inset(pen.Px(pictureMargin))), pieces)
		return nil
	})
}

const pictureMargin = 12

func (d *Document) layOut(format string, theme ink.Theme, scale float64) (ink.Page, []piece, error) {
	font, err := ink.NewFont(nil, scale)
	if err != nil {
		return ink.Page{}, nil, err
	}
	const titleSize = 1.2
	width := min(font.Px(760), max(font.Variant(ink.Bold, titleSize).Width(d.Title), font.Width(d.Source)))
	for _, block := range d.Blocks {
		width = max(width, block.width(font))
	}
	pieces := d.pieces(font, width, titleSize)
	size := image.Pt(width, heightOf(pieces)).Add(image.Pt(2, 2).Mul(font.Px(pictureMargin)))
	return ink.Page{Format: format, Size: size, Theme: theme, Scale: scale}, pieces, nil
}

// Width is that of the text on a page of a report, in pixels.
const Width = 760

// WritePages writes the document as a PDF of A4 pages.
func (d *Document) WritePages(out io.Writer) error {
	const (
		margin         = 62
		a4Wide, a4High = 595.28, 841.89 // in points
		points         = a4Wide / (Width + 2*margin)
	)
	font, err := ink.NewFont(nil, 1)
	if err != nil {
		return err
	}
	size := image.Pt(Width+2*margin, int(math.Round(a4High/points)))
	text := image.Rectangle{Max: size}.Inset(margin)
	pages := paginate(d.pieces(font, Width, 2), text.Dy())
	book := ink.NewBook(d.Title, size, points, &ink.Light, font)
	for i, pieces := range pages {
		err := book.Page(func(pen ink.Pen) error {
			paintAll(pen.In(text), pieces)
			foot := text.Max.Y + margin/2
			end := pen.TextBefore(text.Max.X, foot, pen.Theme.Faint, fmt.Sprintf("%d of %d", i+1, len(pages)))
			pen.Text(text.Min.X, foot, pen.Theme.Faint, pen.FitStart(d.Title, end-text.Min.X-margin))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return book.Output(out)
}

// paginate divides pieces among pages of a height.
func paginate(pieces []piece, height int) (pages [][]piece) {
	var page []piece
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n-1].withNext && heightOf(pieces[:n+1]) <= height {
			n++
		}
		group := pieces[:n]
		pieces = pieces[n:]
		if len(page) > 0 && heightOf(page)+heightOf(group) > height {
			if n == 1 && group[0].paint == nil {
				continue // A gap begins no page.
			}
			pages = append(pages, page)
			page = nil
			if group[0].header != nil {
				page = append(page, *group[0].header)
			}
		}
		page = append(page, group...)
	}
	return append(pages, page)
}

// Text returns the document as plain text. One that has only a picture gives its records.
func (d *Document) Text() string {
	var lines [][]string
	for _, block := range d.Blocks {
		lines = append(lines, block.lines()...)
	}
	if len(lines) == 0 {
		lines = d.Records
	}
	return Tabulate(append([][]string{{d.Title}, {d.Source}}, lines...))
}

// Tabulate parts columns with tabs, so that a spreadsheet takes them.
func Tabulate(lines [][]string) string {
	oneLine := strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")
	var text strings.Builder
	for _, line := range lines {
		cells := make([]string, len(line))
		for i, cell := range line {
			cells[i] = export.Inert(oneLine.Replace(cell))
		}
		text.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return text.String()
}

// WriteCSV writes the document's records, or else its tables.
func (d *Document) WriteCSV(out io.Writer) error {
	records := d.Records
	for _, block := range d.Blocks {
		if t, isTable := block.(*Table); isTable && d.Records == nil {
			records = append(records, t.lines()...)
		}
	}
	return export.List(out, export.CSV, nil, records)
}

// ReportWriter returns the function that writes a report in the format that a file's name asks for.
func ReportWriter(path string) (func(*Document, io.Writer) error, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html", ".htm":
		return (*Document).WriteHTML, nil
	case ".pdf":
		return (*Document).WritePages, nil
	}
	return nil, fmt.Errorf("%s: a report's name must end in .html or .pdf", path)
}
