package parser_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

func TestSoundLines(t *testing.T) {
	for line, want := range map[string]string{
		"1:3:1:2:1:5:9:4294967295":                  "",
		"1:0:1:2:1:5:5:0":                           "",
		"1:3:1:2:1:5:-1:7":                          "",
		"1:3:1:2:1:5:9:7:99:99":                     "1:3:1:2:1:5:9:7",
		"1:3:1:2:1:000005:09:7":                     "1:3:1:2:1:5:9:7",
		"2:3:1:2:1:2305843009213693952:1:1":         "",
		"2:3:1:2:1:5:4294967295:-42":                "",
		"2:3:1:2:1:5:1:9223372036854775807":         "",
		"2:3:1:2:1:5:1:-9223372036854775808":        "",
		"2:3:1:2:1:5:1:18446744073709551615":        "2:3:1:2:1:5:1:-1",
		"2:3:1:2:1:5:8:1:7:2:8:3":                   "2:3:1:2:1:5:8:1 2:3:1:2:1:5:7:2 2:3:1:2:1:5:8:3",
		"2:3:1:2:1:5:8:1:":                          "2:3:1:2:1:5:8:1",
		"3:3:1:2:1:50:60:2:1:1:2:20:10:-1:-7":       "",
		"3:3:1:2:1:5:6:4:1:2:1:7:8:1099511627776:0": "",
	} {
		t.Run(line, func(t *testing.T) {
			if want == "" {
				want = line
			}
			tr := mustOpen(t, header+aState+line+"\n")
			wantLines(t, append(tr.Warnings, records(t, tr)...), strings.Fields(aState+want)...)
		})
	}
}

func TestLinesThatSayNothing(t *testing.T) {
	tr := mustOpen(t, header+aState+`
#20200201100000:CUTTER:ORIGINAL:"/data/x.prv":0:0:10
4:1:1:1:1:5:1:0:0:3:0
2:1:1:1:1:5
`)
	wantLines(t, append(tr.Warnings, records(t, tr)...), strings.TrimSpace(aState))
}

func TestDamagedLinesAreSkippedAndNamed(t *testing.T) {
	for reason, lines := range map[string][]string{
		"not a state, event or message record": {"hello", "5:1:1:1:1:0:1:1", "11:1:1:1:1:0:1:1", "0", ":1", "\x00\x00\x00"},
		"a field is not a whole number of at most 64 bits": {
			"1:1:1:1:1:400.5:500:1", "1:1:1:1:1:abc:500:1", "1:1:1:1:1::500:1", "1:1:1:1:1:4 0:500:1",
			"2:1:1:1:1:5:1:18446744073709551616", "2:1:1:1:1:5:1:-9223372036854775809", "2:1:1:1:1:5:1:-", "2:1:1:1:1:5:1:\xb1",
		},
		"too few fields": {"1", "1:1:1:1:1:0:5", "2:1:1:1:1", "3:1:1:1:1:5:6:3:1:2:1:7:8:64"},
		"the header has no such application, task or thread": {
			"1:1:2:1:1:0:5:1", "1:1:0:1:1:0:5:1", "1:1:1:3:1:0:5:1", "2:1:1:2:2:5:1:1", "2:1:1:1:0:5:1:1",
			"2:1:1:4294967297:1:5:1:1", "3:1:1:1:1:5:6:3:1:3:1:7:8:64:0", "3:1:1:1:3:5:6:3:1:2:1:7:8:64:0",
		},
		"a time is negative or too large": {
			"1:1:1:1:1:-5:5:1", "1:1:1:1:1:5:9223372036854775807:1", "2:1:1:1:1:-1:1:1", "3:1:1:1:1:5:6:3:1:2:1:7:-8:64:0",
		},
		"state ends before it begins":                      {"1:1:1:1:1:700:600:3", "1:1:1:1:1:700:-2:3"},
		"the state is negative or larger than 32 bits":     {"1:1:1:1:1:0:5:-1", "1:1:1:1:1:0:5:4294967296"},
		"an event type is negative or larger than 32 bits": {"2:1:1:1:1:5:-1:1", "2:1:1:1:1:5:1:1:4294967297:1"},
	} {
		for _, line := range lines {
			t.Run(line, func(t *testing.T) {
				tr := mustOpen(t, header+aState+line+"\n"+aState)
				wantLines(t, tr.Warnings, "t.prv:3: "+reason+"; line skipped")
				wantLines(t, records(t, tr), strings.Fields(aState+aState)...)
				if len(tr.EventTypes) > 0 {
					t.Errorf("the skipped line left the event types %v", tr.EventTypes)
				}
			})
		}
	}
}

