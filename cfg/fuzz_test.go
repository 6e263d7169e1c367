package cfg_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// A text that loads can be saved and loaded again, and its main view computed or refused.
func FuzzParse(f *testing.F) {
	f.Add(first + "window_object thread { 0, 0, 2, { 0, 1 } }\nwindow_semantic_module thread State As Is { 0, { } }\n" + histogram)
	f.Add(first + composed + "window_operation add\nwindow_identifiers 1 1\nwindow_compose_functions { 1, { {extratopcompose1, Abs} } }")
	paths, _ := filepath.Glob(tracetest.Path("testdata/conformance/functions/*.cfg"))
	for i := 0; i < len(paths); i += 8 { // Neighbours are much alike.
		text, err := os.ReadFile(paths[i])
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	tr := tracetest.Conformance(f, "tiny")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := cfg.Parse("x.cfg", strings.NewReader(text))
		if err != nil {
			return
		}
		parse(t, written(t, file))
		views, err := file.Resolve(&tr.Info)
		if err != nil {
			return
		}
		if line, table := views.Main(); table == nil {
			tracetest.Bursts(t, tracetest.Bind(t, line.Window, tr), line.Rows[0], line.Range.From, line.Range.To)
		} else if numbers, err := analyzer.Tabulate(t.Context(), tr, table.Spec); err == nil {
			numbers.Sheet(0, table.Look.Layout)
		}
	})
}
