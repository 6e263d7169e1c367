package diagnosis

import (
	"encoding/csv"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/costs"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

func readTable(t *testing.T, name string, separator rune) [][]string {
	reader := csv.NewReader(strings.NewReader(string(must(os.ReadFile(tracetest.Shared(t, name))))))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	return must(reader.ReadAll())
}

func recorded(t *testing.T, name string) *Analysis {
	return open(t, tracetest.Shared(t, "recorded/"+name+"/"+name+".prv"))
}

func TestRecordedWaitsAndFunctions(t *testing.T) {
	var last string
	var report *Report
	var p *profile.Profile
	checked := 0
	for _, line := range readTable(t, "recorded/expected.tsv", '\t') {
		path := line[0]
		pattern := line[1]
		if filepath.Ext(path) != ".prv" || pattern == "loop-time" {
			continue
		}
		if path != last {
			a := open(t, tracetest.Shared(t, "recorded/"+path))
			last = path
			report = whole(t, a)
			p = profileOf(t, a)
		}
		rank := must(strconv.Atoi(line[2]))
		want := must(strconv.ParseFloat(line[4], 64))
		var got float64
		if function, isTime := strings.CutPrefix(pattern, "time-in:"); isTime {
			node := slices.IndexFunc(p.Trees[profile.Calls], func(n profile.Node) bool { return n.Name == function })
			got = p.Browse(profile.Browser{Panes: [3]profile.Pane{{}, {Selected: []int{node}}, {Expanded: []int{0}}}})[profile.System][1+rank].Value
		} else {
			got = totalOf(report, pattern).ByRank[rank]
		}
		near(t, strings.Join(line[:3], " "), got, want, 0.002+0.02*want)
		checked++
	}
	if checked < 500 {
		t.Errorf("the table has only %d lines to check", checked)
	}
}

func TestPlantedCauses(t *testing.T) {
	for name, rank := range map[string]int{
		"late-sender": 2, "late-sender-irecv": 0, "late-receiver": 1, "wrong-order": 0, "wait-at-barrier": 5, "wait-at-allreduce": 3, "late-broadcast": 2,
	} {
		if r := whole(t, recorded(t, name)); *r.Findings[0].CauseRank != rank || r.Causes[0].Rank != rank {
			t.Errorf("%s: got %q and %+v, want rank %d", name, r.Findings[0].Text, r.Causes[0], rank)
		}
	}
	if r := whole(t, recorded(t, "balanced")); !r.Healthy || len(r.Findings)+len(r.Causes) > 0 {
		t.Errorf("balanced has %+v", r)
	}
}

func TestSerialChain(t *testing.T) {
	a := recorded(t, "serial-chain")
	e := focusOf(t, a).Efficiency
	near(t, "load balance", *e.LoadBalance, 1, 0.01)
	near(t, "serialisation", *e.Serialisation, 0.25, 0.01)
}

func TestHybridWaits(t *testing.T) {
	r := whole(t, open(t, tracetest.Path("testdata/traces/hybrid.prv.gz")))
	for thread, seconds := range totalOf(r, "omp-barrier").ByThread {
		near(t, "barrier", seconds, 0.05*float64(3-thread%4), 0.002)
	}
	for _, seconds := range totalOf(r, "omp-lock").ByRank {
		near(t, "lock", seconds, 0.18, 0.003)
	}
	near(t, "MPI times OpenMP", *r.Efficiency.MPI.Parallel**r.Efficiency.OpenMP.Parallel, *r.Efficiency.Parallel, 1e-9)
}

func TestEfficienciesOfEPOCH(t *testing.T) {
	table := readTable(t, "conformance/public/epoch-pop-table.csv", ';')
	if len(table[0]) != 4 {
		t.Fatalf("the table has the columns %q", table[0])
	}
	for column, ranks := range table[0][1:] {
		e := whole(t, open(t, tracetest.Shared(t, "public/traces/mpi-epoch-"+ranks+"-gz/epoch_"+ranks+"proc.prv.gz"))).Efficiency
		check := func(line int, got, tolerance float64) {
			near(t, table[line][0]+" on "+ranks, got, must(strconv.ParseFloat(table[line][1+column], 64)), tolerance)
		}
		for i, factor := range []*float64{e.Parallel, e.LoadBalance, e.Communication, e.Serialisation, e.Transfer} {
			check(1+i, 100**factor, 0.1)
		}
		check(12, *e.IPC, 0.005)
		check(13, *e.GHz, 0.005)
	}
}

// checkSane checks what holds of any trace, however damaged.
func checkSane(t *testing.T, a *Analysis, s trace.Span) {
	t.Helper()
	r := must(a.Report(t.Context(), s))
	p := must(costs.Of(t.Context(), a.Analysis, s))
	checkSharesAndFactors(t, r)
	for _, f := range r.Factors() {
		if f.Value != nil && !(0 <= *f.Value && *f.Value <= 1) {
			t.Errorf("%s is %v", f.Name, *f.Value)
		}
	}
	for _, c := range p.Cells {
		if !(c.Value > 0) {
			t.Fatalf("the profile has %+v", c)
		}
	}
	var waiting, blamed, critical float64
	for _, w := range r.Waits {
		inProfile := p.Summarize(profile.Pane{Selected: []int{must(p.Metric(w.Pattern))}})[0].Inclusive
		near(t, w.Pattern+" in the profile", inProfile, w.Seconds, 1e-9*(1+w.Seconds))
		if w.Pattern != run.WrongOrder.Key() {
			waiting += w.Seconds
		}
	}
	_ = a.Delays(t.Context(), a.Whole(), func(d *waits.Delay) { blamed += a.Seconds(d.Short + d.Long) })
	for _, f := range r.Critical {
		critical += f.Share
	}
	if s == a.Whole() && blamed > waiting*(1+1e-9) || critical > 1+1e-9 || waiting > (r.To-r.From)*float64(len(a.Threads))*(1+1e-9) {
		t.Errorf("waiting is %v, its costs %v, and the critical path %v of the span", waiting, blamed, critical)
	}
	threads := 0
	for _, stack := range must(a.At(t.Context(), s.To)).Stacks {
		threads += len(stack.Threads)
	}
	if threads != len(a.Threads) {
		t.Errorf("the moment has %d of %d threads", threads, len(a.Threads))
	}
	must(a.Annotated(t.Context(), Annotations{Waits: true, Regions: true, Paths: true}))
	must(a.Scatter(t.Context(), s))
	must(json.Marshal(r))
	if a.Focus.Duration() <= 0 || a.Focus.Clip(a.Whole()) != a.Focus.Span {
		t.Errorf("the focus is %v of %v", a.Focus.Span, a.Whole())
	}
}

// checkSharesAndFactors checks that the shares sum to 1, and that each factor is the product of its parts.
func checkSharesAndFactors(t *testing.T, r *Report) {
	t.Helper()
	var sum float64
	for _, share := range r.Time {
		sum += share
	}
	near(t, "the sum of the shares", sum, 1, 1e-9)
	product := func(name string, whole, first, second *float64) {
		if whole != nil && first != nil && second != nil {
			near(t, name+" as a product", *first**second, *whole, 1e-9)
		}
	}
	e := r.Efficiency
	product("parallel efficiency", e.Parallel, e.LoadBalance, e.Communication)
	product("communication", e.Communication, e.Serialisation, e.Transfer)
	if e.OpenMP != nil {
		product("OpenMP", e.OpenMP.Parallel, e.OpenMP.Region, e.OpenMP.Serial)
	}
	if e.MPI != nil {
		product("hybrid efficiency", e.Parallel, e.MPI.Parallel, e.OpenMP.Parallel)
	}
	for _, f := range r.Findings {
		if f.Gain != nil && !(0 <= *f.Gain && *f.Gain <= 1) || f.Share > 1+1e-9 || len(f.Worst) == 0 {
			t.Errorf("a finding is %+v", f)
		}
	}
}

func TestPublicTraces(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(tracetest.Shared(t, "public/traces"), "*", "*.prv*")))
	if len(paths) == 0 {
		t.Fatal("there are no public traces")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			tr, err := parser.Open(t.Context(), path, parser.Options{})
			if err != nil {
				t.Skip("the parser's own tests know which traces it refuses")
			}
			defer tr.Close()
			a := must(Analyze(t.Context(), tr))
			checkSane(t, a, a.Whole())
			checkSane(t, a, trace.Span{From: a.End / 3, To: a.End / 2})
		})
	}
}

