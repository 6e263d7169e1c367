package cli

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestMain(m *testing.M) {
	// A test that needs a process of its own starts this binary with a command.
	if len(os.Args) > 1 && (!strings.HasPrefix(os.Args[1], "-") || os.Args[1] == "--version") {
		os.Exit(Main(os.Args, os.Stdout, os.Stderr))
	}
	tracetest.Main(m)
}

// tiny has these records, in nanoseconds:
//
//	T1.1.1  running 0-30 and 30-50, sending 70-90; sends 64 bytes at 25
//	        Function 2 at 20, 3 at 40, 0 at 70 and 80; Instructions 500 at 20, 900 at 80
//	T1.1.2  running 10-60, waiting 60-100; has the message at 45
var tiny = tracetest.Path("testdata/conformance/traces/tiny.prv")

var demo = tracetest.Path("assets/demo/stencil.prv.zst")

const someLabels = "STATES\n1 Running\n"

type result struct {
	status         int
	stdout, stderr string
}

func call(args ...string) result {
	var stdout, stderr strings.Builder
	status := Main(append([]string{"prvlens"}, args...), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// output returns what a call prints, which must succeed without a warning.
func output(t *testing.T, args ...string) string {
	t.Helper()
	r := call(args...)
	if r.status != success || r.stderr != "" {
		t.Fatalf("%q: status %d\n%s", args, r.status, r.stderr)
	}
	return r.stdout
}

func csvOutput(t *testing.T, args ...string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(output(t, append(args, "--format", "csv")...))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func jsonOutput[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(output(t, append(args, "--json")...)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// inFolder moves the test to a new folder with some files, given as name and text.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for ; len(files) > 0; files = files[2:] {
		if err := os.WriteFile(files[0], []byte(files[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func builtinCfg(name string) string {
	return tracetest.Path(filepath.Join("assets/views", name+".cfg"))
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
