package cli

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/ink/inktest"
)

func readPNG(t *testing.T, path string) image.Image {
	t.Helper()
	img, err := png.Decode(strings.NewReader(read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func svgTexts(t *testing.T, path string) []string {
	t.Helper()
	return inktest.Legible(t, read(t, path))
}

func TestPNG(t *testing.T) {
	inFolder(t)
	// So small a picture is all plot, with a pixel for each nanosecond.
	output(t, "image", tiny, "states", "-o", "a.png", "--size", "100x40")
	output(t, "image", tiny, "states", "-o", "dark.PNG", "--size", "50x40", "--dark", "--from", "50%")
	light, dark := readPNG(t, "a.png"), readPNG(t, "dark.PNG")
	if size := light.Bounds().Size(); size != image.Pt(100, 40) {
		t.Errorf("the size is %v", size)
	}
	running := ink.RGB(0x0000ff)
	waiting := ink.RGB(0xff0000)
	for _, c := range []struct {
		img  image.Image
		x, y int
		want color.RGBA
	}{
		{light, 49, 10, running}, {light, 50, 10, ink.Light.Plot}, {light, 59, 30, running}, {light, 60, 30, waiting},
		{dark, 0, 10, ink.Dark.Plot}, {dark, 9, 30, running}, {dark, 10, 30, waiting},
	} {
		if got := color.RGBAModel.Convert(c.img.At(c.x, c.y)); got != c.want {
			t.Errorf("pixel %d,%d is %v, want %v", c.x, c.y, got, c.want)
		}
	}
}

func TestSVGHasTitleAxesAndLegend(t *testing.T) {
	inFolder(t)
	for args, want := range map[string][]string{
		"states":           {"States", "T1.1.2", "50 ns", "Blocking Send", "tiny.prv · draw mode: dominant"},
		"states --stacked": {"States", "2 rows", "Running"},
		"state-profile":    {"State profile", "T1.1.2", "Running", "40.00", "Average"},
		"useful-histogram": {"Duration histogram", "T1.1.2"},
		"Instructions*2":   {"Instructions*2", "1,000", "1,800"},
	} {
		output(t, append([]string{"image", tiny, "-o", "a.svg"}, strings.Fields(args)...)...)
		texts := svgTexts(t, "a.svg")
		for _, text := range want {
			if !slices.Contains(texts, text) {
				t.Errorf("%s: no %q in %q", args, text, texts)
			}
		}
	}
}

func TestPDF(t *testing.T) {
	inFolder(t)
	for _, name := range []string{"mpi-calls", "mpi-profile"} {
		output(t, "image", demo, name, "-o", "a.pdf", "--size", "800x300")
		pdf := read(t, "a.pdf")
		for _, part := range []string{"%PDF-", "/MediaBox [0 0 800.00 300.00]", "/Count 1\n", "/FontFile2", "%%EOF"} {
			if !strings.Contains(pdf, part) {
				t.Errorf("%s: the PDF lacks %q", name, part)
			}
		}
	}
}

func TestLabelsStayTextInPictures(t *testing.T) {
	withOddLabels(t)
	for _, name := range []string{"states", "state-profile"} {
		for _, file := range []string{"a.png", "a.pdf", "a.svg"} {
			output(t, "image", "run.prv", name, "-o", file)
		}
		if texts := svgTexts(t, "a.svg"); !slices.Contains(texts, markupLabel) || strings.Contains(read(t, "a.svg"), "<script") {
			t.Errorf("%s has the texts %q", name, texts)
		}
	}
}

func TestTraceWithoutDuration(t *testing.T) {
	inFolder(t, "run.pcf", someLabels, "run.prv", "#Paraver (01/02/2020 at 10:00):0_ns:0:1:1(1:0)\n2:0:1:1:1:0:7:1\n")
	output(t, "image", "run.prv", "event(7)", "-o", "a.svg")
	mentions(t, strings.Join(svgTexts(t, "a.svg"), "|"), "Thread 0", "0 ns")
}

func TestImageNeverOverwritesAnInput(t *testing.T) {
	files := []string{"run.prv", read(t, tiny), "run.pcf", "STATES\n1 Running\n", "run.row", "LEVEL THREAD SIZE 2\na\nb\n",
		"view.svg", read(t, builtinCfg("General/states"))}
	inFolder(t, files...)
	for ; len(files) > 0; files = files[2:] {
		link := files[0] + ".png"
		if err := os.Symlink(files[0], link); err != nil {
			t.Skip(err)
		}
		for _, out := range []string{files[0], link} {
			if r := call("image", "run.prv", "view.svg", "-o", out); r.status != wrongCall || !strings.Contains(r.stderr, "would overwrite the input") {
				t.Errorf("-o %s: %+v", out, r)
			}
		}
		if read(t, files[0]) != files[1] {
			t.Errorf("%s has changed", files[0])
		}
	}
}

func TestAFailureLeavesTheOldPicture(t *testing.T) {
	inFolder(t, "a.png", "old")
	if r := call("image", tiny, "Cycles", "-o", "a.png"); r.status != failure {
		t.Errorf("status %d", r.status)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 || read(t, "a.png") != "old" {
		t.Errorf("the folder has %v", entries)
	}
}
