package parser_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// largeText is a trace large enough to get an index file.
var largeText = sync.OnceValue(func() string { return tracetest.Ring(8, 6000).String() })

// A site is a large trace on disk, with a cache and a temporary folder of its own.
type site struct {
	*testing.T
	path            string
	cache, fallback cache.Folder
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("the trace is large")
	}
}

func newSite(t *testing.T) *site {
	s := newEmptySite(t)
	s.write(largeText())
	return s
}

func newEmptySite(t *testing.T) *site {
	skipIfShort(t)
	s := &site{T: t, path: filepath.Join(t.TempDir(), "large.prv")}
	t.Setenv("PRVLENS_CACHE", filepath.Join(t.TempDir(), "cache"))
	t.Setenv("PRVLENS_CACHE_SIZE", "")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	s.cache = cache.Folders()[0]
	s.fallback = cache.Folders()[1]
	s.writeBeside("large.pcf", "")
	return s
}

func (s *site) writeBeside(name, text string) {
	check(s, os.WriteFile(filepath.Join(filepath.Dir(s.path), name), []byte(text), 0o600))
}

func (s *site) write(text string) { check(s, os.WriteFile(s.path, []byte(text), 0o600)) }

// open also reports whether it had to parse the text.
func (s *site) open() (tr *trace.Trace, parsed bool) {
	s.Helper()
	tr, err := s.openDuring(func() { parsed = true })
	check(s, err)
	return tr, parsed
}

// openDuring calls meddle once, after the first piece of text.
func (s *site) openDuring(meddle func()) (*trace.Trace, error) {
	once := sync.OnceFunc(meddle)
	tr, err := parser.Open(s.Context(), s.path, parser.Options{Progress: func(_, _ int64) { once() }})
	if err == nil {
		s.Cleanup(func() { _ = tr.Close() })
	}
	return tr, err
}

// want checks that opening the file gives the records of text.
func (s *site) want(text string, wantParsed bool) *trace.Trace {
	s.Helper()
	tr, parsed := s.open()
	if parsed != wantParsed {
		s.Errorf("parsed the text: %v, want %v", parsed, wantParsed)
	}
	wantSame(s, tr, text)
	return tr
}

func (s *site) entries(folder cache.Folder, want int) []cache.Entry {
	s.Helper()
	entries, err := folder.Entries()
	check(s, err)
	if len(entries) != want {
		s.Fatalf("%s has %v, want %d files", folder.Path, entries, want)
	}
	return entries
}

// digest adds up a trace's records, which is quicker than listing them.
func digest(ctx context.Context, tr *trace.Trace) (sum int64, err error) {
	add := func(a, b, c int64) { sum = ((sum*31+a)*31+b)*31 + c }
	all := tr.Select(func(uint32) bool { return true })
	for thread := range tr.Count(trace.Thread) {
		err = errors.Join(err,
			each(tr.States(ctx, thread, 0), func(s trace.State) { add(s.Begin, s.End, int64(s.Value)) }),
			each(tr.Events(ctx, thread, 0, all), func(e trace.Event) { add(e.Time, int64(e.Type), e.Value) }),
			each(tr.Points(ctx, thread, 0, trace.PhysicalRecv), func(p trace.Point) { add(p.Time, p.Message.LogicalSend, p.Message.Size) }))
	}
	return sum, err
}

// summaryOf returns a line that differs if a trace's records do.
func summaryOf(t testing.TB, tr *trace.Trace) string {
	t.Helper()
	sum, err := digest(t.Context(), tr)
	check(t, err)
	return fmt.Sprint(sum, tr.Counts, tr.End, tr.EventTypes)
}

// summaries has that of each text, since many tests compare with the same large one.
var summaries = map[string]string{}

func wantSame(t testing.TB, tr *trace.Trace, text string) {
	t.Helper()
	if summaries[text] == "" {
		summaries[text] = summaryOf(t, mustOpen(t, text))
	}
	if got := summaryOf(t, tr); got != summaries[text] {
		t.Fatalf("the records differ from those of the text: got %s, want %s", got, summaries[text])
	}
}

