package parser_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// eventsOf lists a thread's events from one type to another as "time label=value".
func eventsOf(t *testing.T, tr *trace.Trace, thread int, first, last uint32) (lines []string) {
	chosen := tr.Select(func(t uint32) bool { return first <= t && t <= last })
	check(t, each(tr.Events(t.Context(), thread, 0, chosen), func(e trace.Event) {
		value, labelled := tr.Labels.Types[e.Type].Values[e.Value]
		if !labelled || e.Value == 0 {
			value = fmt.Sprint(e.Value)
		}
		if tr.Labels.Types[e.Type].Label == "" {
			t.Errorf("type %d has no label", e.Type)
		}
		lines = append(lines, fmt.Sprintf("%d %d=%s", e.Time, e.Type, value))
	}))
	return lines
}

func statesOf(t *testing.T, tr *trace.Trace, thread int) (lines []string) {
	check(t, each(tr.States(t.Context(), thread, 0), func(s trace.State) {
		lines = append(lines, fmt.Sprintf("%d-%d %s", s.Begin, s.End, tr.Labels.States[s.Value]))
	}))
	return lines
}

func messagesOf(t *testing.T, tr *trace.Trace) []string {
	return slices.DeleteFunc(records(t, tr), func(line string) bool { return line[0] != '3' })
}

func TestArchiveBecomesExtraeRecords(t *testing.T) {
	for _, big := range []bool{false, true} {
		a := newArchive(big, 1, 1, 2)
		solve := a.region("solve", userCode, roleFunction, 24)
		a.event(0, 0, evEnter, solve)
		a.call(0, 300, "MPI_Send", evSend, 2, 0, 7, 1000)
		a.event(0, 400, evLeave, solve)
		a.call(locationID(2, 1), 305, "mpi_recv_", evRecv, 0, 0, 7, 1000)
		tr := a.open(t)
		wantLines(t, tr.Warnings)
		wantLines(t, records(t, tr),
			"1:1:1:1:1:0:300:1", "1:1:1:1:1:300:310:4", "1:1:1:1:1:310:400:1",
			"2:1:1:1:1:0:40000001:1", "2:1:1:1:1:0:60000019:3", "2:1:1:1:1:0:60000119:3",
			"2:1:1:1:1:300:50000001:1", "2:1:1:1:1:310:50000001:0",
			"2:1:1:1:1:400:60000019:0", "2:1:1:1:1:400:60000119:0", "2:1:1:1:1:400:40000001:0",
			"3:1:1:1:1:300:305:4:1:3:2:305:310:1000:7",
			"1:4:1:3:2:0:305:2", "1:4:1:3:2:305:315:3", "2:4:1:3:2:305:50000001:2", "2:4:1:3:2:315:50000001:0")
		types := tr.Labels.Types
		wantLines(t, []string{types[60000019].Values[3], types[60000119].Values[3], types[50000001].Values[2], tr.Name(trace.Thread, 3), tr.Name(trace.Node, tr.TaskNode[2])},
			"solve", "24 (a.c)", "MPI_Recv", "Rank 2, T1", "node1")
	}
}

func TestLocalIDsAndClocks(t *testing.T) {
	a := newArchive(false, 1)
	first := a.region("first", userCode, roleFunction, 0)
	second := a.region("second", userCode, roleFunction, 0)
	a.defineLocally(0, defMapping, byte(3), 2, byte(0), second, first)
	a.defineLocally(0, defClockOffset, fixed(100), 1000, fixed(0))
	a.defineLocally(0, defClockOffset, fixed(200), 1010, fixed(0))
	a.event(0, 50, evEnter, 0)
	a.event(0, 150, evEnter, 1)
	a.event(0, 300, evLeave, 1)
	a.event(0, 400, evLeave, 0)
	wantLines(t, eventsOf(t, a.open(t), 0, 60000019, 60000019), "1045 60000019=second", "1155 60000019=first", "1320 60000019=0", "1430 60000019=0")
}

