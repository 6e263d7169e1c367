package parser_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// ringText is a trace of a dozen pieces.
var ringText = sync.OnceValue(func() string { return tracetest.Ring(8, 1600).String() })

func newPartsSite(t *testing.T) *site {
	parser.IndexSmallTraces(t)
	setCores(t, 2)
	s := newEmptySite(t)
	s.write(ringText())
	return s
}

// answers returns all that can be asked of a trace, with a checksum for each thread's records.
func answers(t testing.TB, tr *trace.Trace) []string {
	t.Helper()
	lines := append([]string{fmt.Sprint(tr.Counts, tr.End, tr.EventTypes, tr.ThreadsOn(1))}, tr.Warnings...)
	lines = append(lines, fmt.Sprint(tr.Names, tr.Labels.Types, tr.Communicators))
	all := tr.Select(func(uint32) bool { return true })
	for thread := range tr.Count(trace.Thread) {
		var data []byte
		var orders []uint32
		add := func(order uint32, fields ...int64) {
			orders = append(orders, order)
			for _, field := range fields {
				data = binary.AppendVarint(data, field)
			}
		}
		check(t, each(tr.States(t.Context(), thread, 0), func(s trace.State) {
			add(s.Order, s.Begin, s.End, int64(s.Value), int64(s.CPU))
		}))
		check(t, each(tr.Events(t.Context(), thread, 0, all), func(e trace.Event) {
			add(e.Order, e.Time, int64(e.Type), e.Value, int64(e.CPU), int64(e.Pair))
			if e.Type == extrae.Arguments && e.Order%50 == 0 {
				text, err := tr.Text(e.Value)
				check(t, err)
				data = append(data, text...)
			}
		}))
		check(t, each(tr.Points(t.Context(), thread, 0, ^trace.PointKind(0)), func(p trace.Point) {
			m := p.Message
			add(m.Order, p.Time, int64(p.Kind), m.Size, m.Tag, int64(m.From), int64(m.To), int64(m.FromCPU), int64(m.ToCPU), int64(m.Order))
		}))
		// Of the orders of states and events, only how they compare can show.
		sorted := slices.Sorted(slices.Values(orders))
		for _, order := range orders {
			rank, _ := slices.BinarySearch(sorted, order)
			data = binary.AppendVarint(data, int64(rank))
		}
		sum := fnv.New64()
		_, _ = sum.Write(data)
		lines = append(lines, fmt.Sprint("thread ", thread, ": ", sum.Sum64()))
	}
	return lines
}

