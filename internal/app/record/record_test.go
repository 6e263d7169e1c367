package record_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/parser"
)

func TestSamplesFindTheLineOfAnInlinedFunction(t *testing.T) {
	r := recorded(t, []string{compile(t, "cc", "serial.c"), "3"})
	if r.status != 3 || r.stdout != "done\n" {
		t.Errorf("status %d and output %q", r.status, r.stdout)
	}
	inlined, all := r.total("computation", "main/compute/spin"), r.total("computation", "main")
	lines := r.profile().Lines
	hot := slices.IndexFunc(lines, func(l profile.LineTime) bool { return l.Number == lineOf(t, "serial.c", "hot") })
	if inlined < all/2 || hot < 0 || lines[hot].Time < all/2 || !filepath.IsAbs(lines[hot].Folder) {
		t.Errorf("%g of %g s in the inlined function, and the lines %v", inlined, all, lines)
	}
	if r.total("io", "main/save/write") == 0 || !r.hasEvents("Bytes written") || !r.hasEvents("Resident memory (bytes)") {
		t.Errorf("the trace lacks its I/O or its memory: %v", r.Facts().EventTypes)
	}
	host, err := os.Hostname()
	check(t, err)
	if h := r.Facts().Hardware; len(h) != 1 || *h[0].Host != host || len(h[0].Cores) == 0 {
		t.Errorf("hardware %+v", h)
	}
	if _, err := os.Stat(record.RawFolder(r.path)); err == nil {
		t.Error("the raw files are left")
	}
}

func TestInstrumentedFunctionsAreCountedExactly(t *testing.T) {
	r := recorded(t, []string{compile(t, "cc", "serial.c", "-finstrument-functions")}, func(s *record.Settings) { s.Rate = 0 })
	r.wantEnd("done\n")
	// A jump leaves the innermost function, which then ends with its caller.
	for path, want := range map[string]float64{"main/compute": 1, "main/save/jump": 2} {
		if visits := r.total("visits", path); visits != want {
			t.Errorf("%g visits of %s, want %g", visits, path, want)
		}
	}
}

func TestSoftwareCounters(t *testing.T) {
	r := recorded(t, []string{compile(t, "cc", "serial.c")}, func(s *record.Settings) {
		s.Counters = "software"
		s.KeepRaw = true
	})
	paths, err := filepath.Glob(filepath.Join(record.RawFolder(r.path), "*.facts"))
	check(t, err)
	facts, err := os.ReadFile(paths[0])
	check(t, err)
	if strings.Contains(string(facts), "counters_refused") {
		t.Skip("the kernel refuses counters")
	}
	tr, err := parser.Open(t.Context(), r.path, parser.Options{})
	check(t, err)
	defer tr.Close()
	var used int64
	cursor := tr.Events(t.Context(), 0, 0, tr.Select(func(eventType uint32) bool { return eventType == extrae.TaskClock }))
	for events := cursor.Next(); events != nil; events = cursor.Next() {
		for _, e := range events {
			used += e.Value
		}
	}
	check(t, cursor.Err())
	const computed = 200_000_000 // The program runs until it has used a quarter of a second.
	if used < computed || used > tr.End+tr.End/10 {
		t.Errorf("the counter has %d ns of CPU time, in a run of %d", used, tr.End)
	}
}

func TestAProgramThatHasBeenRebuiltGetsNoWrongNames(t *testing.T) {
	program := compile(t, "cc", "serial.c")
	r := recorded(t, []string{program}, func(s *record.Settings) { s.KeepRaw = true })
	check(t, os.Rename(compile(t, "cc", "serial.c", "-O0"), program))
	again := opened(t, record.RawFolder(r.path))
	again.wantWarning("has changed since the run")
	if lines := again.profile().Lines; len(lines) > 0 {
		t.Errorf("it still has the lines %v", lines)
	}
}

func TestSignalsPassThrough(t *testing.T) {
	mpitest.Need(t, "cc", "sleep")
	command := []string{"sleep", "600"}
	recorder, output := newRecorder(t, command)
	signals := make(chan os.Signal, 1)
	signals <- syscall.SIGHUP
	run, err := recorder.Run(t.Context(), command, output, record.Terminal{Signals: signals})
	check(t, err)
	if want := 128 + int(syscall.SIGHUP); run.Status != want {
		t.Errorf("status %d, want %d", run.Status, want)
	}
}

func TestRefusalsBeforeTheLaunch(t *testing.T) {
	static := compile(t, "cc", "serial.c", "-static", "-nostdlib", "-Wl,--unresolved-symbols=ignore-all") // Not every system has a static C library.
	dynamic := compile(t, "cc", "serial.c")
	sbatch := filepath.Join(t.TempDir(), "sbatch")
	check(t, os.Symlink(dynamic, sbatch))
	for name, c := range map[string]struct {
		command []string
		says    string
	}{
		"static":                {[]string{static}, "linked statically"},
		"queued":                {[]string{sbatch, "job.sh"}, "only queues a job"},
		"absent":                {[]string{"./absent"}, "no such command"},
		"absent after a prefix": {[]string{"env", "./absent"}, "./absent: no such program"},
		"only prefix":           {[]string{"env", "A=1"}, "has no program that can be run"},
		"no compiler":           {[]string{dynamic}, "no C compiler"},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "no compiler" {
				ldd, err := exec.LookPath("ldd")
				check(t, err)
				t.Setenv("PATH", t.TempDir())
				t.Setenv("CC", "")
				t.Setenv("XDG_CACHE_HOME", t.TempDir())
				check(t, os.Symlink(ldd, filepath.Join(os.Getenv("PATH"), "ldd")))
			}
			settings := record.Defaults()
			settings.Command = c.command
			if _, err := record.New(t.Context(), settings, func(string) {}); err == nil || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %v, want %q", err, c.says)
			}
		})
	}
}

func TestNoResultIsReplaced(t *testing.T) {
	for _, existing := range []string{"run.prv", "run.prv.gz", "run.pcf", "run.ROW", "run.recording"} {
		folder := t.TempDir()
		check(t, os.WriteFile(filepath.Join(folder, existing), nil, 0o666))
		if err := record.CheckOutput(filepath.Join(folder, "run.prv")); err == nil || !strings.Contains(err.Error(), "exists") {
			t.Errorf("beside %s: %v", existing, err)
		}
		check(t, record.CheckOutput(filepath.Join(folder, "other.prv.zst")))
	}
}

func TestWithRanks(t *testing.T) {
	mpitest.Need(t, "/bin/sh")
	for command, want := range map[string]string{
		"mpirun -np 2 /bin/sh":                       "mpirun -np 8 /bin/sh",
		"srun -p test --ntasks=2 /bin/sh":            "srun -p test --ntasks=8 /bin/sh",
		"srun -n2 /bin/sh":                           "srun -n8 /bin/sh",
		"time mpiexec --oversubscribe /bin/sh -n 50": "time mpiexec -n 8 --oversubscribe /bin/sh -n 50",
		"srun --exclusive sh sim.sh -n 50":           "srun -n 8 --exclusive sh sim.sh -n 50",
		"./job.sh size={ranks}":                      "./job.sh size=8",
		"./job.sh":                                   "",
	} {
		changed, err := record.WithRanks(strings.Fields(command), 8)
		if got := strings.Join(changed, " "); got != want || (err != nil) != (want == "") {
			t.Errorf("%s becomes %q, with the error %v; want %q", command, got, err, want)
		}
	}
}
