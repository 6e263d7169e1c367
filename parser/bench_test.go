package parser_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
)

// eachTrace runs a benchmark on the file that $PRVLENS_BENCH_TRACE names, or
// else on made-up traces of about 30 MB.
func eachTrace(b *testing.B, run func(b *testing.B, path string)) {
	b.Setenv("PRVLENS_CACHE", b.TempDir())
	if path := os.Getenv("PRVLENS_BENCH_TRACE"); path != "" {
		run(b, path)
		return
	}
	long := func() string { return tracetest.Ring(16, 10_000).String() }
	for _, made := range []struct {
		name string
		text func() string
	}{
		{"long", long},
		{"wide", func() string { return tracetest.Ring(4000, 40).String() }},
		{"crlf", func() string { return strings.ReplaceAll(long(), "\n", "\r\n") }},
		{"gzip", func() string { return gzipped(b, long()) }},
		{"zstd", func() string { return zstded(b, long()) }},
	} {
		b.Run(made.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "t.prv")
			check(b, os.WriteFile(path, []byte(made.text()), 0o600))
			run(b, path)
		})
	}
}

func openAndClose(b *testing.B, path string) {
	tr, err := parser.Open(b.Context(), path, parser.Options{})
	check(b, err)
	check(b, tr.Close())
}

// BenchmarkFirstOpen gives its rate in bytes of the file.
func BenchmarkFirstOpen(b *testing.B) {
	eachTrace(b, func(b *testing.B, path string) {
		info, err := os.Stat(path)
		check(b, err)
		b.SetBytes(info.Size())
		b.ReportAllocs()
		for b.Loop() {
			b.StopTimer()
			check(b, cache.Folders()[0].Clear())
			b.StartTimer()
			openAndClose(b, path)
		}
		entries, _ := cache.Folders()[0].Entries()
		var size int64
		for _, e := range entries {
			size += e.Size
		}
		b.ReportMetric(float64(size)/1e6, "index-MB")
	})
}

func BenchmarkSecondOpen(b *testing.B) {
	eachTrace(b, func(b *testing.B, path string) {
		openAndClose(b, path)
		for b.Loop() {
			openAndClose(b, path)
		}
	})
}

func BenchmarkReadAllRecords(b *testing.B) {
	eachTrace(b, func(b *testing.B, path string) {
		tr, err := parser.Open(b.Context(), path, parser.Options{})
		check(b, err)
		for b.Loop() {
			_, err := digest(b.Context(), tr)
			check(b, err)
		}
		check(b, tr.Close())
	})
}
