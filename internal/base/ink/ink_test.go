package ink_test

import (
	"compress/zlib"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/ink/inktest"
)

var black, red = ink.RGB(0), ink.RGB(0xff0000)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func onWhite(paint func(ink.Pen)) func(ink.Pen) error {
	return func(pen ink.Pen) error {
		pen.Clear()
		paint(pen)
		return nil
	}
}

func raster(size image.Point, paint func(ink.Pen)) *image.RGBA {
	return must(ink.Page{Size: size, Theme: ink.Light}.Image(onWhite(paint)))
}

func file(t *testing.T, format string, size image.Point, paint func(ink.Pen)) string {
	var out strings.Builder
	if err := (ink.Page{Format: format, Size: size, Theme: ink.Light}).Write(&out, onWhite(paint)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// sketch writes an image with a letter for each pixel; + is a blend.
func sketch(img *image.RGBA) string {
	var rows []string
	letters := map[color.RGBA]byte{ink.Light.Page: '.', black: 'k', red: 'r'}
	for y := range img.Rect.Dy() {
		row := slices.Repeat([]byte{'+'}, img.Rect.Dx())
		for x := range row {
			if letter, pure := letters[img.RGBAAt(x, y)]; pure {
				row[x] = letter
			}
		}
		rows = append(rows, string(row))
	}
	return strings.Join(rows, " ")
}

func TestShapesStayInThePensArea(t *testing.T) {
	for want, paint := range map[string]func(ink.Pen){
		"...... .kk... .kk... ...... ......": func(p ink.Pen) { p.Fill(image.Rect(-5, -5, 3, 3), black) },
		"...... ...... ...... ...... ......": func(p ink.Pen) { p.Fill(p.Area, ink.Blank) },
		"...... .kkkk. .k..k. .kkkk. ......": func(p ink.Pen) { p.Outline(p.Area, black) },
		"...... ...... .kk.r. .kk.r. ......": func(p ink.Pen) { p.Stripes(2, 9, []color.RGBA{black, black, ink.Blank, red}) },
		"...... ...... .kkkk. ...... ......": func(p ink.Pen) { p.Line(ink.Segment{X0: 1e12, Y0: 2.5, X1: -1e12, Y1: 2.5}, black, 1) },
		"...... ..r... ..r... ..r... ......": func(p ink.Pen) { p.Line(ink.Segment{X0: 2.5, Y0: 0, X1: 2.5, Y1: 5}, red, 1) },
		"...... .k.... ..k... ...k.. ......": func(p ink.Pen) { p.Line(ink.Segment{X1: 6, Y1: 6}, black, 1) },
		"...... .++++. ...... ...... ......": func(p ink.Pen) { p.Line(ink.Segment{Y0: 1.5, X1: 6, Y1: 1.5}, black, 0.5) },
	} {
		img := raster(image.Pt(6, 5), func(p ink.Pen) { paint(p.In(image.Rect(1, 1, 5, 4))) })
		if got := sketch(img); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTextCoversTheWidthThatIsMeasured(t *testing.T) {
	for _, text := range []string{"Hello, µs", "H\t\x1b\x00\t\tH"} {
		var begin int
		img := raster(image.Pt(120, 30), func(p ink.Pen) { begin = p.TextBefore(100, 15, black, text) })
		var inked image.Rectangle
		for y := range img.Rect.Dy() {
			for x := range img.Rect.Dx() {
				if img.RGBAAt(x, y) != ink.Light.Page {
					inked = inked.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		if box := image.Rect(begin, 8, 100, 23); !inked.In(box) || inked.Dx() < box.Dx()-3 {
			t.Errorf("%q covers %v of %v", text, inked, box)
		}
	}
}

func TestFit(t *testing.T) {
	const text = "THREAD größe 1.1024.7"
	font := must(ink.NewFont(nil, 1.5))
	// isCut reports whether short is a start and an end of the text that fit a width.
	isCut := func(short string, width int) bool {
		if short == "" {
			return width <= 50
		}
		head, tail, cut := strings.Cut(short, "…")
		return cut && font.Width(short) <= width && strings.HasPrefix(text, head) && strings.HasSuffix(text, tail)
	}
	for width := -5; width < font.Width(text); width++ {
		if short := font.Fit(text, width); !isCut(short, width) {
			t.Errorf("Fit to %d gives %q", width, short)
		}
		short := font.FitStart(text, width)
		if _, tail, _ := strings.Cut(short, "…"); !isCut(short, width) || tail != "" {
			t.Errorf("FitStart to %d gives %q", width, short)
		}
	}
	if width := font.Width(text); font.Fit(text, width) != text || font.FitStart(text, width) != text {
		t.Error("a text that fits is cut")
	}
	if _, err := ink.NewFont([]byte("no font"), 1); err == nil {
		t.Error("text is taken for a font")
	}
}

func TestLabelsThinOutAndNeverOverprint(t *testing.T) {
	for _, rows := range []int{1, 16, 17, 30, 999, 100_000} {
		texts := inktest.Legible(t, file(t, "svg", image.Pt(80, 200), func(p ink.Pen) {
			p.RowLabels(rows, func(row int) string { return fmt.Sprint(row) })
		}))
		allFit := rows <= 16
		if texts[0] != "0" || (allFit && len(texts) != rows) || len(texts) < min(rows, 5) {
			t.Errorf("%d rows have the labels %q", rows, texts)
		}
		var ticks []ink.Tick
		for i := range min(rows, 300) {
			ticks = append(ticks, ink.Tick{X: i * 300 / min(rows, 300), Label: fmt.Sprint(i, " ms")})
		}
		texts = inktest.Legible(t, file(t, "svg", image.Pt(300, 24), func(p ink.Pen) { p.Axis(ticks) }))
		if len(texts) < min(rows, 5) {
			t.Errorf("%d ticks have the labels %q", len(ticks), texts)
		}
	}
}

func TestRowLabelsSkipEvenly(t *testing.T) {
	for _, rows := range []int{4, 16, 52, 5303} {
		for height := 40; height < 260; height += 3 {
			texts := inktest.Legible(t, file(t, "svg", image.Pt(80, height), func(p ink.Pen) { p.RowLabels(rows, strconv.Itoa) }))
			for i := 2; i < len(texts); i++ {
				if texts[i] != strconv.Itoa(i*must(strconv.Atoi(texts[1]))) {
					t.Fatalf("%d rows in %d pixels have the labels %q", rows, height, texts)
				}
			}
		}
	}
}

func TestStep(t *testing.T) {
	for least, want := range map[float64]int64{-1: 1, 1: 1, 1.1: 2, 3: 5, 5.1: 10, 20_001: 50_000, 1e30: 1e18} {
		if got := ink.Step(least); got != want {
			t.Errorf("Step(%v) is %d, want %d", least, got, want)
		}
	}
}

func TestVectorFormatsHaveTheSameShapes(t *testing.T) {
	paint := func(p ink.Pen) {
		p.In(image.Rect(10, 0, 14, 50)).Stripes(5, 8, []color.RGBA{red, red, ink.Blank, black})
		p.Line(ink.Segment{X0: -100, Y0: 0, X1: 100, Y1: 20}, red, 0.5)
		p.Text(0, 30, black, "<a&b> (\\) \U0001F600")
	}
	svg := file(t, "svg", image.Pt(100, 50), paint)
	_, stream, _ := strings.Cut(file(t, "pdf", image.Pt(100, 50), paint), "stream\n")
	pdf := string(must(io.ReadAll(must(zlib.NewReader(strings.NewReader(stream))))))
	for text, parts := range map[string][]string{
		svg: {`x="10" y="5" width="2" height="3" fill="#ff0000"`, `x="13" y="5" width="1"`, `d="M0.0 10.0L100.0 20.0"`, "&lt;a&amp;b&gt;"},
		pdf: {"10.00 45.00 2.00 -3.00 re f", "13.00 45.00 1.00 -3.00 re f", "0.00 40.00 m 100.00 30.00 l S", `\(`},
	} {
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%s is not in\n%s", part, text)
			}
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestErrorsReachTheCaller(t *testing.T) {
	for _, format := range []string{"png", "svg", "pdf"} {
		page := ink.Page{Format: format, Size: image.Pt(10, 10)}
		if err := page.Write(fullDisk{}, func(ink.Pen) error { return nil }); !errors.Is(err, errFull) {
			t.Errorf("%s on a full disk: %v", format, err)
		}
		if err := page.Write(io.Discard, func(ink.Pen) error { return io.EOF }); !errors.Is(err, io.EOF) {
			t.Errorf("%s with a painter that fails: %v", format, err)
		}
	}
}

func TestParsing(t *testing.T) {
	if size, err := ink.ParseSize(" 1600 X 600"); size != image.Pt(1600, 600) || err != nil {
		t.Errorf("the size is %v, %v", size, err)
	}
	for _, text := range []string{"", "100", "100x", "1x2x3", "10x10px", "-1x5", "40000x1", "20000x20000"} {
		if size, err := ink.ParseSize(text); err == nil {
			t.Errorf("%q is the size %v", text, size)
		}
	}
	for text, want := range map[string]string{"#FF8800": "#ff8800", " 0a0b0c ": "#0a0b0c", "#fff": "", "orange": "", "#+12345": ""} {
		c, err := ink.ParseHex(text)
		got := ""
		if err == nil {
			got = ink.Hex(c)
		}
		if got != want {
			t.Errorf("%q is the colour %v, %v", text, c, err)
		}
	}
	for path, want := range map[string]string{"a.b/c.SVG": "svg", "c.pdf": "pdf", "png": "", "a.png.gz": ""} {
		if got, err := ink.FormatOf(path); got != want || (err == nil) != (want != "") {
			t.Errorf("%s has the format %q, %v", path, got, err)
		}
	}
}
