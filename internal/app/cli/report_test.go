package cli

import (
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestReportOfOneRun(t *testing.T) {
	inFolder(t)
	output(t, "report", demo, "-o", "run.html")
	verdict := jsonOutput[struct{ Verdict string }](t, "diagnose", demo, "--focus").Verdict
	page := read(t, "run.html")
	mentions(t, page, "stencil.prv.zst", verdict, ">Structure<", ">focus<", "Load balance", ">Findings<", "The longest instance", ">Rank 15<")
	if outside := regexp.MustCompile(`(src|href)="[^#d]|<script|<link|url\([^#]`).FindString(page); outside != "" {
		t.Errorf("the page loads or runs something: %s", outside)
	}

	output(t, "report", demo, "-o", "run.pdf")
	if pages := strings.Count(read(t, "run.pdf"), "/Type /Page\n"); pages < 2 {
		t.Errorf("the PDF has %d pages", pages)
	}
}

func TestReportOfAFolderWithOneRunHasNoScaling(t *testing.T) {
	inFolder(t)
	if err := os.Mkdir("only", 0o777); err != nil {
		t.Fatal(err)
	}
	output(t, "convert", demo, "-o", "only/run.prv")
	output(t, "report", "only", "-o", "run.html")
	if page := read(t, "run.html"); strings.Contains(page, "scalability") || !strings.Contains(page, ">Findings<") {
		t.Error("the report is not that of one trace")
	}
}

func TestReportOfManyRuns(t *testing.T) {
	series := tracetest.Series(t)
	inFolder(t)
	output(t, "report", series, "-o", "runs.html", "--title", "A <b>bold</b> claim")
	mentions(t, read(t, "runs.html"), "A &lt;b&gt;bold&lt;/b&gt; claim", "Strong scaling", "Global efficiency", "Times and variation", "on 16 threads")
}

func TestReportKeepsLabelsAsText(t *testing.T) {
	const trap = `</text><script>alert(1)</script>`
	stem := tracetest.Path("testdata/traces/late-sender")
	inFolder(t, "run.prv", read(t, stem+".prv"), "run.pcf", strings.ReplaceAll(read(t, stem+".pcf"), "MPI_Recv", trap))
	output(t, "report", "run.prv", "-o", "run.html")
	page := read(t, "run.html")
	mentions(t, page, "&lt;script&gt;")
	if strings.Contains(page, "<script") {
		t.Error("a label became markup")
	}
}

func TestReportNeedsAKnownFormat(t *testing.T) {
	inFolder(t)
	mentions(t, call("report", demo, "-o", "run.docx").stderr, ".html or .pdf")
	mentions(t, call("report", demo).stderr, "-o FILE is missing")
}

func TestReportInChromium(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	inFolder(t)
	output(t, "report", demo, "-o", "run.html")
	page, err := filepath.Abs("run.html")
	if err != nil {
		t.Fatal(err)
	}
	browse := func(flags ...string) string {
		// The sandbox does not start in a container, and the page is our own. No host name resolves.
		flags = append(flags, "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir="+filepath.Join(filepath.Dir(page), "profile"),
			"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "file://"+page)
		out, err := exec.CommandContext(t.Context(), browser, flags...).Output()
		if err != nil {
			t.Fatalf("chromium %q: %v", flags, err)
		}
		return string(out)
	}
	mentions(t, browse("--dump-dom"), "<svg", ">MPI_Allreduce</text>", "</table>")

	browse("--print-to-pdf=printed.pdf")
	if pages := strings.Count(read(t, "printed.pdf"), "/Type /Page\n"); pages < 2 || pages > 12 {
		t.Errorf("the page prints on %d sheets", pages)
	}

	browse("--screenshot=shown.png", "--window-size=1000,1800")
	shown, err := png.Decode(strings.NewReader(read(t, "shown.png")))
	if err != nil {
		t.Fatal(err)
	}
	colorful := 0
	for y := range shown.Bounds().Dy() {
		for x := range shown.Bounds().Dx() {
			if c := color.RGBAModel.Convert(shown.At(x, y)).(color.RGBA); max(c.R, c.G, c.B)-min(c.R, c.G, c.B) > 80 {
				colorful++
			}
		}
	}
	if colorful < 50_000 {
		t.Errorf("only %d pixels have colour, so the timelines do not show", colorful)
	}
}

func TestReportOfRepeatsHasTheVerdictAndTheWarningsOfTheirTraces(t *testing.T) {
	const withoutStates = "#Paraver (01/01/2026 at 00:00):1000_ns:1(1):1:1(1:1)\n2:1:1:1:1:100:7:1\n"
	inFolder(t, "a.prv", withoutStates, "a.pcf", "EVENT_TYPE\n0 7 Phase\n", "b.prv", withoutStates+"2:1:1:1:1:200")
	output(t, "report", "a.prv", "b.prv", "-o", "runs.html")
	summary, _, _ := strings.Cut(read(t, "runs.html"), ", on 1 thread</h")
	mentions(t, summary, jsonOutput[struct{ Verdict string }](t, "diagnose", "a.prv").Verdict, "b.prv: the last line")
}

func TestReportReplacesNoRunOfAFolder(t *testing.T) {
	inFolder(t)
	output(t, "convert", demo, "-o", "run.prv")
	if err := os.Symlink("run.prv", "run.html"); err != nil {
		t.Skip(err)
	}
	mentions(t, call("report", ".", "-o", "run.html").stderr, "run.prv")
	mentions(t, read(t, "run.prv"), "#Paraver")
}
