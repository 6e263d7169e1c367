package outfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/outfile"
)

func writing(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withOld moves to a new folder that has the file "out".
func withOld(t *testing.T, mode os.FileMode) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("out", []byte("old"), mode))
}

// expect checks the names in the folder, and what "out" holds.
func expect(t *testing.T, names, text string) {
	t.Helper()
	all, _ := filepath.Glob("*")
	got, err := os.ReadFile("out")
	if err != nil || string(got) != text || strings.Join(all, " ") != names {
		t.Errorf("the folder has %q, and out %q (%v)", all, got, err)
	}
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this needs Unix permissions, links and devices")
	}
}

func TestOldFileStaysUntilTheNewIsWhole(t *testing.T) {
	withOld(t, 0o644)
	must(t, outfile.Write("out", func(w io.Writer) error {
		err := writing("new", nil)(w)
		if got, _ := os.ReadFile("out"); string(got) != "old" {
			t.Errorf("meanwhile it holds %q", got)
		}
		return err
	}))
	expect(t, "out", "new")
}

func TestFailureLeavesNothing(t *testing.T) {
	withOld(t, 0o644)
	full := errors.New("disk full")
	for _, name := range []string{"out", "other"} {
		if err := outfile.Write(name, writing("half", full)); !errors.Is(err, full) {
			t.Errorf("%s: %v", name, err)
		}
	}
	expect(t, "out", "old")
}

func TestRefusals(t *testing.T) {
	withOld(t, 0o444)
	for path, want := range map[string]string{"out": "it is read-only", ".": "it is a folder", "no/out": ""} {
		err := outfile.Write(path, writing("new", nil))
		if err == nil || !strings.HasPrefix(err.Error(), "writing "+path+": "+want) || strings.Contains(err.Error(), ".tmp") {
			t.Errorf("%s: %v", path, err)
		}
	}
	expect(t, "out", "old")
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	needUnix(t)
	withOld(t, 0o600)
	must(t, os.Symlink("out", "link"))
	must(t, outfile.Write("link", writing("new", nil)))
	expect(t, "link out", "new")
	if info, err := os.Stat("out"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	if !outfile.Same("link", "out") || outfile.Same("gone", "gone") {
		t.Error("Same is wrong")
	}
}

func TestLinksInACircleAreAnError(t *testing.T) {
	needUnix(t)
	t.Chdir(t.TempDir())
	must(t, os.Symlink("loop", "loop"))
	if err := outfile.Write("loop", writing("new", nil)); err == nil {
		t.Error("the link was replaced")
	}
}

func TestStandardOutputIsWrittenInPlace(t *testing.T) {
	needUnix(t)
	withOld(t, 0o644)
	redirected, err := os.OpenFile("out", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	stdout := os.Stdout
	os.Stdout = redirected
	err = outfile.Write("/dev/stdout", writing(" new", nil))
	os.Stdout = stdout
	must(t, errors.Join(err, redirected.Close()))
	expect(t, "out", "old new")
}
