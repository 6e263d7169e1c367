package cli

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
)

func TestStatusAndMessageOfBadCalls(t *testing.T) {
	header := "#Paraver (01/02/2020 at 10:00):100_ns:1(2):1:1(2:1)\n"
	inFolder(t, "notes.prv", "hello\n", "header.prv", strings.Replace(header, "100_ns", "soon", 1), "bare.prv", header,
		"bad.cfg", "#ParaverCFG\nwindow_name A\nwindow_type single\nwindow_level galaxy\n", "bare.cfg", "#ParaverCFG\n")
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"tabel", wrongCall, "did you mean table?"},
		{"frobnicate", wrongCall, "no command or file"},
		{"--frobnicate", wrongCall, "unknown flag"},
		{"info", wrongCall, "TRACE is missing"},
		{"info TINY more", wrongCall, `unexpected argument "more"`},
		{"info TINY --format xml", wrongCall, `unknown format "xml"`},
		{"info TINY --format csv --json", wrongCall, "format json"},
		{"info TINY --jobs 0", wrongCall, "at least 1"},
		{"cache purge", wrongCall, "purge"},
		{"record -o a.prv", wrongCall, "COMMAND is missing"},
		{"record -- true", wrongCall, "-o FILE is missing"},
		{"record -o a.prv --limit much true", wrongCall, "such as 100MB"},
		{"record -o runs --ranks 2,0 true", wrongCall, "numbers from 1"},
		{"record -o runs --ranks 2,4 true", wrongCall, "{ranks}"},
		{"table TINY", wrongCall, "VIEW is missing"},
		{"table absent.prv states --from 5", wrongCall, "needs a unit"},
		{"table TINY states --to soon", wrongCall, "--to"},
		{"table TINY states --from 100%", wrongCall, "not before the end of the trace, 100 ns"},
		{"table TINY states --from 50ns --to 20ns", wrongCall, "is empty"},
		{"image TINY states", wrongCall, "-o FILE is missing"},
		{"image TINY states -o a.jpg", wrongCall, ".png, .svg or .pdf"},
		{"image TINY states -o a.png --size big", wrongCall, "1600x600"},
		{"image TINY states -o a.png --size 0x10", wrongCall, "sides of 1 to"},

		{"absent.prv", failure, "absent.prv"},
		{"info absent.prv", failure, "absent.prv"},
		{"views absent.prv", failure, "absent.prv"},
		{"info .", failure, "stands for 3 traces; name one"},
		{"info notes.prv", failure, "notes.prv:1: not a Paraver trace"},
		{"info header.prv", failure, "header.prv:1:"},
		{"info bare.prv", failure, "no usable record"},
		{"table TINY absent.cfg", failure, "absent.cfg"},
		{"table absent.prv bad.cfg", failure, "bad.cfg:4:"},
		{"table TINY bare.cfg", failure, "bare.cfg"},
		{"table TINY TINY", failure, "it is a trace"},
		{"table TINY mpi-profil", failure, "did you mean mpi-profile?"},
		{"table TINY useful-duration*2", failure, "write useful-duration as useful_duration"},
		{"table absent.prv useful*", failure, "at character 8"},
		{"table TINY Instructions/Cycles", failure, "named Cycles"},
		{"table TINY states --stats sends,luck", failure, `unknown measure "luck"`},
		{"image TINY state-profile -o a.png --stacked", failure, "needs a timeline"},
		{"image TINY states -o absent/a.png", failure, "writing absent/a.png"},
	} {
		t.Run(c.args, func(t *testing.T) {
			args := strings.Fields(c.args)
			for i := range args {
				args[i] = strings.Replace(args[i], "TINY", tiny, 1)
			}
			r := call(args...)
			if r.status != c.status || r.stdout != "" {
				t.Errorf("status %d and output %q, want %d and none", r.status, r.stdout, c.status)
			}
			mentions(t, r.stderr, "prvlens: ", c.says)
		})
	}
}

func TestHelp(t *testing.T) {
	mentions(t, output(t, "--help"), "info", "views", "table", "image", "paramedir", "cache", "--demo")
	mentions(t, output(t, "--help"), "Find why a run is slow:\n  record ", "other hosts and nodes:\n      --launch")
	if help := output(t, "info", "--help"); strings.Contains(help, "--launch") || !strings.Contains(help, "--jobs") {
		t.Errorf("a command's help should have --jobs, and not the flags for other hosts:\n%s", help)
	}
	mentions(t, output(t, "help", "table"), "--stats", "nonzero_time")
	mentions(t, output(t, "image", "-h"), "--size")
	mentions(t, output(t, "--version"), "prvlens version")
}

func TestJobsLimitTheCoresAndNotTheResult(t *testing.T) {
	defer func(cores int) { allCores = cores; runtime.GOMAXPROCS(cores) }(allCores)
	allCores = 12
	want := output(t, "table", demo, "mpi-profile", "--format", "csv")
	if cores := runtime.GOMAXPROCS(0); cores != defaultJobs {
		t.Errorf("%d cores by default, want %d", cores, defaultJobs)
	}
	for jobs, cores := range map[string]int{"1": 1, "3": 3, "100": 12} {
		if output(t, "table", demo, "mpi-profile", "--format", "csv", "--jobs", jobs) != want {
			t.Errorf("--jobs %s changes the table", jobs)
		}
		if got := runtime.GOMAXPROCS(0); got != cores {
			t.Errorf("--jobs %s uses %d cores, want %d", jobs, got, cores)
		}
	}
}

func TestParamedir(t *testing.T) {
	inFolder(t)
	cfg := builtinCfg("General/state-profile")
	for name, start := range map[string][]string{
		"command": {"prvlens", "paramedir"}, "jobs": {"prvlens", "--jobs", "1", "paramedir"},
		"link": {"/usr/bin/paramedir"}, "windows": {"Paramedir.exe"},
	} {
		var said strings.Builder
		if status := Main(append(start, tiny, cfg, name+".txt"), &said, &said); status != success {
			t.Fatalf("%s: status %d\n%s", name, status, &said)
		}
		mentions(t, read(t, name+".txt"), "T1.1.2\t50.00\t40.00\t10.00\t")
	}
	if r := call("paramedir", "absent.prv", cfg); r.status == success {
		t.Error("a missing trace is a success")
	}
}

func TestInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stderr strings.Builder
	if status := execute(ctx, []string{"prvlens", "table", tiny, "states"}, io.Discard, &stderr); status != failure {
		t.Errorf("status %d, want %d", status, failure)
	}
	mentions(t, stderr.String(), "interrupted")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestOutputThatCannotBeWrittenIsAFailure(t *testing.T) {
	for _, args := range [][]string{{"info", tiny}, {"info", tiny, "--json"}, {"views"}, {"cache"}, {"table", tiny, "states"}, {"table", tiny, "state-profile"}} {
		var stderr strings.Builder
		if status := Main(append([]string{"prvlens"}, args...), fullDisk{}, &stderr); status != failure {
			t.Errorf("%q: status %d, want %d", args, status, failure)
		}
		mentions(t, stderr.String(), "the disk is full")
	}
}