func TestMendedLines(t *testing.T) {
	const stray = "the CPU is not on the task's node; line kept without a CPU"
	for _, c := range []struct{ line, record, warning string }{
		{"1:3:1:1:1:0:5:1", "1:0:1:1:1:0:5:1", stray},
		{"2:2:1:2:1:5:1:1", "2:0:1:2:1:5:1:1", stray},
		{"2:99:1:2:1:5:1:1", "2:0:1:2:1:5:1:1", stray},
		{"2:-1:1:2:1:5:1:1", "2:0:1:2:1:5:1:1", stray},
		{"3:1:1:1:1:5:6:1:1:2:1:7:8:64:0", "3:1:1:1:1:5:6:0:1:2:1:7:8:64:0", stray},
		{"2:1:1:1:1:5:7:1:8", "2:1:1:1:1:5:7:1", "the last event type has no value; line kept without it"},
	} {
		tr := mustOpen(t, header+c.line+"\n")
		wantLines(t, append(tr.Warnings, records(t, tr)...), "t.prv:2: "+c.warning, c.record)
	}
}

func TestDamageIsCountedAcrossPieces(t *testing.T) {
	const sound = 40_000
	tr := mustOpen(t, header+strings.Repeat(strings.Repeat(aState, sound-1)+"\n1:1:1:1:1:9:8:1\n", 5))
	var want []string
	for i := 1; i <= 3; i++ {
		want = append(want, fmt.Sprintf("t.prv:%d: state ends before it begins; line skipped", 1+i*(sound+1)))
	}
	wantLines(t, tr.Warnings, append(want, "t.prv: 5 lines in all were skipped: state ends before it begins")...)
	if tr.Counts.States != 5*(sound-1) {
		t.Errorf("got %d states", tr.Counts.States)
	}
}

func TestEndIsExtendedByStatesAndEventsOnly(t *testing.T) {
	for line, want := range map[string]int64{
		"1:1:1:1:1:0:5:1":                         1000,
		"1:1:1:1:1:0:2000:1":                      2000,
		"1:1:1:1:1:1500:-1:1":                     1500,
		"2:1:1:1:1:3000:1:1":                      3000,
		"3:1:1:1:1:5:6:3:1:2:1:4000:5000:64:0":    1000,
		"3:1:1:1:1:4000:4000:3:1:2:1:5:4000:64:0": 1000,
	} {
		if got := mustOpen(t, header+line+"\n").End; got != want {
			t.Errorf("%s: the trace ends at %d, want %d", line, got, want)
		}
	}
}

func TestLineLongerThanAPiece(t *testing.T) {
	const pairs = 100_000
	tr := mustOpen(t, header+aState+"2:1:1:1:1:5"+strings.Repeat(":70000001:12", pairs)+"\n"+aState)
	wantLines(t, records(t, tr), append(strings.Fields(aState+aState), slices.Repeat([]string{"2:1:1:1:1:5:70000001:12"}, pairs)...)...)
}

func TestTextGivesTheRecordsItWasMadeOf(t *testing.T) {
	for _, made := range []*tracetest.Trace{tracetest.Ring(3, 4000), tracetest.Ring(3000, 4)} {
		wantLines(t, records(t, mustOpen(t, made.String())), records(t, made.Open(1000))...)
	}
	for seed := range uint64(100) {
		made := tracetest.Random(seed)
		made.Info.FirstCPU = []int{0, made.Info.Count(trace.CPU)}
		made.Info.TaskNode = make([]int, len(made.Info.TaskNode))
		wantLines(t, records(t, mustOpen(t, made.String())), records(t, made.Open(1))...)
	}
}

func TestUnsortedRecordsAreSorted(t *testing.T) {
	sorted := tracetest.Ring(2, 10_000).String()
	lines := slices.Collect(strings.Lines(sorted))
	body := lines[1:]
	want := records(t, mustOpen(t, sorted))

	slices.Reverse(body)
	wantLines(t, records(t, mustOpen(t, strings.Join(lines, ""))), want...)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(body), func(i, j int) { body[i], body[j] = body[j], body[i] })
	wantLines(t, records(t, mustOpen(t, strings.Join(lines, ""))), want...)
}

func TestOrderAtEqualTimes(t *testing.T) {
	tr := mustOpen(t, header+"1:1:1:1:1:400:600:3\n2:1:1:1:1:9:8:2\n1:1:1:1:1:400:400:4\n2:1:1:1:1:9:7:1\n1:1:1:1:1:0:400:1\n2:1:1:1:1:3:9:0\n")
	wantLines(t, records(t, tr),
		"1:1:1:1:1:0:400:1", "1:1:1:1:1:400:400:4", "1:1:1:1:1:400:600:3", "2:1:1:1:1:3:9:0", "2:1:1:1:1:9:8:2", "2:1:1:1:1:9:7:1")
}
