package diagnosis

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

// A script writes a trace as Extrae would, with times in microseconds. Threads
// compute whenever they are in no call.
type script struct {
	ranks, threads int
	end            int64
	lines          []string
	busy           map[int][]trace.Span // by thread
	communicators  []string
	noLabels       bool
}

func newScript(ranks int, end int64) *script {
	return &script{ranks: ranks, threads: 1, end: end, busy: map[int][]trace.Span{}}
}

var numbers = map[string]int{
	"Send": 1, "Recv": 2, "Isend": 3, "Irecv": 4, "Waitall": 6, "Ssend": 34, "Test": 58, "Probe": 61,
	"Bcast": 7, "Barrier": 8, "Reduce": 9, "Allreduce": 10, "Scan": 30, "Init": 31, "Finalize": 32, "Iallreduce": 155, "Comm_split": 23,
	"Allgatherv": 18, "Sendrecv": 41, "Comm_create_from_group": 300,
}

var functions = []string{1: "main", 2: "solve", 3: "halo", 4: "kernel"}

func (s *script) object(thread int) string {
	return fmt.Sprintf("0:1:%d:%d", thread/s.threads+1, thread%s.threads+1)
}

func (s *script) event(thread int, time int64, pairs string) {
	s.lines = append(s.lines, fmt.Sprintf("2:%s:%d:%s", s.object(thread), time, pairs))
}

func (s *script) state(thread int, from, to int64, state int) {
	s.lines = append(s.lines, fmt.Sprintf("1:%s:%d:%d:%d", s.object(thread), from, to, state))
	s.busy[thread] = append(s.busy[thread], trace.Span{From: from, To: to})
}

// call adds one with further pairs on its entry. One that reaches the end is never left.
func (s *script) call(thread int, name string, enter, exit int64, pairs ...string) {
	s.event(thread, enter, strings.Join(append([]string{fmt.Sprint("50000001:", numbers[name])}, pairs...), ":"))
	s.state(thread, enter, exit, 3)
	if exit < s.end {
		s.event(thread, exit, "50000001:0")
	}
}

// everyone adds a collective on the world that the ranks enter at some times, and all leave at once.
func (s *script) everyone(name string, exit int64, enters ...int64) {
	for rank, enter := range enters {
		s.call(rank, name, enter, exit, "50100004:1")
	}
}

func (s *script) message(from, to int, sent, posted, received, size int64) {
	s.lines = append(s.lines, fmt.Sprintf("3:%s:%d:%d:%s:%d:%d:%d:0", s.object(from), sent, sent, s.object(to), posted, received, size))
}

func (s *script) function(thread int, name string, enter, exit int64) {
	s.event(thread, enter, fmt.Sprint("60000019:", slices.Index(functions, name)))
	s.event(thread, exit, "60000019:0")
}

func (s *script) labels() string {
	text := "EVENT_TYPE\n9 50000001 MPI\nVALUES\n"
	for name, n := range numbers {
		text += fmt.Sprintf("%d MPI_%s\n", n, name)
	}
	text += "\nEVENT_TYPE\n0 50100101 Age of a request\n0 50100102 Partners\n"
	text += "\nEVENT_TYPE\n0 60000019 f\n0 70000001 c\n0 70000002 c\n0 70000003 c\n0 30000000 s\n0 30000001 s\nVALUES\n"
	for n, name := range functions[1:] {
		text += fmt.Sprintln(n+1, name)
	}
	return text + "\nEVENT_TYPE\n0 80000001 l\n0 80000002 l\n0 30000100 l\nVALUES\n1 24 (solve.c, app)\n2 7 (a_v..e.c, app) [7 (a_very_long_name.c, app)]\n"
}

func (s *script) analyze(t *testing.T) *Analysis {
	t.Helper()
	lines := slices.Clone(s.lines)
	for thread := range s.ranks * s.threads {
		busy := slices.SortedFunc(slices.Values(s.busy[thread]), func(a, b trace.Span) int { return int(a.From - b.From) })
		var free int64
		for _, b := range append(busy, trace.Span{From: s.end, To: s.end}) {
			if free < b.From {
				lines = append(lines, fmt.Sprintf("1:%s:%d:%d:1", s.object(thread), free, b.From))
			}
			free = b.To
		}
	}
	tasks := strings.TrimSuffix(strings.Repeat(fmt.Sprint(s.threads, ":1,"), s.ranks), ",")
	header := fmt.Sprintf("#Paraver (01/01/2026 at 00:00):%d:1(1):1:%d(%s),%d", s.end, s.ranks, tasks, len(s.communicators))
	files := fstest.MapFS{"t.prv": {Data: []byte(strings.Join(slices.Concat([]string{header}, s.communicators, lines), "\n") + "\n")}}
	if !s.noLabels {
		files["t.pcf"] = &fstest.MapFile{Data: []byte(s.labels())}
	}
	tr, err := parser.OpenFS(t.Context(), files, "t.prv", parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return must(Analyze(t.Context(), tr))
}

func open(t testing.TB, path string) *Analysis {
	t.Helper()
	tr, err := parser.Open(t.Context(), path, parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tr.Close() })
	return must(Analyze(t.Context(), tr))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func whole(t testing.TB, a *Analysis) *Report { return must(a.Report(t.Context(), a.Whole())) }

// waited returns the microseconds of each rank, for the patterns that have any.
func waited(r *Report) map[string][]int {
	all := map[string][]int{}
	for _, w := range r.Waits {
		for _, seconds := range w.ByRank {
			if w.Seconds > 0 {
				all[w.Pattern] = append(all[w.Pattern], int(math.Round(seconds*1e6)))
			}
		}
	}
	return all
}

func totalOf(r *Report, pattern string) WaitTotal {
	return r.Waits[slices.IndexFunc(r.Waits, func(w WaitTotal) bool { return w.Pattern == pattern })]
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func criticalPath(a *Analysis) (legs []waits.Leg) {
	for _, leg := range a.Critical.All() {
		legs = append(legs, *leg)
	}
	return legs
}
