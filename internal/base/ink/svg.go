package ink

import (
	"bufio"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"io"
)

// An svg leaves errors to its writer, which keeps the first for Flush.
type svg struct {
	out  *bufio.Writer
	font *Font // that of the page
}

func writeSVG(out io.Writer, p Pen, paint func(Pen) error) error {
	s := svg{out: bufio.NewWriter(out), font: p.Font}
	// Without crisp edges, viewers leave seams between bursts.
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Go, Helvetica, Arial, sans-serif" font-size="%g" `+
		`shape-rendering="crispEdges">`+"\n",
		p.Area.Dx(), p.Area.Dy(), TextSize*p.scale)
	if err := paintOn(s, p, paint); err != nil {
		return err
	}
	s.printf("</svg>\n")
	return s.out.Flush()
}

func (s svg) printf(format string, args ...any) { _, _ = fmt.Fprintf(s.out, format, args...) }

func (s svg) fill(r image.Rectangle, c color.RGBA) {
	s.printf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", r.Min.X, r.Min.Y, r.Dx(), r.Dy(), Hex(c))
}

func (s svg) stripes(r image.Rectangle, colors []color.RGBA) { eachRun(r, colors, s.fill) }

func (s svg) bitmap(r image.Rectangle, asPNG []byte) {
	s.printf(`<image x="%d" y="%d" width="%d" height="%d" style="image-rendering:pixelated" href="data:image/png;base64,%s"/>`+"\n",
		r.Min.X, r.Min.Y, r.Dx(), r.Dy(), base64.StdEncoding.EncodeToString(asPNG))
}

func (s svg) line(_ image.Rectangle, l Segment, thickness float64, c color.RGBA, opacity float64) {
	s.printf(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s" stroke-width="%g" opacity="%g" shape-rendering="auto"/>`+"\n",
		l.X0, l.Y0, l.X1, l.Y1, Hex(c), thickness, opacity)
}

// text gives its length, so that the layout holds in whatever font the viewer has.
func (s svg) text(_ image.Rectangle, x, baseline int, c color.RGBA, f *Font, text string) {
	variant := [...]string{Bold: ` font-weight="bold"`, Mono: ` font-family="Go Mono, monospace" xml:space="preserve"`}[f.style]
	if f.scale != s.font.scale {
		variant += fmt.Sprintf(` font-size="%g"`, TextSize*f.scale)
	}
	s.printf(`<text x="%d" y="%d" fill="%s"%s textLength="%d" lengthAdjust="spacingAndGlyphs">`, x, baseline, Hex(c), variant, f.Width(text))
	_ = xml.EscapeText(s.out, []byte(text))
	s.printf("</text>\n")
}