// requestArchive cancels a send, and completes two receives out of order, on two threads.
func requestArchive() *archive {
	a := newArchive(false, 1, 2)
	a.call(0, 0, "MPI_Isend", evIsend, 1, 0, 7, 99, 5)
	a.call(0, 20, "MPI_Cancel", evCancel, 5)
	a.call(0, 40, "MPI_Send", evSend, 1, 0, 7, 111)
	a.call(0, 60, "MPI_Isend", evIsend, 1, 0, 7, 222, 5)
	a.call(0, 80, "MPI_Wait", evIsendDone, 5)
	a.call(1, 0, "MPI_Irecv", evPost, 1)
	a.call(1, 20, "MPI_Irecv", evPost, 2)
	a.call(1, 100, "MPI_Wait", evIrecv, 0, 0, 7, 222, 2)
	a.call(locationID(1, 1), 120, "MPI_Wait", evIrecv, 0, 0, 7, 111, 1)
	return a
}

func TestReceivesMatchInTheOrderOfPosting(t *testing.T) {
	tr := requestArchive().open(t)
	wantLines(t, tr.Warnings)
	wantLines(t, messagesOf(t, tr), "3:1:1:1:1:40:45:3:1:2:2:5:125:111:7", "3:1:1:1:1:60:65:2:1:2:1:25:105:222:7")
}

func TestRequestThatStaysOpenHoldsNothingUp(t *testing.T) {
	const messages = 20000
	a := newArchive(false, 1, 1)
	a.call(1, 0, "MPI_Irecv", evPost, 1)
	for i := 1; i <= messages; i++ {
		a.call(0, 20*i, "MPI_Send", evSend, 1, 0, 7, 8)
		a.call(1, 20*i, "MPI_Recv", evRecv, 0, 0, 7, 8)
	}
	a.call(0, 1e6, "MPI_Send", evSend, 1, 0, 9, 1)
	a.call(1, 1e6, "MPI_Wait", evIrecv, 0, 0, 9, 1, 1)
	tr := a.open(t)
	wantLines(t, tr.Warnings)
	wantLines(t, messagesOf(t, tr)[messages-1:], "3:1:1:1:1:400000:400005:2:1:2:1:400000:400005:8:7", "3:1:1:1:1:1000000:1000005:2:1:2:1:5:1000005:1:9")
}

// communicatorArchive has a subset in reverse order, a self and an intercommunicator.
func communicatorArchive() *archive {
	a := newArchive(false, 1, 1, 1)
	a.communicator(1, someRanks, 2, 0)
	a.communicator(2, selfGroup)
	a.group(3, someRanks, 1)
	a.define(defInterComm, 3, text("inter"), 1, 3, nothing, 0)
	a.call(2, 0, "MPI_Bcast", evCollective, byte(1), 1, 0, 64, 0)
	a.call(0, 0, "MPI_Ibcast", evCollectiveRequest, 4)
	a.call(0, 20, "MPI_Wait", evCollectiveDone, byte(1), 1, 0, 0, 64, 4)
	a.call(1, 0, "MPI_Barrier", evCollective, byte(0), 2, nothing, 0, 0)
	a.call(1, 40, "MPI_Send", evSend, 1, 3, 0, 8)
	a.call(0, 40, "MPI_Recv", evRecv, 0, 3, 0, 8)
	return a
}

func TestCommunicatorsOfAnArchive(t *testing.T) {
	tr := communicatorArchive().open(t)
	wantLines(t, []string{fmt.Sprint(tr.Communicators)}, "[{0 1 [0 1 2]} {0 2 [2 0]} {0 4 [0]} {0 5 [1]} {0 6 [2]}]")
	wantLines(t, eventsOf(t, tr, 2, 50000002, 50100004), "0 50000002=MPI_Bcast", "0 50100001=64", "0 50100002=0", "0 50100004=2", "0 50100003=1", "10 50000002=0")
	wantLines(t, eventsOf(t, tr, 0, 50000002, 50100004), "0 50000002=MPI_Ibcast", "0 50100001=0", "0 50100002=64", "0 50100004=2", "10 50000002=0")
	wantLines(t, eventsOf(t, tr, 1, 50100003, 50100004), "0 50100004=5")
	wantLines(t, messagesOf(t, tr), "3:2:1:2:1:40:45:1:1:1:1:40:45:8:0")
}

