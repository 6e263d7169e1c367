package view_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

var (
	tiny  = tracetest.Path("testdata/conformance/traces/tiny.prv")
	mixed = tracetest.Path("testdata/conformance/traces/mixed.prv")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t *testing.T, path string) *engine.Snapshot {
	h := engine.Open(t.Context(), path, engine.Options{})
	t.Cleanup(func() { _ = h.Close() })
	return must(h.Wait())
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// writeBeside writes the .pcf or .row of a trace.
func writeBeside(t *testing.T, tracePath, suffix, text string) {
	if err := os.WriteFile(strings.TrimSuffix(tracePath, ".prv")+suffix, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func named(t *testing.T, name string, info *trace.Info) view.View {
	t.Helper()
	v, _, err := must(view.Named(name))(info)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func numbers(t *testing.T, s *engine.Snapshot, v view.View) string {
	t.Helper()
	var out strings.Builder
	if err := s.WriteNumbers(t.Context(), &out, &v, export.CSV); err != nil {
		t.Fatalf("%s: %v", v.Name, err)
	}
	return out.String()
}

func save(t *testing.T, info *trace.Info, views ...view.View) string {
	t.Helper()
	var text strings.Builder
	if err := view.ToCfg(views, info).Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func saveAndLoad(t *testing.T, info *trace.Info, views ...view.View) []view.View {
	t.Helper()
	loaded, _, err := view.FromCfg(must(cfg.Parse("saved.cfg", strings.NewReader(save(t, info, views...)))), info)
	if err != nil || len(loaded) != len(views) {
		t.Fatalf("%d views come back as %d: %v", len(views), len(loaded), err)
	}
	return loaded
}
