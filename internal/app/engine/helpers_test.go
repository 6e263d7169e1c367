package engine

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// shelvesAll names the variable that tells a worker what keepEverything has done.
const shelvesAll = "PRVLENS_TEST_SHELVES_ALL"

func TestMain(m *testing.M) {
	if os.Getenv(shelvesAll) != "" {
		pile.ShelfAbove = 0
	}
	remotetest.ActAsEngine(func(ctx context.Context, in io.Reader, out io.Writer) error { return Serve(ctx, in, out, nil) })
	tracetest.Main(m)
}

// where precedes the paths of a test, and may name a host.
var where string

var tiny = tracetest.Path("testdata/conformance/traces/tiny.prv")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, path string, opts Options) *Handle {
	h := Open(t.Context(), where+path, opts)
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func loaded(t *testing.T, path string) *Snapshot { return must(open(t, path, Options{}).Wait()) }

// local returns the backend of a snapshot that is in this process.
func local(s *Snapshot) *localTrace { return s.backend.(*localTrace) }

func named(t testing.TB, s *Snapshot, name string) *view.View {
	t.Helper()
	v, _, err := must(view.Named(name))(s.Info)
	if err != nil {
		t.Fatal(err)
	}
	return &v
}

func writeTrace(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "run.prv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
