package outfile_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/panics"
)

// withFiles moves to a new folder with some files, each of which holds "old".
func withFiles(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte("old"), 0o600))
	}
}

func expectRefused(t *testing.T, reason string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		err := outfile.Write(path, writing("new", nil))
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want %q", path, err, reason)
		}
	}
}

func TestAnInputIsRefusedUnderEveryName(t *testing.T) {
	needUnix(t)
	withFiles(t, "data/in", "data/deep/other", "events/0.evt", "target")
	must(t, os.Symlink("data/in", "link"))
	must(t, os.Symlink("data/absent", "dangling"))
	must(t, os.Symlink("data/deep", "deep"))
	must(t, os.Symlink("../target", "events/1.evt"))
	must(t, os.Link("data/in", "hard"))
	absolute, err := filepath.Abs("data/in")
	must(t, err)

	release := outfile.Protect("data/in", "data/absent", "events")
	expectRefused(t, "would overwrite the input data/in", "data/in", "./data//in", absolute, "link", "hard", "deep/../in")
	expectRefused(t, "would overwrite the input data/absent", "data/absent", "dangling")
	expectRefused(t, "would overwrite the input events", "events/0.evt", "events/new.def", "target")
	must(t, outfile.Write("in", writing("new", nil)))
	t.Chdir("data")
	expectRefused(t, "would overwrite the input", "in", "absent")

	release()
	must(t, outfile.Write("in", writing("new", nil)))
}

func TestAnInputStaysProtectedUntilItsLastRelease(t *testing.T) {
	withFiles(t, "in")
	releaseFirst := outfile.Protect("in")
	defer outfile.Protect("in")()
	releaseFirst()
	releaseFirst()
	expectRefused(t, "would overwrite the input", "in")
}

func TestLabelsGoOnlyWithTheirTrace(t *testing.T) {
	withFiles(t, "b.prv", "b.pcf", "c.PRV.gz", "d.prv", "d.prv.zst")
	expectRefused(t, "the names in the trace b.prv", "b.pcf", "b.row", "b.PCF", "b.row.gz")
	expectRefused(t, "the names in the trace c.", "c.pcf")
	nothing := func([]io.Writer) error { return nil }
	if outfile.WriteAll([]string{"d.prv", "d.pcf"}, nothing) == nil {
		t.Error("the labels of d.prv.zst were written")
	}
	must(t, outfile.WriteAll([]string{"b.prv", "b.pcf", "b.row"}, nothing))
	must(t, outfile.Write("alone.pcf", writing("new", nil)))
}

func TestStampsFindAFileOfAnotherMachine(t *testing.T) {
	withFiles(t, "in", "copy/in")
	must(t, os.Chtimes("copy/in", time.Time{}, time.Now().Add(time.Hour)))
	stamps := outfile.Stamps("in", "absent")
	if len(stamps) != 1 {
		t.Fatalf("the stamps are %v", stamps)
	}
	stamps[0].Name = "host:in"
	stamps[0].Modified -= stamps[0].Modified % int64(time.Second) // as sshfs shows it
	defer outfile.ProtectStamped(stamps)()
	expectRefused(t, "would overwrite the input host:in", "in")
	must(t, outfile.Write("copy/in", writing("new", nil)))
}

func TestAPanicLeavesNothing(t *testing.T) {
	withOld(t, 0o644)
	if panics.Call(func() error { return outfile.Write("out", func(io.Writer) error { panic("bug") }) }) == nil {
		t.Error("the panic was lost")
	}
	expect(t, "out", "old")
}

func TestAnExitLeavesNothing(t *testing.T) {
	needUnix(t)
	withOld(t, 0o644)
	_, _, err := outfile.TempFolder(".")
	must(t, err)
	err = outfile.Write("out", func(io.Writer) error {
		outfile.RemoveTemporary()
		expect(t, "out", "old")
		return nil
	})
	if err == nil {
		t.Error("a write whose file was removed succeeds")
	}
}
