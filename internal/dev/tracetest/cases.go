package tracetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A Case is a call of paramedir, with the file in which its answer is recorded.
type Case struct {
	Name                 string
	Trace, Cfg, Expected string // paths
	Flags                []string
}

// SyntheticCases returns the cases of testdata/conformance.
func SyntheticCases(t testing.TB) []Case {
	return readCases(t, Path("testdata/conformance/functions.tsv"))
}

// PublicCases returns the cases of other people's cfgs and traces. It skips the
// test where they are absent.
func PublicCases(t testing.TB) []Case { return readCases(t, Shared(t, "conformance/public.tsv")) }

func readCases(t testing.TB, table string) (cases []Case) {
	t.Helper()
	text, err := os.ReadFile(table)
	if err != nil {
		t.Fatal(err)
	}
	beside := func(name string) string { return filepath.Join(filepath.Dir(table), filepath.FromSlash(name)) }
	lines := strings.Split(strings.TrimRight(string(text), "\r\n"), "\n")
	for _, line := range lines[1:] { // The first line is the header.
		f := strings.Split(line, "\t")
		if len(f) != 5 {
			t.Fatalf("%s: %q does not have five fields", table, line)
		}
		cases = append(cases, Case{Name: f[0], Trace: beside(f[1]), Cfg: beside(f[2]), Expected: beside(f[3]), Flags: strings.Fields(f[4])})
	}
	return cases
}