func TestSecondOpenUsesTheIndex(t *testing.T) {
	s := newSite(t)
	text := largeText() + "damaged\n"
	s.write(text)
	first := s.want(text, true)
	wantLines(t, s.want(text, false).Warnings, first.Warnings[0])
	if size := s.entries(s.cache, 1)[0].Size; size > int64(len(text)/4) {
		t.Errorf("the index takes %d bytes for %d of text", size, len(text))
	}

	// Labels are no part of the index, and warnings use the name given.
	t.Chdir(filepath.Dir(s.path))
	s.path = "large.prv"
	check(t, os.WriteFile("large.pcf", []byte("STATES\n1 New\n"), 0o600))
	tr := s.want(text, false)
	wantLines(t, append(tr.Warnings, tr.Labels.States[1]), "large.prv:240002: not a state, event or message record; line skipped", "New")
}

func TestSmallTraceLeavesNoIndex(t *testing.T) {
	s := newSite(t)
	s.write(header + aState)
	s.want(header+aState, true)
	s.entries(s.cache, 0)
}

func TestChangedTraceIsParsedAgain(t *testing.T) {
	s := newSite(t)
	old := s.want(largeText(), true)
	before, err := os.Stat(s.path)
	check(t, err)

	// With the same size and time, first in place and then by a new file.
	edited := strings.Replace(largeText(), ":1024:", ":2048:", 1)
	s.write(edited)
	check(t, os.Chtimes(s.path, before.ModTime(), before.ModTime()))
	s.want(edited, true)

	check(t, os.WriteFile(s.path+".new", []byte(largeText()), 0o600))
	check(t, os.Chtimes(s.path+".new", before.ModTime(), before.ModTime()))
	check(t, os.Rename(s.path+".new", s.path))
	s.want(largeText(), true)

	wantSame(t, old, largeText())
}

func TestGrowingTrace(t *testing.T) {
	s := newSite(t)
	tr, err := s.openDuring(func() {
		if file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			writeAll(t, file, aState)
		}
	})
	check(t, err)
	wantLines(t, tr.Warnings, s.path+": the file changed while it was being read; open it again when it is complete")
	wantSame(t, tr, largeText())
	s.entries(s.cache, 0)
	s.want(largeText()+aState, true)
}

func TestTraceOverwrittenWhileLoading(t *testing.T) {
	for _, text := range []string{"", strings.ReplaceAll(largeText(), ":1024:", ":2048:")} {
		s := newSite(t)
		_, err := s.openDuring(func() { s.write(text) })
		wantError(t, err, "the file was overwritten while it was being read")
		s.entries(s.cache, 0)
	}
}

func TestIndexWithABadDirectoryIsRebuilt(t *testing.T) {
	s := newSite(t)
	check(t, s.want(largeText(), true).Close())
	for _, damage := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(b []byte) []byte { return b[:len(b)/2] },
		func(b []byte) []byte { b[len(b)-100]++; return b },
		func(b []byte) []byte { b[len(b)-1]++; return b }, // the version
	} {
		s.damageIndex(damage)
		check(t, s.want(largeText(), true).Close())
	}
}

func (s *site) damageIndex(damage func([]byte) []byte) {
	path := s.entries(s.cache, 1)[0].Path
	data, err := os.ReadFile(path)
	check(s, err)
	check(s, os.WriteFile(path, damage(data), 0o600))
}

func TestBadBlockIsAnErrorOnce(t *testing.T) {
	s := newSite(t)
	check(t, s.want(largeText(), true).Close())
	s.damageIndex(func(b []byte) []byte { b[len(b)/2]++; return b })
	tr, _ := s.open()
	if _, err := digest(t.Context(), tr); !errors.Is(err, store.ErrDamaged) {
		t.Fatalf("got the error %v", err)
	}
	s.want(largeText(), true)
}

func TestTwoLoadsAtOnce(t *testing.T) {
	s := newSite(t)
	var inner *trace.Trace
	outer, err := s.openDuring(func() { inner, _ = s.openDuring(func() {}) })
	check(t, err)
	wantSame(t, outer, largeText())
	wantSame(t, inner, largeText())
	s.entries(s.cache, 1)
	s.want(largeText(), false)
}