// teamArchive has a master and a worker in one parallel region, as Score-P records it.
func teamArchive() *archive {
	a := newArchive(false, 2)
	parallel := a.region("!$omp parallel @a.c:3", openMP, roleParallel, 3)
	barrier := a.region("!$omp implicit barrier @a.c:9", openMP, roleImplicitBarrier, 9)
	critical := a.region("!$omp critical @a.c:5", openMP, roleCritical, 0)
	block := a.region("!$omp critical sblock @a.c:5", openMP, roleCriticalBlock, 0)
	a.event(0, 0, evFork, openMP, 2)
	for thread, acquired := range []int{100, 300} {
		l := locationID(0, thread)
		a.event(l, 10, evTeamBegin, 0)
		a.event(l, 20, evEnter, parallel)
		a.event(l, 90, evEnter, critical)
		a.event(l, acquired, evAcquire, openMP, 0, thread)
		a.event(l, acquired, evEnter, block)
		a.event(l, acquired+200, evLeave, block)
		a.event(l, acquired+200, evRelease, openMP, 0, thread)
		a.event(l, acquired+201, evLeave, critical)
		a.event(l, acquired+210, evEnter, barrier)
		a.event(l, 520, evLeave, barrier)
		a.event(l, 530, evLeave, parallel)
		a.event(l, 540, evTeamEnd, 0)
	}
	a.event(0, 550, evJoin, openMP)
	return a
}

func TestOpenMPOfAnArchive(t *testing.T) {
	tr := teamArchive().open(t)
	wantLines(t, tr.Warnings)
	wantLines(t, statesOf(t, tr, 1), "0-10 Not created", "10-20 Scheduling and Fork/Join", "20-90 Running", "90-300 Synchronization", "300-500 Running",
		"500-501 Synchronization", "501-510 Running", "510-520 Synchronization", "520-540 Scheduling and Fork/Join")
	wantLines(t, eventsOf(t, tr, 0, 60000001, 60000018), "0 60000001=REGION (open)", "20 60000018=!$omp parallel @a.c:3",
		"90 60000007=Lock", "100 60000007=Locked status", "300 60000007=Unlock", "301 60000007=0",
		"310 60000018=0", "550 60000001=0")
	seconds := waited(t, tr)
	for pattern, want := range map[string]float64{"omp-join": 200e-9, "omp-lock": 210e-9} {
		if got := seconds[pattern]; got == nil || math.Abs(got[0]-want) > 11e-9 {
			t.Errorf("%s is %v, want %v", pattern, got, want)
		}
	}
}

// metricArchive has a counter, a temperature of two devices, a parameter and an unwound stack.
func metricArchive() *archive {
	a := newArchive(false, 1)
	a.define(defMember, 0, text("PAPI_TOT_INS"), text("Instructions"), byte(1), byte(0), unsignedValue, byte(1), 0, text("#"))
	a.define(defMember, 1, text("heat"), text(""), byte(0), byte(0x11), doubleValue, byte(1), 0, text("K"))
	a.define(defClass, 0, byte(1), 0, byte(0))
	a.define(defClass, 1, byte(1), 1, byte(2))
	a.define(defParameter, 0, text("step"), byte(2))
	for device := 1; device <= 2; device++ {
		a.define(defLocation, locationID(0, device), text(""), metricsOnly, 1, 0)
		a.define(defInstance, 1+device, 1, locationID(0, device), byte(0), 0)
		a.event(locationID(0, device), 15, evMetric, 1+device, byte(1), doubleValue, int(math.Float64bits(300.25*float64(device))))
	}
	a.define(defSource, 0, text("a.c"), 31)
	a.define(defContext, 0, a.region("main", userCode, roleFunction, 0), 0, nothing)
	a.define(defContext, 1, a.region("MPI_Barrier", mpi, roleBarrier, 0), nothing, 0)
	a.event(0, 10, evMetric, 0, byte(1), unsignedValue, 1000)
	a.event(0, 10, evSample, 0, 1, 0)
	a.event(0, 20, evMetric, 0, byte(1), unsignedValue, 1700)
	a.event(0, 20, evContextEnter, 1, 1)
	a.event(0, 30, evContextLeave, 1)
	a.event(0, 40, evParameter, 0, 12)
	return a
}

