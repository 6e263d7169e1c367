package paramedir_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// peer returns the path of Paraver's own paramedir, or skips the test.
func peer(t *testing.T) string {
	path := os.Getenv("PARAMEDIR")
	if path == "" {
		t.Skip("set PARAMEDIR to the path of Paraver's paramedir")
	}
	return path
}

// peersAnswer returns the file that Paraver writes for a case, with its default preferences.
func peersAnswer(t *testing.T, c tracetest.Case) (string, error) {
	t.Helper()
	home := t.TempDir()
	out := filepath.Join(home, "out.csv")
	cmd := exec.CommandContext(t.Context(), peer(t), slices.Concat(c.Flags, []string{c.Trace, c.Cfg, out})...)
	cmd.Dir = home
	cmd.Env = append(os.Environ(), "HOME="+home)
	said, err := cmd.CombinedOutput()
	if _, missing := os.Stat(out); err != nil || missing != nil {
		return "", fmt.Errorf("paramedir: %w\n%s", cmp.Or(err, missing), said)
	}
	return read(t, out), nil
}

// answerFromSaved returns what Paraver computes from a case's cfg once we have saved it.
func answerFromSaved(t *testing.T, c tracetest.Case) string {
	t.Helper()
	file, err := cfg.Load(c.Cfg)
	c.Cfg = filepath.Join(t.TempDir(), "saved.cfg")
	if err == nil {
		err = file.Save(c.Cfg)
	}
	if err != nil {
		t.Fatal(err)
	}
	got, err := peersAnswer(t, c)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestPeerReadsTheCfgsThatWeSave(t *testing.T) {
	peer(t)
	for name, cases := range map[string]func(testing.TB) []tracetest.Case{"synthetic": tracetest.SyntheticCases, "public": tracetest.PublicCases} {
		t.Run(name, func(t *testing.T) {
			for _, c := range cases(t) {
				t.Run(c.Name, func(t *testing.T) {
					t.Parallel()
					if difference := firstDifference(read(t, c.Expected), answerFromSaved(t, c)); difference != "" {
						t.Error(difference)
					}
				})
			}
		})
	}
}

// The cases cover under half of the public cfgs. Here each of them runs on a
// trace that is given the events it asks for.
func TestPeerReadsEveryPublicCfgThatWeSave(t *testing.T) {
	peer(t)
	folder := tracetest.Shared(t, "public/cfgs")
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".cfg" {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				compareWithSaved(t, filepath.Join(folder, name))
			})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

var (
	typeList = regexp.MustCompile(`(?m)^window_filter_module evt_type +\d+(.*)`)
	rowLabel = regexp.MustCompile(`(?m)^[^\t\n]+\t`)
)

func compareWithSaved(t *testing.T, path string) {
	if _, err := cfg.Load(path); err != nil {
		t.Skip("refused: ", err) // package cfg checks that the fault is real
	}
	text := read(t, path)
	var types []string
	for _, list := range typeList.FindAllStringSubmatch(text, -1) {
		types = append(types, strings.Fields(list[1])...)
	}
	slices.Sort(types)
	c := tracetest.Case{Cfg: path, Trace: traceWith(t, slices.Compact(types))}
	want, err := peersAnswer(t, c)
	if err != nil {
		t.Skip("Paraver computes nothing from the original: ", err)
	}
	got := answerFromSaved(t, c)
	if strings.Contains(text, "Analyzer2D.Objects:") { // Paraver's labels then change from run to run
		want, got = rowLabel.ReplaceAllString(want, "\t"), rowLabel.ReplaceAllString(got, "\t")
	}
	if difference := firstDifference(want, got); difference != "" {
		t.Error(difference)
	}
}

// traceWith writes a small MPI trace with events of some more types.
func traceWith(t *testing.T, types []string) string {
	var text []byte
	for i, line := range strings.Split(read(t, tracetest.Path("testdata/traces/late-sender.prv")), "\n") {
		text = append(text, line...)
		for j, eventType := range types {
			if strings.HasPrefix(line, "2:") && (i+j)%3 == 0 {
				text = fmt.Appendf(text, ":%s:%d", eventType, (i+2*j)%5)
			}
		}
		if line != "" {
			text = append(text, '\n')
		}
	}
	path := filepath.Join(t.TempDir(), "t.prv")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