func TestCacheClearedWhileLoading(t *testing.T) {
	s := newSite(t)
	tr, err := s.openDuring(func() { _ = s.cache.Clear() })
	check(t, err)
	wantSame(t, tr, largeText())
}

func TestUnusableCacheFallsBack(t *testing.T) {
	s := newSite(t)
	check(t, os.WriteFile(s.cache.Path, nil, 0o600)) // permissions would not stop root
	s.want(largeText(), true)
	s.entries(s.fallback, 1)
	s.want(largeText(), false)
}

func TestCacheSizeIsCapped(t *testing.T) {
	s := newSite(t)
	t.Setenv("PRVLENS_CACHE_SIZE", "2MB")
	check(t, s.want(largeText(), true).Close())
	first := s.entries(s.cache, 1)[0]
	check(t, os.Truncate(first.Path, 1_900_000))
	check(t, os.Chtimes(first.Path, time.Time{}, time.Now().Add(-time.Hour)))

	s.path += ".other"
	s.write(largeText())
	s.want(largeText(), true)
	if s.entries(s.cache, 1)[0].Path == first.Path {
		t.Error("the older index stayed")
	}

	t.Setenv("PRVLENS_CACHE_SIZE", "0")
	s.path += ".third"
	s.write(largeText())
	s.want(largeText(), true)
	s.entries(s.cache, 0)

	t.Setenv("PRVLENS_CACHE_SIZE", "plenty")
	_, err := s.openDuring(func() {})
	wantError(t, err, `PRVLENS_CACHE_SIZE is "plenty"`)
}

func TestCancellationStopsTheLoad(t *testing.T) {
	s := newSite(t)
	for _, atEnd := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		late := 0
		_, err := parser.Open(ctx, s.path, parser.Options{Progress: func(done, total int64) {
			if ctx.Err() != nil {
				late++
			} else if !atEnd || done == total {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) || late > 0 {
			t.Errorf("got the error %v, after %d more pieces", err, late)
		}
		s.entries(s.cache, 0)
	}
}

func TestPanicInAWorkerIsAnError(t *testing.T) {
	s := newSite(t)
	_, err := s.openDuring(func() { panic("out of order") })
	wantError(t, err, "out of order")
	s.entries(s.cache, 0)
}

func TestProgressAndPartialTraces(t *testing.T) {
	s := newSite(t)
	var progress []int64
	var partials []*trace.Trace
	tr, err := parser.Open(t.Context(), s.path, parser.Options{
		Progress: func(done, total int64) { progress = append(progress, total-done) },
		Partial:  func(p *trace.Trace) { partials = append(partials, p) },
	})
	check(t, err)
	defer func() { check(t, tr.Close()) }()
	slices.Reverse(progress)
	if !slices.IsSorted(progress) || progress[0] != 0 || len(partials) < 2 {
		t.Fatalf("got %d partial traces, and the bytes left were %v", len(partials), progress)
	}
	// Each is the trace of some first lines, even after the load has gone on.
	lines := slices.Collect(strings.Lines(largeText()))
	for _, p := range append(partials, tr) {
		const pairsPerLine = 2
		wantSame(t, p, strings.Join(lines[:1+p.Counts.States+p.Counts.Events/pairsPerLine+p.Counts.Messages], ""))
	}
}

func TestIndexThatIsNotKeptSaysSo(t *testing.T) {
	for size, want := range map[string]string{"1KB": "exceeds PRVLENS_CACHE_SIZE (1.0 kB)", "0": "", "": ""} {
		s := newSite(t)
		t.Setenv("PRVLENS_CACHE_SIZE", size)
		var notice string
		tr, err := parser.Open(t.Context(), s.path, parser.Options{Notice: func(text string) { notice += text }})
		check(t, err)
		check(t, tr.Close())
		if !strings.Contains(notice, want) || want == "" && notice != "" {
			t.Errorf("with a limit of %q, the notice is %q", size, notice)
		}
	}
}
