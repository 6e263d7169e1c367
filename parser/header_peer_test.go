package parser_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prvlens/prvlens/trace"
)

// strayVariants returns a preamble with a stray character put in at each place
// that is not inside a number or a word, and with each mark left out.
func strayVariants(preamble string) []string {
	const marks = ":,();. "
	var variants []string
	for at := len("#Paraver (d"); at < len(preamble); at++ {
		before, after := preamble[:at], preamble[at:]
		isMark := strings.ContainsAny(after[:1], marks)
		if isMark {
			variants = append(variants, before+after[1:])
		}
		if isMark || after[0] == '\n' || strings.ContainsAny(before[at-1:], marks) {
			for _, mark := range marks {
				variants = append(variants, before+string(mark)+after)
			}
		}
	}
	slices.Sort(variants)
	return slices.Compact(variants)
}

// peerCfg is a timeline of the states of all threads, over the whole trace, in ns.
const peerCfg = `#ParaverCFG
ConfigFile.Version: 3.4
ConfigFile.NumWindows: 1
< NEW DISPLAYING WINDOW States >
window_name States
window_type single
window_id 1
window_level thread
window_units Nanoseconds
window_begin_time_relative 0.0
window_end_time_relative 1.0
window_selected_functions { 2, { {thread, State As Is}, {evt_type, All} } }
`

// peersRows returns each thread that Paraver finds in a trace, with the time at
// which its row ends. It returns none if Paraver does not load the trace, or
// hangs, as it does for a task on a node that does not exist.
func peersRows(t *testing.T, paramedir, text string) []string {
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "t.prv"), []byte(text), 0o600))
	check(t, os.WriteFile(filepath.Join(folder, "t.cfg"), []byte(peerCfg), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, paramedir, "t.prv", "t.cfg", "out.csv")
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "HOME="+folder, "OMP_NUM_THREADS=1")
	if cmd.Run() != nil {
		return nil
	}
	out, _ := os.ReadFile(filepath.Join(folder, "out.csv")) // There is none if the load failed.
	ends := map[string]float64{}
	for line := range strings.Lines(string(out)) {
		var thread string
		var begin, duration float64
		if _, err := fmt.Sscan(line, &thread, &begin, &duration); err == nil {
			ends[thread] = begin + duration
		}
	}
	var rows []string
	for thread, end := range ends {
		rows = append(rows, fmt.Sprintf("%s until %.0f", thread, end))
	}
	slices.Sort(rows)
	return rows
}

// peerMisreads reports whether Paraver gets a header's duration wrong. It drops
// the first digit if that follows the date, and takes "_ns " for microseconds.
func peerMisreads(header string) bool {
	return strings.Contains(header, "(d)1") || strings.Contains(header, "_ns :")
}

func TestHeadersThatParaverLoads(t *testing.T) {
	paramedir := os.Getenv("PARAMEDIR")
	if paramedir == "" {
		t.Skip("set PARAMEDIR to the path of Paraver's paramedir")
	}
	const record = "1:0:1:1:1:0:10:1\n"
	for _, preamble := range []string{
		"#Paraver (d):1000_ns:2(2,3):1:2(2:1,1:2),1\nc:1:1:2:1:2\n",
		"#Paraver (d):1000:0:2:1(1:1),2(2:1,1:1)\n",
	} {
		if peersRows(t, paramedir, preamble+record) == nil {
			t.Fatalf("Paraver does not load %q", preamble)
		}
		variants := strayVariants(preamble)
		loaded := 0
		for _, variant := range variants {
			want := peersRows(t, paramedir, variant+record)
			if want == nil {
				continue
			}
			loaded++
			tr, err := openText(t, variant+record)
			if err != nil {
				t.Errorf("%q: %v", variant, err)
				continue
			}
			var got []string
			for thread := range tr.Count(trace.Thread) {
				got = append(got, fmt.Sprintf("%s until %.0f", tr.ID(trace.Thread, thread), tr.Unit.To(trace.Nanoseconds).Of(tr.End)))
			}
			slices.Sort(got)
			if slices.Equal(got, want) == peerMisreads(variant) {
				t.Errorf("%q: got %q, Paraver has %q", variant, got, want)
			}
		}
		t.Logf("Paraver loads %d of %d variants of %q", loaded, len(variants), preamble)
	}
}
