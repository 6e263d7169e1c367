package diagnosis

import (
	"encoding/json"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/costs"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

// answers returns all that an analysis says of a span, as text.
func answers(t *testing.T, a *Analysis, s trace.Span) string {
	p := must(costs.Of(t.Context(), a.Analysis, s))
	sums := make([]float64, len(p.About))
	for _, cell := range p.Cells {
		sums[cell.At[profile.Metrics]] += cell.Value
	}
	return string(must(json.Marshal([]any{must(a.Report(t.Context(), s)), must(a.At(t.Context(), s.From)), sums})))
}

var number = regexp.MustCompile(`\d[\d.]*(e[-+]?\d+)?`)

// alike reports whether two texts differ by no more than the order of additions can make them.
func alike(a, b string) bool {
	if number.ReplaceAllString(a, "") != number.ReplaceAllString(b, "") {
		return false
	}
	others := number.FindAllString(b, -1)
	for i, digits := range number.FindAllString(a, -1) {
		x, _ := strconv.ParseFloat(digits, 64)
		y, _ := strconv.ParseFloat(others[i], 64)
		if math.Abs(x-y) > 1e-6*x {
			return false
		}
	}
	return true
}

// With tiny pages, a small trace has as many pages, slabs and sorted runs as one of 100 GB.
func TestPagingChangesNoAnswer(t *testing.T) {
	paths := must(filepath.Glob(tracetest.Path("testdata/traces/*.prv*")))
	paths = append(paths, tracetest.Path("assets/demo/stencil.prv.zst"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			a := open(t, path)
			part := trace.Span{From: a.End / 3, To: a.End / 10 * 9}
			want := answers(t, a, a.Whole()) + answers(t, a, part)

			pageSize, cacheSize, batchSize := paged.MaxPageSize, paged.CacheSize, paged.BatchSize
			defer func() { paged.MaxPageSize, paged.CacheSize, paged.BatchSize = pageSize, cacheSize, batchSize }()
			paged.MaxPageSize = 128
			paged.CacheSize = func() int { return 16 << 10 }
			paged.BatchSize = 50
			a = open(t, path)
			if got := answers(t, a, a.Whole()) + answers(t, a, part); !alike(got, want) {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}