func setCores(t testing.TB, cores int) {
	before := runtime.GOMAXPROCS(cores)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// alone returns the answers of a whole index, or its error, and leaves the cache empty.
func (s *site) alone() []string {
	s.Helper()
	lines, _ := s.answers()
	check(s, s.cache.Clear())
	return lines
}

// answers opens the trace. It also reports whether that had to read records.
func (s *site) answers() (lines []string, parsed bool) {
	s.Helper()
	tr, err := s.openDuring(func() { parsed = true })
	if err != nil {
		return []string{err.Error()}, parsed
	}
	return answers(s, tr), parsed
}

func (s *site) wantAnswers(want []string, wantParsed bool) {
	s.Helper()
	got, parsed := s.answers()
	wantLines(s, got, want...)
	if parsed != wantParsed {
		s.Errorf("read records: %v, want %v", parsed, wantParsed)
	}
}

// runTasks runs all tasks of a job but the absent ones, and returns their notices.
func (s *site) runTasks(tasks int, absent ...int) (notices []string) {
	s.Helper()
	var job errgroup.Group
	tell := func(notice string) { notices = append(notices, notice) }
	for number := range tasks {
		if !slices.Contains(absent, number) {
			task := parserhook.Task{Number: number, Count: tasks, Notice: tell}
			job.Go(func() error { return parserhook.IndexShare(s.Context(), s.path, task) })
		}
	}
	check(s, job.Wait())
	return notices
}

// parts returns the files of an index in parts.
func (s *site) parts(want int) []string {
	s.Helper()
	paths, _ := filepath.Glob(filepath.Join(s.cache.Path, "*.part"))
	if len(paths) != want {
		s.Fatalf("the index has %d parts, want %d", len(paths), want)
	}
	return paths
}

// spoiled returns the ring with odd and faulty lines in random places.
func spoiled(seed uint64) string {
	odd := []string{
		"damaged\n", "\n", "# a comment\n", "1:1:1:1:1:9:5:1\n", "2:1:1:99:1:5:9:1\n", "2:1:1:1:1:5:77:1:78\n", "1:1:1:1:1:x:5:1\n",
	}
	r := rand.New(rand.NewPCG(seed, 1))
	lines := strings.SplitAfter(ringText(), "\n")
	for i := range 4 * len(odd) {
		at := 10 + r.IntN(len(lines)-10)
		lines[at] = odd[i%len(odd)] + lines[at]
	}
	lines[10+r.IntN(len(lines)-10)] += "#" + strings.Repeat("longer than two pieces ", 30_000) + "\n"
	return strings.Join(lines, "")
}

// inFrames returns a text in zstd's seekable format. The edit may spoil its table.
func inFrames(t testing.TB, text string, frameSize int, edit func(prvtext.SeekTable)) string {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	check(t, err)
	var file bytes.Buffer
	var table prvtext.SeekTable
	for piece := range slices.Chunk([]byte(text), frameSize) {
		size, _ := file.Write(encoder.EncodeAll(piece, nil))
		table = append(table, prvtext.Frame{Size: uint32(size), TextSize: uint32(len(piece))})
	}
	if edit != nil {
		edit(table)
	}
	check(t, table.Write(&file))
	return file.String()
}

func TestPartsGiveTheAnswersOfOneProcess(t *testing.T) {
	header, body, _ := strings.Cut(ringText(), "\n")
	half := strings.Index(body[len(body)/2:], "\n") + len(body)/2 + 1
	frames := inFrames(t, spoiled(4), 300_000, nil)
	const cell = 256 << 10
	endsOnCell := ringText() + "#" + strings.Repeat(" ", 2*cell-2-len(ringText())%cell) + "\n"
	for _, c := range []struct {
		name, text, finding string
		tasks               int
	}{
		{"faults", spoiled(1), "line skipped", 7},
		{"lines longer than a share", spoiled(2), "line skipped", 14},
		{"BOM and CRLF", "\ufeff" + strings.ReplaceAll(spoiled(3), "\n", "\r\n"), "line skipped", 3},
		{"no last line end", strings.TrimSpace(ringText()), "no line end", 2},
		{"lines end with cells", endsOnCell + "damaged\n", "line skipped", len(endsOnCell)/cell + 1},
		{"halves swapped", header + "\n" + body[half:] + body[:half], "not sorted", 5},
		{"only faults", header + "\n" + strings.Repeat("damaged\n", 1<<20), "no usable record", 4},
		{"frames", frames, "line skipped", 5},
		{"a damaged frame", frames[:len(frames)/2] + "????" + frames[len(frames)/2+4:], "is damaged", 5},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newPartsSite(t)
			s.write(c.text)
			want := s.alone()
			if !strings.Contains(strings.Join(want, "\n"), c.finding) {
				t.Fatalf("one process finds only %q", want)
			}
			wantLines(t, s.runTasks(c.tasks))
			s.parts(c.tasks)
			s.wantAnswers(want, false)
		})
	}
}

func TestAWrongSeekTableIsAnError(t *testing.T) {
	s := newPartsSite(t)
	s.write(inFrames(t, ringText(), 300_000, func(table prvtext.SeekTable) { table[2].TextSize -= 40 }))
	s.runTasks(4)
	_, err := s.openDuring(func() {})
	wantError(t, err, "is damaged")
}

func TestManyCoresMakeParts(t *testing.T) {
	s := newPartsSite(t)
	s.write(spoiled(5) + strings.Repeat("#"+strings.Repeat(" ", 1000)+"\n", 12_000)) // The first part is worth a partial trace.
	want := s.alone()
	setCores(t, 12)
	var partials, done int64
	tr, err := parser.Open(t.Context(), s.path, parser.Options{
		Partial: func(*trace.Trace) { partials++ },
		Progress: func(now, total int64) {
			if now < done || now > total {
				t.Errorf("progress goes from %d to %d of %d", done, now, total)
			}
			done = now
		},
	})
	check(t, err)
	defer tr.Close()
	s.parts(3)
	wantLines(t, answers(t, tr), want...)
	if partials == 0 {
		t.Error("no partial trace was shown")
	}
}

func TestMissingAndDamagedPartsAreRebuilt(t *testing.T) {
	s := newPartsSite(t)
	s.write(spoiled(6))
	want := s.alone()
	s.runTasks(4)
	parts := s.parts(4)
	spared, err := os.Stat(parts[3])
	check(t, err)

	check(t, os.Remove(parts[0]))
	check(t, os.Truncate(parts[1], 1000))
	s.wantAnswers(want, true)
	s.wantAnswers(want, false)

	// A damaged block shows only when it is read.
	data, err := os.ReadFile(parts[2])
	check(t, err)
	data[100] ^= 1
	check(t, os.WriteFile(parts[2], data, 0o600))
	tr, _ := s.open()
	if _, err := readRecords(t, tr); !errors.Is(err, store.ErrDamaged) {
		t.Fatalf("reading a damaged block gives the error %v", err)
	}
	s.parts(3)
	s.runTasks(3) // Another job follows the first one's plan.
	s.parts(4)
	s.wantAnswers(want, false)
	if now, err := os.Stat(parts[3]); err != nil || !os.SameFile(now, spared) {
		t.Errorf("a sound part was made again: %v", err)
	}
}