func TestRandomTraces(t *testing.T) {
	names := []string{"Send", "Ssend", "Recv", "Waitall", "Barrier", "Allreduce", "Bcast", "Reduce", "Scan", "Finalize", "Isend", "Test", "Probe", "Iallreduce", "Comm_split"}
	others := []string{
		"60000001:3", "60000001:0", "60000018:4", "60000018:0", "60000005:1", "60000005:0", "60000007:3", "60000007:6", "60000007:5",
		"60000019:2", "60000019:0", "30000000:3", "50000001:0", "60000023:2", "60000023:0", "60000022:1", "60000022:0",
		"50000304:0", "50000304:9:50000305:7000", "40000018:2", "40000018:1", "54000009:5000", "40000003:1", "40000003:0", "1000:1", "1000:0",
	}
	for seed := range uint64(1000) {
		dice := rand.New(rand.NewPCG(seed, 0))
		s := newScript(1+dice.IntN(3), 60)
		s.threads = 1 + dice.IntN(2)
		threads := s.ranks * s.threads
		few := names[dice.IntN(len(names)):]
		for thread := range threads {
			for time := dice.Int64N(9); time < s.end; time += dice.Int64N(9) {
				exit := min(s.end, time+dice.Int64N(12))
				s.call(thread, few[dice.IntN(min(3, len(few)))], time, exit, []string{sends, receives, isRoot}[dice.IntN(3)])
				time = exit
			}
			for range dice.IntN(25) {
				s.event(thread, dice.Int64N(s.end), others[dice.IntN(len(others))])
				s.message(thread, dice.IntN(threads), dice.Int64N(s.end), dice.Int64N(s.end), dice.Int64N(s.end), 1<<dice.IntN(20))
			}
		}
		a := s.analyze(t)
		from := dice.Int64N(s.end)
		checkSane(t, a, a.Whole())
		checkSane(t, a, trace.Span{From: from, To: from + 1 + dice.Int64N(s.end-from)})
		if t.Failed() {
			t.Fatal("with seed", seed)
		}
	}
}

func BenchmarkDiagnose(b *testing.B) {
	tr := open(b, tracetest.Path("assets/demo/stencil.prv.zst")).trace
	for b.Loop() {
		whole(b, must(Analyze(b.Context(), tr)))
	}
}