func TestMetricsAndStacksOfAnArchive(t *testing.T) {
	tr := metricArchive().open(t)
	if n := tr.Count(trace.Thread); n != 1 {
		t.Errorf("got %d threads, though only one runs", n)
	}
	wantLines(t, eventsOf(t, tr, 0, 42000000, 49999999), "10 42000050=0", "15 43001001=300250000", "15 43001002=600500000", "20 42000050=700", "40 44001000=12")
	wantLines(t, []string{fmt.Sprint(tr.Labels.Types[42000050], tr.Labels.Types[43001002])}, "{PAPI_TOT_INS [Instructions] map[] 0} {heat in K #2 map[] 6}")
	wantLines(t, eventsOf(t, tr, 0, 30000000, 30000199), "10 30000000=main", "10 30000100=31 (a.c)")
	wantLines(t, eventsOf(t, tr, 0, 50000001, 80000099), "20 50000002=MPI_Barrier", "20 70000001=main", "20 80000001=31 (a.c)", "30 50000002=0")
}

func TestIrregularEventsAreMendedAndNamed(t *testing.T) {
	a := newArchive(false, 1)
	outer := a.region("outer", userCode, roleFunction, 0)
	inner := a.region("inner", userCode, roleFunction, 0)
	a.event(0, 0, evLeave, inner)
	a.event(0, 10, evEnter, outer)
	a.event(0, 20, evEnter, inner)
	a.event(0, 30, evLeave, outer)
	a.event(0, 25, evLeave, inner)
	a.event(0, 40, evFlush, fixed(60))
	a.event(0, 40, evPut, 0, 0, 8, 1)
	a.event(0, 70, evOnOff, byte(2))
	a.event(0, 80, evOnOff, byte(1))
	a.event(0, 90, evEnter, a.region("MPI_Recv", mpi, roleUnknown, 0))
	a.call(0, 95, "MPI_Send", evSend, 5, 0, 0, 0)
	tr := a.open(t)
	wantLines(t, statesOf(t, tr, 0), "0-40 Running", "40-60 I/O", "60-70 Running", "70-80 Tracing Disabled", "80-90 Running", "90-105 Waiting a message")
	wantLines(t, eventsOf(t, tr, 0, 50000001, 60000019), "10 60000019=outer", "20 60000019=inner", "30 60000019=0", "30 60000019=0", "90 50000001=MPI_Recv")
	wantLines(t, tr.Warnings,
		"t.otf2: the communicator or the rank is not defined for 1 MPI event",
		"t.otf2: the exit is missing from 1 visit of regions",
		"t.otf2: no entry is recorded for 1 exit from regions; skipped",
		"t.otf2: time runs backwards at 1 event; moved to the time of the event before",
		"t.otf2: one-sided transfers are not shown (1 record)")
}

// ringArchive has ranks that pass messages on.
func ringArchive(ranks, steps int) *archive {
	a := newArchive(false, slices.Repeat([]int{1}, ranks)...)
	for rank := range ranks {
		for step := range steps {
			a.call(rank, 100*step, "MPI_Send", evSend, (rank+1)%ranks, 0, 0, step)
			a.call(rank, 100*step+50, "MPI_Recv", evRecv, (rank+ranks-1)%ranks, 0, 0, step)
		}
	}
	return a
}

