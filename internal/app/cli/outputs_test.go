//go:build unix

package cli

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// contents returns the text of each regular file below the working folder.
func contents(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			texts[path] = read(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

// expectRefusals checks that each command line fails for a reason, and changes no file.
func expectRefusals(t *testing.T, reason string, lines ...string) {
	t.Helper()
	before := contents(t)
	for _, line := range lines {
		r := call(strings.Fields(line)...)
		if r.status == success || !strings.Contains(r.stderr, reason) {
			t.Errorf("%s: got %+v, want %q", line, r, reason)
		}
		if !maps.Equal(contents(t), before) {
			t.Fatalf("%s has changed the files", line)
		}
	}
}

func TestNoOutputReplacesAnInput(t *testing.T) {
	inFolder(t, "run.prv", read(t, tiny), "run.PCF", someLabels, "view.cfg", read(t, builtinCfg("General/state-profile")),
		"shifts", "1\n2\n", "p.cubex", "never read",
		"traces.otf2", "never read", "traces.def", "never read")
	err := errors.Join(
		os.Mkdir("traces", 0o700), os.WriteFile("traces/0.evt", nil, 0o600), os.Mkdir("one", 0o700), os.Symlink("../run.prv", "one/x.prv"),
		os.Symlink("run.prv", "link.png"), os.Link("run.prv", "hard.png"), os.Symlink("view.cfg", "view.png"),
		os.Symlink("run.prv", "t.events.parquet"), os.Symlink("shifts", "shifts.prv"),
	)
	if err != nil {
		t.Fatal(err)
	}
	expectRefusals(t, "would overwrite the input",
		"profile run -o run.prv", "profile run. -o run.PCF", "profile run.PCF -o run.prv", "profile one -o run.prv",
		"profile run.prv -o run.pcf", "profile run.prv -o run.row.gz",
		"profile traces.otf2 -o traces.def", "profile traces -o traces/0.evt", "profile traces.def -o traces/1.evt",
		"profile p.cubex -o p.cubex",
		"image run states -o link.png", "image one states -o hard.png", "image run view.cfg -o view.png",
		"convert run -o run.prv", "cut one -o run.prv", "convert run -o t.parquet",
		"scaling run.prv --chart link.png", "scaling one --chart link.png",
		"paramedir run.prv view.cfg run.row", "paramedir run.prv view.cfg view.png", "paramedir -t shifts run.prv view.cfg view.png -o shifts.prv",
	)
}

func TestNoOutputChangesTheLabelsOfAnotherTrace(t *testing.T) {
	inFolder(t, "a.prv", read(t, tiny), "a.pcf", someLabels, "b.prv", read(t, tiny), "b.pcf", "STATES\n1 Other\n",
		"bare.prv.zst", "", "view.cfg", read(t, builtinCfg("General/state-profile")), "shifts", "1\n2\n")
	expectRefusals(t, "would change the names in the trace b",
		"convert a.prv -o b.prv.gz", "cut a.prv -o b.prv.zst", "convert a.prv -o bare.prv", "profile a.prv -o b.pcf", "profile a.prv -o b.ROW",
		"paramedir a.prv view.cfg b.pcf", "paramedir -t shifts a.prv -o b.prv.gz", "paramedir -t shifts -t shifts a.prv -o b.prv.gz",
	)
	// A trace may be replaced whole, and two forms of one trace share their labels.
	for _, name := range []string{"b.prv", "b.prv.gz", "a.prv.zst"} {
		output(t, "convert", "a.prv", "-o", name)
		mentions(t, output(t, "table", name, "states"), "Running")
	}
}

func TestInputsOnASharedFileSystem(t *testing.T) {
	home := remotetest.Start(t)
	t.Chdir(home)
	for _, suffix := range []string{".prv", ".pcf", ".row"} {
		text := read(t, tracetest.Path("testdata/conformance/traces/tiny"+suffix))
		if err := errors.Join(os.WriteFile("z"+suffix, []byte(text), 0o600), os.WriteFile("y"+suffix, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	// The host notes its engine in .pid, which must not count as a change.
	if err := errors.Join(os.Symlink("z.prv", "link.png"), os.Symlink(os.DevNull, ".pid")); err != nil {
		t.Fatal(err)
	}
	expectRefusals(t, "would overwrite the input h:z.",
		"cut h:z.prv -o z.prv", "cut h:z -o h:z.prv", "profile h:z -o z.pcf", "image h:z.prv states -o link.png")
	expectRefusals(t, "would change the names in the trace y.prv", "convert h:z.prv -o y.prv.gz", "convert h:z.prv -o h:y.prv.gz")
	expectRefusals(t, "not on that host", "cut z.prv -o h:z.prv")

	labels := read(t, "z.pcf")
	output(t, "convert", "h:z.prv", "-o", "z.prv.gz")
	if read(t, "z.pcf") != labels {
		t.Error("the labels that both traces share were written anew")
	}
}
