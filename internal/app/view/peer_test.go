package view_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/paramedir"
	"github.com/prvlens/prvlens/internal/app/view"
)

// agreesWithPeer has Paraver's paramedir and ours compute the cfg that a view saves as.
func agreesWithPeer(t *testing.T, peer, prv, cfgText string) {
	t.Helper()
	home := t.TempDir()
	cfg := write(t, "saved.cfg", cfgText)
	ours, theirs := filepath.Join(home, "ours.csv"), filepath.Join(home, "theirs.csv")
	cmd := exec.CommandContext(t.Context(), peer, prv, cfg, theirs)
	cmd.Env = append(os.Environ(), "HOME="+home)
	said, err := cmd.CombinedOutput()
	want, missing := os.ReadFile(theirs)
	if err != nil || missing != nil {
		t.Fatalf("paramedir: %v\n%s\n%s", err, said, cfgText)
	}
	var log strings.Builder
	if status := paramedir.Run(t.Context(), []string{prv, cfg, ours}, &log, &log); status != 0 {
		t.Fatalf("status %d: %s", status, &log)
	}
	if got := must(os.ReadFile(ours)); string(got) != string(want) {
		t.Errorf("we compute\n%.500s\nand Paraver\n%.500s", got, want)
	}
}

func TestParaverLoadsTheViewsThatWeSave(t *testing.T) {
	peer := os.Getenv("PARAMEDIR")
	if peer == "" {
		t.Skip("set PARAMEDIR to the path of Paraver's paramedir")
	}
	prv := everything(t)
	info := load(t, prv).Info
	for _, o := range view.Builtins() {
		t.Run(o.Name, func(t *testing.T) { agreesWithPeer(t, peer, prv, save(t, info, named(t, o.Name, info))) })
	}

	s := load(t, mixed)
	info = s.Info
	for i, text := range []string{
		"Instructions / Cycles * useful", "1 - (2 * rate(Instructions) + 3) / 7 - 1", "-sqrt(abs(3 - states)) * 1e-1 + 2e6",
		"3 * (2 * states > 5) + 1", "abs(sqrt(sign(states - 1) * 9) - 5) * 2 / 3 <= 2",
		"max(states, 2) + min(Function, states)", "log(states / 2)", "duration(Function) * sign(Function)", "useful / parallelism",
		"(states < 3) + 2*(states <= 3) + 4*(states > Function) + 8*(2 >= states) + 16*(states == 1) + 32*(states != Function)",
	} {
		v := named(t, text, info)
		v.RowNames = map[int]string{0: "first"}
		part := v
		part.SetRows([]int{2, 0})
		part.SetRange(info.End/4, info.End/2)
		survives(t, s, v)
		for j, v := range []view.View{v, part, v.As(view.Histogram), v.As(view.Statistics)} {
			t.Run(fmt.Sprint("formula ", i, ".", j), func(t *testing.T) { agreesWithPeer(t, peer, mixed, save(t, info, v)) })
		}
	}
}