func TestLargeArchiveIsIndexed(t *testing.T) {
	const ranks, steps = 4, 9000
	s := newSite(t)
	folder := filepath.Join(t.TempDir(), "run")
	check(t, os.CopyFS(folder, ringArchive(ranks, steps).fileSystem()))
	s.path = folder

	ctx, cancel := context.WithCancel(t.Context())
	if _, err := parser.Open(ctx, folder, parser.Options{Progress: func(_, _ int64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled open gave %v", err)
	}
	var partial int64
	var done, total int64
	first, err := parser.Open(t.Context(), folder, parser.Options{
		Progress: func(d, t int64) { done, total = d, t },
		Partial:  func(tr *trace.Trace) { partial = tr.Counts.Messages },
	})
	check(t, err)
	defer first.Close()
	if first.Counts.Messages != ranks*steps || partial == 0 || partial >= ranks*steps || done != total {
		t.Errorf("got %d messages, %d of them early, from %d of %d bytes", first.Counts.Messages, partial, done, total)
	}
	want, err := digest(t.Context(), first)
	check(t, err)
	second, parsed := s.open()
	if got, err := digest(t.Context(), second); parsed || got != want || err != nil {
		t.Errorf("the second open parsed: %v, has the same records: %v, error: %v", parsed, got == want, err)
	}

	check(t, os.Truncate(filepath.Join(folder, "t", "3.evt"), 2*chunkSize))
	_, err = parser.Open(t.Context(), folder, parser.Options{})
	wantError(t, err, "3.evt: the file is cut short")
}

func TestArchiveCutAnywhereIsAnError(t *testing.T) {
	a := ringArchive(2, 2)
	a.defineLocally(0, defMapping, byte(3), 1, byte(1), 0, 0)
	files := a.fileSystem()
	for name, file := range files {
		whole := file.Data
		for size := range len(whole) - 1 { // The last byte of a file says nothing.
			file.Data = whole[:size]
			if _, err := parser.OpenFS(t.Context(), files, "t.otf2", parser.Options{}); err == nil || !strings.HasPrefix(err.Error(), name+": ") {
				t.Fatalf("%s cut to %d bytes gave %v", name, size, err)
			}
		}
		file.Data = whole
	}
}

func TestDamagedArchives(t *testing.T) {
	for want, damage := range map[string]func(a *archive){
		"t/0.evt: the file is damaged at byte 27: an event names region 9": func(a *archive) { a.event(0, 0, evEnter, 9) },
		"t/0.evt: the file is damaged at byte 27: a record of type 14":     func(a *archive) { a.event(0, 0, evSend, byte(9), 0) },
		"an event's time is too large":                                     func(a *archive) { a.event(0, 1<<62, evOnOff, byte(1)) },
		"metric 3 has 1 values, and 0 are defined":                         func(a *archive) { a.event(0, 0, evMetric, 3, byte(1), unsignedValue, 0) },
		"a record of type 18 is malformed":                                 func(a *archive) { a.define(defGroup, 7, 0, byte(0), 1<<31) },
		"t/0.def: the file is damaged at byte 18: a record of type 5":      func(a *archive) { a.defineLocally(0, defMapping, byte(3), 1<<60, byte(0)) },
		"t.def: the clock's resolution is not defined":                     func(a *archive) { a.define(defClock, 0, 0, 0) },
		"t/7.evt is missing":                                               func(a *archive) { a.define(defLocation, 7, 0, cpuThread, 5, 0) },
		"t.otf2: the archive has definitions but no events":                func(*archive) {},
	} {
		a := newArchive(false, 1)
		damage(a)
		_, err := parser.OpenFS(t.Context(), a.fileSystem(), "t.otf2", parser.Options{})
		wantError(t, err, want)
	}
	for want, at := range map[string]int{"not the anchor file": 2, "in format 3": 8, "gives chunks of": 19, "SIONlib": 28, "is compressed": 29} {
		files := ringArchive(2, 1).fileSystem()
		files["t.otf2"].Data[at]++
		_, err := parser.OpenFS(t.Context(), files, "t.otf2", parser.Options{})
		wantError(t, err, want)
	}
	files := ringArchive(2, 1).fileSystem()
	delete(files, "t.def")
	_, err := parser.OpenFS(t.Context(), files, "t.otf2", parser.Options{})
	wantError(t, err, "t.def is missing")
}

func BenchmarkArchive(b *testing.B) {
	for _, shape := range [][2]int{{16, 40000}, {10000, 64}} {
		folder := filepath.Join(b.TempDir(), "run")
		check(b, os.CopyFS(folder, ringArchive(shape[0], shape[1]).fileSystem()))
		b.Run(fmt.Sprint(shape[0], " ranks"), func(b *testing.B) {
			for b.Loop() {
				b.Setenv("PRVLENS_CACHE", b.TempDir())
				mustOpenPath(b, folder)
			}
			b.ReportMetric(float64(6*shape[0]*shape[1]*b.N)/b.Elapsed().Seconds(), "events/s")
		})
	}
}