func TestAChangedTraceGetsNewParts(t *testing.T) {
	s := newPartsSite(t)
	s.runTasks(4)
	s.write(spoiled(7))
	s.runTasks(3)
	s.parts(3)
	s.want(spoiled(7), false)
}

func TestTheShareOfAnAbsentTaskIsMadeOnce(t *testing.T) {
	s := newPartsSite(t)
	want := s.alone()
	lapse := cache.ClaimLapse
	cache.ClaimLapse = 100 * time.Millisecond
	s.runTasks(4, 0, 2)
	cache.ClaimLapse = lapse
	s.parts(2)

	var openers sync.WaitGroup
	for range 4 {
		openers.Go(func() {
			got, _ := s.answers()
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
	openers.Wait()
	s.entries(s.cache, 1+4)
}

func TestOneTaskReadsAStreamAndSaysWhy(t *testing.T) {
	s := newPartsSite(t)
	s.write(gzipped(t, ringText()))
	notices := s.runTasks(3)
	if len(notices) != 1 || !strings.Contains(notices[0], "cannot be split") || !strings.Contains(notices[0], "prvlens convert") {
		t.Errorf("the notices are %q", notices)
	}
	s.entries(s.cache, 1)
	s.want(ringText(), false)
}

func TestTasksRefuseAnIndexThatWouldNotStay(t *testing.T) {
	s := newPartsSite(t)
	t.Setenv("PRVLENS_CACHE_SIZE", "100KB")
	wantError(t, parserhook.IndexShare(t.Context(), s.path, parserhook.Task{Number: 1, Count: 2}), "PRVLENS_CACHE_SIZE")
}

// wantSameInParts checks that tasks, and many cores, give a trace the answers of one reader.
func wantSameInParts(t *testing.T, path string) {
	s := newPartsSite(t)
	s.path = path
	want := s.alone()
	s.runTasks(3)
	s.wantAnswers(want, false)
	check(t, s.cache.Clear())
	setCores(t, 10)
	s.wantAnswers(want, true)
}

func TestArchiveInParts(t *testing.T) {
	const ranks = 5
	r := rand.New(rand.NewPCG(1, 2))
	a := newArchive(false, slices.Repeat([]int{1}, ranks)...)
	for rank := range ranks {
		for step := range 3000 {
			time := 1000 - rank + 20*step
			peer, tag := r.IntN(ranks), r.IntN(2)
			if r.IntN(2) == 0 {
				a.call(rank, time, "MPI_Send", evSend, peer, 0, tag, step)
			} else {
				a.call(rank, time, "MPI_Recv", evRecv, peer, 0, tag, step)
			}
		}
	}
	folder := t.TempDir()
	check(t, os.CopyFS(folder, a.fileSystem()))
	s := newPartsSite(t)
	s.path = filepath.Join(folder, "t.otf2")
	want := s.alone()
	if !strings.Contains(want[1], "no receive is recorded") {
		t.Fatalf("one process finds only %q", want)
	}
	s.runTasks(4)
	s.wantAnswers(want, false)
	for _, part := range s.parts(3 * 4)[:7] {
		check(t, os.Remove(part))
	}
	got, _ := s.answers()
	wantLines(t, got, want...)
}

func TestFolderOfRanksInParts(t *testing.T) {
	s := newPartsSite(t)
	s.path = tracetest.Path("testdata/captures/gloo-4")
	want := s.alone()
	s.runTasks(3)
	s.wantAnswers(want, false)
	for _, part := range s.parts(2 * 3)[:4] {
		check(t, os.Remove(part))
	}
	got, _ := s.answers()
	wantLines(t, got, want...)
}

func TestRealTracesInParts(t *testing.T) {
	for _, name := range []string{
		"recorded/otf2/stencil", "public/otf2/mpi-128", "public/otf2/gpu-mi300", "public/gpu/otf2-openacc-cloverleaf", "recorded/stencil",
		"public/gpu/kineto-dlrm-8", "public/gpu/json-dftracer-8", "public/gpu/nsys-nccl-2-nodes", "recorded/nsys-mpi-4",
	} {
		t.Run(name, func(t *testing.T) { wantSameInParts(t, tracetest.Shared(t, name)) })
	}
}
