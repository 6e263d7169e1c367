package figure

import (
	_ "embed" // for the template
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/prvlens/prvlens/internal/base/ink"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"kind":   func(b Block) string { return strings.TrimPrefix(fmt.Sprintf("%T", b), "*figure.") },
	"svg":    (*Picture).svg,
	"rating": func(efficiency *float64) template.CSS { return template.CSS(ink.Hex(Rating(*efficiency, &ink.Light))) },
}).Parse(pageText))

// WriteHTML writes the document as one web page that loads nothing and runs nothing.
func (d *Document) WriteHTML(out io.Writer) error { return page.Execute(out, d) }

// svg returns the picture as markup, in which package ink has escaped all text.
func (p *Picture) svg() (template.HTML, error) {
	var markup strings.Builder
	err := ink.Page{Format: "svg", Size: p.Size, Theme: ink.Light, Scale: 1}.Write(&markup, func(pen ink.Pen) error {
		p.Paint(pen)
		return nil
	})
	return template.HTML(markup.String()), err
}
