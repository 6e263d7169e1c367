package paramedir_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/tracetest"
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
func peersAnswer(t *testing.T, c tracetest.Case) string {
	t.Helper()
	home := t.TempDir()
	out := filepath.Join(home, "out.csv")
	cmd := exec.CommandContext(t.Context(), peer(t), slices.Concat(c.Flags, []string{c.Trace, c.Cfg, out})...)
	cmd.Env = append(os.Environ(), "HOME="+home)
	said, err := cmd.CombinedOutput()
	if _, missing := os.Stat(out); err != nil || missing != nil {
		t.Fatalf("paramedir: %v\n%s", err, said)
	}
	return read(t, out)
}

func TestPeerReadsTheCfgsThatWeSave(t *testing.T) {
	peer(t)
	for name, cases := range map[string]func(testing.TB) []tracetest.Case{"synthetic": tracetest.SyntheticCases, "public": tracetest.PublicCases} {
		t.Run(name, func(t *testing.T) {
			for _, c := range cases(t) {
				t.Run(c.Name, func(t *testing.T) {
					t.Parallel()
					file, err := cfg.Load(c.Cfg)
					if c.Cfg = filepath.Join(t.TempDir(), "saved.cfg"); err == nil {
						err = file.Save(c.Cfg)
					}
					if err != nil {
						t.Fatal(err)
					}
					if difference := firstDifference(read(t, c.Expected), peersAnswer(t, c)); difference != "" {
						t.Error(difference)
					}
				})
			}
		})
	}
}
