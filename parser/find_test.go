package parser_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

func TestIsTrace(t *testing.T) {
	for name, want := range map[string]bool{
		"a.prv": true, "dir/A.PRV.GZ": true, "a.prv.zst": true, "traces.otf2": true,
		"a.pcf": false, "a.gz": false, "a.otf2.gz": false, "a.cubex": false, "a.prvlens": false, "prv": false,
	} {
		if parser.IsTrace(name) != want {
			t.Errorf("IsTrace(%q) is %v", name, !want)
		}
	}
}

func TestPathsThatLeadToATrace(t *testing.T) {
	files := fstest.MapFS{}
	for _, name := range []string{"one/run.prv", "one/run.prv.gz", "one/._run.prv", "two/a.prv", "two/B.PRV.GZ", "none/lone.pcf", "none/profile.cubex"} {
		files[name] = &fstest.MapFile{Data: []byte(header + aState)}
	}
	for _, name := range []string{"one/run.pcf", "two/B.ROW", "two/B.pcf"} {
		files[name] = new(fstest.MapFile)
	}
	for name, file := range ringArchive(2, 1).fileSystem() {
		files["scorep/"+name] = file
	}
	root := t.TempDir()
	check(t, os.CopyFS(root, files))
	t.Chdir(root)
	for _, open := range []func(path string) (*trace.Trace, error){
		func(path string) (*trace.Trace, error) { return parser.Open(t.Context(), path, parser.Options{}) },
		func(path string) (*trace.Trace, error) {
			return parser.OpenFS(t.Context(), files, path, parser.Options{})
		},
	} {
		for path, want := range map[string]string{
			"one": "one/run.prv", "one/run.pcf": "one/run.prv", "one/run": "one/run.prv", "one/run.": "one/run.prv", "two/B.ROW": "two/B.PRV.GZ",
			"scorep": "scorep/t.otf2", "scorep/t": "scorep/t.otf2", "scorep/t.def": "scorep/t.otf2",
		} {
			tr, err := open(path)
			check(t, err)
			wantLines(t, append(tr.Warnings, filepath.ToSlash(tr.Path)), want)
		}
		for path, want := range map[string]string{
			"two":                "two: stands for 2 traces; name one",
			"none":               "none: is a folder with no .prv or .otf2 file",
			".":                  ".: is a folder with no .prv or .otf2 file",
			"none/lone.pcf":      "lone.pcf: is no trace, and none of its name lies beside it",
			"none/profile.cubex": "is a Cube profile",
		} {
			_, err := open(path)
			wantError(t, err, want)
		}
		_, err := open("none")
		wantError(t, err, "to read its Cube profile, name none")
	}
	for path, want := range map[string][]string{
		"one":          {"one/run.prv", "one/run.pcf"},
		"two/B.ROW":    {"two/B.PRV.GZ", "two/B.pcf", "two/B.ROW"},
		"two/a":        {"two/a.prv"},
		"scorep/t.def": {"scorep/t.otf2", "scorep/t.def", "scorep/t"},
	} {
		listed, err := parserhook.Files(path)
		check(t, err)
		wantLines(t, mustOpenPath(t, path).Files, listed...)
		for i := range listed {
			listed[i] = filepath.ToSlash(listed[i])
		}
		wantLines(t, listed, want...)
	}
	if _, err := parserhook.Files("absent.prv"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got the error %v for an absent trace", err)
	}

	t.Chdir("scorep")
	for _, path := range []string{".", "t/", "t.def", "../one/"} {
		if tr := mustOpenPath(t, path); !parser.IsTrace(tr.Path) {
			t.Errorf("%s led to %s", path, tr.Path)
		}
	}
}

func TestUnusualFileNames(t *testing.T) {
	names := [][2]string{{"my run, 2.prv", "my run, 2.pcf"}, {"RUN.PRV", "RUN.PCF"}, {"x.Prv.Gz", "x.pcf"}, {"año [1] 実行.v2.prv", "año [1] 実行.v2.pcf"}}
	if runtime.GOOS != "windows" {
		names = append(names, [2]string{"host:10:30*.prv", "host:10:30*.pcf"})
	}
	for _, pair := range names {
		folder := t.TempDir()
		check(t, os.WriteFile(filepath.Join(folder, pair[0]), []byte(header+aState), 0o600))
		check(t, os.WriteFile(filepath.Join(folder, pair[1]), []byte("STATES\n1 Busy\n"), 0o600))
		for _, name := range []string{pair[0], pair[1], ""} {
			if got := mustOpenPath(t, filepath.Join(folder, name)).Labels.States[1]; got != "Busy" {
				t.Errorf("%s, opened as %q, has the label %q", pair[0], name, got)
			}
		}
	}
}
