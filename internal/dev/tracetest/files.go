package tracetest

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// root is the repository's folder. It is found at the start, as a test may change its directory.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Main runs a package's tests with a cache folder of their own, so that they
// leave no index in the user's.
func Main(m *testing.M) {
	cache, err := os.MkdirTemp("", "prvlens-test-")
	if err != nil {
		panic(err)
	}
	if err := os.Setenv("PRVLENS_CACHE", cache); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	m.Run()
}

// Path returns the path of a file that is given relative to the repository.
func Path(name string) string { return filepath.Join(root, filepath.FromSlash(name)) }

// Shared returns the path of a file in the folder ../shared, which holds other
// people's files. It skips the test where that is absent.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := Path("../shared/" + name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("../shared/%s is absent", name)
	}
	return path
}

// Conformance opens a trace of testdata/conformance/traces, such as "tiny".
func Conformance(t testing.TB, name string) *trace.Trace {
	t.Helper()
	tr, err := parser.Open(context.Background(), Path("testdata/conformance/traces/"+name+".prv"), parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tr.Close() })
	return tr
}

// A Failer is a *testing.T or a *rapid.T.
type Failer interface {
	Helper()
	Fatal(args ...any)
}

// Bind prepares a window for a trace.
func Bind(t Failer, w *semantic.Window, tr *trace.Trace) *semantic.Rows {
	t.Helper()
	rows, err := semantic.Bind(w, tr)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// Bursts returns the bursts of a row over a range, with their exported fields only.
func Bursts(t Failer, source semantic.Source, row int, from, to int64) (all []semantic.Burst) {
	t.Helper()
	for batch, err := range source.Bursts(context.Background(), row, from, to) {
		if err != nil {
			t.Fatal(err)
		}
		for _, b := range batch {
			all = append(all, semantic.Burst{Begin: b.Begin, End: b.End, Value: b.Value})
		}
	}
	return all
}

// SameBursts compares two rows, in which NaN equals NaN.
func SameBursts(a, b []semantic.Burst) bool {
	return slices.EqualFunc(a, b, func(a, b semantic.Burst) bool {
		sameValue := a.Value == b.Value || (math.IsNaN(a.Value) && math.IsNaN(b.Value))
		return a.Begin == b.Begin && a.End == b.End && sameValue
	})
}
