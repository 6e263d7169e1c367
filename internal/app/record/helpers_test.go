package record_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "prvlens-test-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	for _, variable := range append([]string{"XDG_CACHE_HOME=" + cache}, mpitest.Environment...) {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	tracetest.Main(m)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An mpi is the suffix that Debian gives the programs of one MPI.
type mpi string

func (m mpi) tool(name string) string { return name + "." + string(m) }

func (m mpi) command(ranks string, program ...string) []string {
	return append([]string{m.tool("mpirun"), "-n", ranks}, program...)
}

func eachMPI(t *testing.T, test func(*testing.T, mpi)) {
	for _, m := range []mpi{"openmpi", "mpich"} {
		t.Run(string(m), func(t *testing.T) {
			mpitest.Need(t, m.tool("mpicc"), m.tool("mpirun"), "gcc")
			if m == "mpich" { // Its recorder takes longest to build, and the other's has the flags that users get.
				mpitest.QuickRecorder(t)
			}
			test(t, m)
		})
	}
}

// compile builds a program of testdata with its source lines, and returns its path.
func compile(t testing.TB, compiler, source string, flags ...string) string {
	t.Helper()
	mpitest.Need(t, compiler)
	source, err := filepath.Abs(filepath.Join("testdata", source))
	check(t, err)
	cmd := exec.Command(compiler, slices.Concat([]string{"-g", "-O1", source, "-o", "program"}, flags)...)
	cmd.Dir = t.TempDir()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return filepath.Join(cmd.Dir, "program")
}

// lineOf returns the number of the line of a program that ends in a comment.
func lineOf(t *testing.T, source, comment string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", source))
	check(t, err)
	lines := strings.Split(string(text), "\n")
	return 1 + slices.IndexFunc(lines, func(line string) bool {
		return strings.HasSuffix(line, "// "+comment) || strings.HasSuffix(line, "! "+comment)
	})
}

// plainOutput runs a command without the recorder.
func plainOutput(t testing.TB, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = t.TempDir()
	output, err := cmd.Output()
	check(t, err)
	return string(output)
}

// A result is a run that has been recorded.
type result struct {
	*engine.Snapshot
	t      testing.TB
	status int
	stdout string
	path   string
}

func newRecorder(t testing.TB, command []string, adjust ...func(*record.Settings)) (_ *record.Recorder, output string) {
	t.Helper()
	settings := record.Defaults()
	settings.Command = command
	settings.Folder = t.TempDir()
	for _, change := range adjust {
		change(&settings)
	}
	recorder, err := record.New(t.Context(), settings, func(string) {})
	check(t, err)
	if library := os.Getenv("PRVLENS_TEST_PRELOAD"); library != "" {
		t.Setenv("LD_PRELOAD", library) // Only from here on, since it would slow the compilers down.
	}
	return recorder, filepath.Join(settings.Folder, "run.prv")
}

func recorded(t testing.TB, command []string, adjust ...func(*record.Settings)) result {
	t.Helper()
	recorder, output := newRecorder(t, command, adjust...)
	var stdout, stderr bytes.Buffer
	run, err := recorder.Run(t.Context(), command, output, record.Terminal{Stdout: &stdout, Stderr: &stderr})
	check(t, err)
	// A sanitizer that the recorder was built with reports here.
	if text := stderr.String(); strings.Contains(text, "Sanitizer") || strings.Contains(text, "runtime error") {
		t.Fatal(text)
	}
	if err := run.Finish(t.Context()); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	r := opened(t, output)
	r.status = run.Status
	r.stdout = stdout.String()
	return r
}

func opened(t testing.TB, path string) result {
	t.Helper()
	handle := engine.Open(t.Context(), path, engine.Options{})
	t.Cleanup(func() { _ = handle.Close() })
	s, err := handle.Wait()
	check(t, err)
	return result{Snapshot: s, t: t, path: path}
}

// wantEnd checks that the program has ended well with some output, and that the trace lacks nothing.
func (r result) wantEnd(stdout string) {
	r.t.Helper()
	if r.status != 0 || r.stdout != stdout || len(r.Info.Warnings) > 0 {
		r.t.Fatalf("status %d, output %q and warnings %q; want 0, %q and none", r.status, r.stdout, r.Info.Warnings, stdout)
	}
}

func (r result) wantWarning(part string) {
	r.t.Helper()
	if !strings.Contains(strings.Join(r.Info.Warnings, "\n"), part) {
		r.t.Errorf("no warning has %q: %q", part, r.Info.Warnings)
	}
}

func (r result) diagnosis() *diagnosis.Report {
	r.t.Helper()
	report, err := r.Diagnose(r.t.Context(), trace.Span{To: r.Info.End})
	check(r.t, err)
	return report
}

func (r result) profile() *profile.Profile {
	r.t.Helper()
	p, err := r.Profile(r.t.Context(), trace.Span{To: r.Info.End})
	check(r.t, err)
	return p
}

// wantFinding checks that a line loses at least some seconds in some way, and returns that finding.
func (r result) wantFinding(pattern string, line int, seconds float64) diagnosis.Finding {
	r.t.Helper()
	findings := r.diagnosis().Findings
	var texts []string
	for _, f := range findings {
		if f.Pattern == pattern && f.Line == line && f.Seconds >= seconds {
			return f
		}
		texts = append(texts, f.Pattern+": "+f.Text)
	}
	r.t.Fatalf("no %s of %g s in line %d among:\n%s", pattern, seconds, line, strings.Join(texts, "\n"))
	return diagnosis.Finding{}
}

// total returns the value of a metric in a call path and below it.
func (r result) total(metric, path string) float64 {
	r.t.Helper()
	p := r.profile()
	node, err := p.Metric(metric)
	check(r.t, err)
	var paths []string
	for _, s := range p.Summarize(profile.Pane{Selected: []int{node}}) {
		paths = append(paths, p.Trees[profile.Calls].Path(s.Node))
		if paths[len(paths)-1] == path {
			return s.Inclusive
		}
	}
	r.t.Fatalf("no call path is %s among:\n%s", path, strings.Join(paths, "\n"))
	return 0
}

// hasEvents reports whether the trace has events of the type with some label.
func (r result) hasEvents(label string) bool {
	return slices.ContainsFunc(r.Facts().EventTypes, func(t engine.EventType) bool { return t.Label == label })
}
