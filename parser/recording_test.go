package parser_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// A rawRank writes the files of one rank, as the recorder would.
type rawRank struct {
	facts  string
	stream []byte
	clock  func(trueTime int64) int64
	time   int64
	sites  map[string]uint64
}

const anchor = "r.recording/r.prvrec"

// newRawRank returns a rank that has started MPI. Its node's real clock is off by as much as clock is.
func newRawRank(rank, size int, host string, clock func(int64) int64) *rawRank {
	const bootTime, today = 1e12, 1.8e18
	r := &rawRank{stream: []byte("prvlens stream 1\n"), sites: map[string]uint64{}}
	r.clock = func(t int64) int64 { return bootTime + clock(t) }
	r.facts = fmt.Sprintf("prvlens facts 1\nhost %s\nstart %d %d\nrank %d %d\nload_after 1 1 1\n", host, r.clock(0), int64(today)+clock(0), rank, size)
	r.call("MPI_Init", 0, 10, func() {
		r.put(raw.Members, 0, 1, 2, uint64(size))
		r.put(raw.Communicator, 0, 0, uint64(raw.Orphan))
	})
	return r
}

func (r *rawRank) put(kind raw.Kind, numbers ...uint64) {
	r.stream = append(r.stream, byte(kind))
	for _, n := range numbers {
		r.stream = binary.AppendUvarint(r.stream, n)
	}
}

func (r *rawRank) step(trueTime int64) uint64 {
	before := r.time
	r.time = r.clock(trueTime)
	return uint64(r.time - before)
}

func (r *rawRank) call(name string, enter, exit int64, details func()) {
	const siteKind = 3
	if r.sites[name] == 0 {
		r.put(siteKind, 0, uint64(raw.MPI), uint64(len(name)))
		r.stream = append(r.stream, name...)
		r.sites[name] = uint64(len(r.sites) + 1)
	}
	r.put(raw.Enter, r.step(enter), r.sites[name])
	details()
	r.put(raw.Leave, r.step(exit))
}

func peerField(rank int) uint64 { return uint64(rank - raw.NoPeer) }

func (r *rawRank) send(to int, enter, exit int64) {
	r.call("MPI_Send", enter, exit, func() { r.put(raw.Send, 0, peerField(to), 1, 8) })
}

func (r *rawRank) receive(from int, enter, exit int64) {
	r.call("MPI_Recv", enter, exit, func() {
		r.put(raw.Receive, 0, peerField(raw.AnyPeer), 0)
		r.put(raw.Received, peerField(from), 1)
	})
}

func recordingOf(ranks ...*rawRank) fstest.MapFS {
	files := fstest.MapFS{anchor: {Data: []byte("prvlens recording 1\ncommand mpirun ./app\n")}}
	for i, r := range ranks {
		files[fmt.Sprintf("r.recording/p%d.facts", i)] = &fstest.MapFile{Data: []byte(r.facts)}
		files[fmt.Sprintf("r.recording/p%d.0", i)] = &fstest.MapFile{Data: r.stream}
	}
	return files
}

func openRecording(t *testing.T, files fstest.MapFS) (*trace.Trace, error) {
	return parser.OpenFS(t.Context(), files, "r.recording", parser.Options{})
}

func trueClock(t int64) int64 { return t }

// oneMessage has rank 0 send to rank 1.
func oneMessage() []*rawRank {
	a, b := newRawRank(0, 2, "n", trueClock), newRawRank(1, 2, "n", trueClock)
	a.send(1, 100, 110)
	b.receive(0, 50, 120)
	return []*rawRank{a, b}
}

func TestClocksOfNodesAreAligned(t *testing.T) {
	const steps, period, latency = 200, 50_000_000, 2000
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Two ranks share each of three nodes. Each node's clock is off by up to 100 s, and by up to 50 parts in a million.
		var ranks []*rawRank
		for node := range 3 {
			offset, drift := random.Int64N(2e11)-1e11, (random.Float64()-0.5)*1e-4
			clock := func(t int64) int64 { return t + offset + int64(drift*float64(t)) }
			ranks = append(ranks, newRawRank(2*node, 6, fmt.Sprint("n", node), clock), newRawRank(2*node+1, 6, fmt.Sprint("n", node), clock))
		}
		// Only messages tie the last node to the others with odd seeds, and only barriers with even ones.
		for step := range int64(steps) {
			at := (step + 1) * period
			for rank, r := range ranks {
				if seed%2 == 0 {
					r.call("MPI_Barrier", at-random.Int64N(latency), at+random.Int64N(latency), func() { r.put(raw.Collective, 0, 0, 0, 0) })
					continue
				}
				for turn, other := range []int{rank - 1, rank + 1} {
					if other >= 0 && other < len(ranks) {
						r.send(other, at+int64(turn), at+int64(turn)+1)
					}
				}
				for turn, other := range []int{rank - 1, rank + 1} {
					if other >= 0 && other < len(ranks) {
						r.receive(other, at+2+int64(turn)*latency, at+int64(turn+1)*latency)
					}
				}
			}
		}
		for _, r := range ranks {
			r.put(raw.ThreadEnd, r.step((steps+1)*period))
		}
		tr, err := openRecording(t, recordingOf(ranks...))
		check(t, err)

		var ends []int64 // All ranks truly end at one time.
		for thread := range ranks {
			var end int64
			check(t, each(tr.States(t.Context(), thread, 0), func(s trace.State) { end = s.End }))
			ends = append(ends, end)
		}
		spread := slices.Max(ends) - slices.Min(ends)
		if stated := tr.Job.ClockError; stated == nil || *stated > 3*latency || spread > 3*latency || ends[0] != ends[1] || len(tr.Warnings) > 0 {
			t.Errorf("seed %d: the ranks end at %v, with the job %+v", seed, ends, tr.Job)
		}
	}
}

func TestRecordingsThatLackSomething(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(ranks []*rawRank) []*rawRank
		messages int64
		warning  string
	}{
		"zeros after the records": {func(r []*rawRank) []*rawRank {
			r[0].stream = append(r[0].stream, make([]byte, 100_000)...)
			return r
		}, 1, ""},
		"facts with CRLF and a BOM": {func(r []*rawRank) []*rawRank {
			r[0].facts = "\ufeff" + strings.ReplaceAll(r[0].facts, "\n", " \r\n\r\n")
			return r
		}, 1, ""},
		"half a line of facts": {func(r []*rawRank) []*rawRank {
			r[0].facts = strings.TrimSuffix(r[0].facts, " 1\n")
			return r
		}, 1, "killed or is still running"},
		"half a record": {func(r []*rawRank) []*rawRank {
			r[1].stream = append(r[1].stream, byte(raw.Enter), 0x80)
			return r
		}, 1, "p1.0: byte"},
		"half a header": {func(r []*rawRank) []*rawRank {
			r[1].stream = r[1].stream[:9]
			r[1].facts += "end\n"
			return r
		}, 0, "a thread of rank 1 has none"},
		"a rank": {func(r []*rawRank) []*rawRank { return r[:1] }, 0, "lacks the files of rank 1"},
		"its calls of MPI": {func(r []*rawRank) []*rawRank {
			const moduleKind, frameKind, library = 1, 2, "/absent/libmpi.so.40"
			for _, rank := range r {
				rank.facts = strings.Replace(rank.facts, "rank", "unknown", 1)
				rank.stream = []byte("prvlens stream 1\n")
				rank.put(moduleKind, 0, 0, uint64(len(library)))
				rank.stream = append(rank.stream, library...)
				rank.put(frameKind, 0, 1, 0x100)
				rank.put(raw.Sample, uint64(rank.clock(10)), 1)
			}
			return r
		}, 0, "waiting in MPI counts as computation"},
		"its last records": {func(r []*rawRank) []*rawRank {
			r[0].put(raw.ThreadEnd, 1)
			r[0].facts += "end\n"
			r[1].facts += "end\n"
			return r
		}, 1, "the records of rank 1 stop before the program's end"},
		"a second job": {func(r []*rawRank) []*rawRank {
			later := oneMessage()
			later[0].facts += "pid 8\n"
			later[1].facts += "pid 9\n"
			return append(r, later...)
		}, 1, "leaves out 2 processes"},
		"a second job at the same time": {func(r []*rawRank) []*rawRank {
			other := oneMessage()
			other[0].facts += "pid 8\n"
			r[0].facts += fmt.Sprintf("load_before %d 0 0\n", r[0].clock(10))
			return append(r, other[0])
		}, 1, "may mix their ranks"},
	} {
		t.Run(name, func(t *testing.T) {
			tr, err := openRecording(t, recordingOf(c.change(oneMessage())...))
			check(t, err)
			warnings := strings.Join(tr.Warnings, "\n")
			if tr.Counts.Messages != c.messages || tr.Count(trace.Task) != 2 || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("%d messages and the warnings %q, want %d and %q", tr.Counts.Messages, warnings, c.messages, c.warning)
			}
		})
	}
}

func TestAReceiveWithoutAStatusLeavesLaterOnesUnpaired(t *testing.T) {
	const anyTag, tag0, tag1 = 0, 1, 2
	nothing := func(*rawRank) {}
	wait := func(r *rawRank) { r.call("MPI_Wait", 30, 115, func() { r.put(raw.Completed, 0, peerField(0), tag0) }) }
	free := func(r *rawRank) { r.call("MPI_Request_free", 30, 40, func() { r.put(raw.Freed, 0) }) }
	for name, c := range map[string]struct {
		mpi, call string
		tag       uint64
		end       func(*rawRank)
		messages  int64
		isInDoubt bool
	}{
		"a status":               {"Open MPI v5.0.8", "MPI_Isendrecv", anyTag, wait, 2, false},
		"no status":              {"MPICH Version: 4.3.2", "MPI_Isendrecv_c", anyTag, wait, 0, true},
		"no need for one":        {"MPICH Version: 4.3.2", "MPI_Isendrecv", tag0, wait, 2, false},
		"freed":                  {"", "MPI_Irecv", tag0, free, 0, true},
		"freed with another tag": {"", "MPI_Irecv", tag1, free, 1, false},
		"never completed":        {"", "MPI_Irecv", anyTag, nothing, 0, true},
	} {
		a, b := newRawRank(0, 2, "n", trueClock), newRawRank(1, 2, "n", trueClock)
		a.send(1, 100, 110)
		a.send(1, 200, 210)
		b.facts += "mpi " + c.mpi + "\n"
		b.call(c.call, 20, 25, func() {
			b.put(raw.Receive, 0, peerField(0), c.tag)
			b.put(raw.Request, 0)
		})
		c.end(b)
		b.receive(0, 120, 220)
		tr, err := openRecording(t, recordingOf(a, b))
		check(t, err)
		if tr.Counts.Messages != c.messages || strings.Contains(fmt.Sprint(tr.Warnings), "1 message whose send is in doubt") != c.isInDoubt {
			t.Errorf("%s: %d messages, want %d; the warnings are %q", name, tr.Counts.Messages, c.messages, tr.Warnings)
		}
	}
}

func TestPollingForAPartitionHasUnknownPartners(t *testing.T) {
	for call, want := range map[string]bool{"MPI_Parrived": true, "MPI_Test": false} {
		r := newRawRank(0, 1, "n", trueClock)
		r.call(call, 20, 900, func() { r.put(raw.Misses, 40) })
		tr, err := openRecording(t, recordingOf(r))
		check(t, err)
		partners := tr.Select(func(eventType uint32) bool { return eventType == extrae.Partners })
		isUnknown := false
		check(t, each(tr.Events(t.Context(), 0, 0, partners), func(e trace.Event) { isUnknown = e.Value == extrae.UnknownPartners }))
		if isUnknown != want {
			t.Errorf("the partners of %s are unknown: %t, want %t", call, isUnknown, want)
		}
	}
}

func TestARecordingGetsItsNamesOnceItsProgramIsBack(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the program must be an ELF file")
	}
	const moduleKind, frameKind, executable = 1, 2, "/bin/sh"
	parser.TreatAsLarge(t)
	folder := t.TempDir()
	t.Setenv("PRVLENS_CACHE", filepath.Join(folder, "cache"))
	program := filepath.Join(folder, "app")
	stat, err := os.Stat(executable)
	check(t, err)
	r := newRawRank(0, 1, "n", trueClock)
	r.put(moduleKind, uint64(stat.Size()), uint64(stat.ModTime().Unix()), uint64(len(program)))
	r.stream = append(r.stream, program...)
	r.put(frameKind, 0, 1, 0x100)
	r.put(raw.Sample, r.step(20), 2)
	check(t, os.CopyFS(folder, recordingOf(r)))

	lacksNames := func() bool {
		tr, err := parser.Open(t.Context(), filepath.Join(folder, anchor), parser.Options{})
		check(t, err)
		defer tr.Close()
		return strings.Contains(fmt.Sprint(tr.Warnings), "its functions have no names")
	}
	before := lacksNames()
	check(t, os.Symlink(executable, program))
	with := lacksNames()
	check(t, os.Remove(program))
	if after := lacksNames(); !before || with || after {
		t.Errorf("names are missing before, with and after the program: %t, %t, %t; want that only before", before, with, after)
	}
}

func TestRecordingWithAFileTooFewOrTooMany(t *testing.T) {
	files := recordingOf(oneMessage()...)
	files["r.recording/p0 copy.facts"] = files["r.recording/p0.facts"]
	for _, stray := range []string{"._p0.facts", "p0.0.bak", "notes.txt", "core.17", "old/p0.facts"} {
		files["r.recording/"+stray] = &fstest.MapFile{Data: []byte("no records\n")}
	}
	tr, err := openRecording(t, files)
	check(t, err)
	if tr.Counts.Messages != 1 || len(tr.Warnings) > 0 {
		t.Errorf("among stray files, %d messages and the warnings %q", tr.Counts.Messages, tr.Warnings)
	}
	delete(files, "r.recording/p1.0")
	tr, err = openRecording(t, files)
	check(t, err)
	if !strings.Contains(strings.Join(tr.Warnings, "\n"), "lacks the files of rank 1") {
		t.Errorf("without a stream, the warnings are %q", tr.Warnings)
	}
}

func TestRecordingsThatAreRefused(t *testing.T) {
	for file, c := range map[string]struct{ text, says string }{
		anchor:                 {"prvlens recording 2\n", "r.prvrec:1: has version 2 of the format, and this prvlens reads up to version 1; open it with a newer"},
		"r.recording/p0.facts": {"prvlens facts 1\nstart soon\n", "p0.facts:2: start needs 2 whole numbers"},
		"r.recording/p1.0":     {"#Paraver\n", "p1.0: does not begin with"},
	} {
		files := recordingOf(oneMessage()...)
		files[file].Data = []byte(c.text)
		_, err := openRecording(t, files)
		wantError(t, err, c.says)
	}
	_, err := openRecording(t, recordingOf())
	wantError(t, err, "no process has been recorded")
}

// TestVersion1Recordings opens some that the first release's recorder wrote. They must never be made anew.
func TestVersion1Recordings(t *testing.T) {
	for name, want := range map[string]struct {
		counts, warning string
	}{
		"calls":  {`"MPICH Version: 4.0.2", 3 ranks, 3 threads, 96 messages, 1006 states, 683753826 ns`, ""},
		"teams":  {`"", 1 ranks, 3 threads, 0 messages, 964 states, 61688338 ns`, ""},
		"totals": {`"MPICH Version: 4.0.2", 2 ranks, 2 threads, 0 messages, 27 states, 405660558 ns`, "only totals"},
		"hung":   {`"Open MPI v4.1.4", 3 ranks, 3 threads, 9 messages, 99 states, 572915699 ns`, "was killed"},
	} {
		tr, err := parser.Open(t.Context(), tracetest.Path("testdata/recordings/"+name+".recording"), parser.Options{})
		check(t, err)
		defer tr.Close()
		counts := fmt.Sprintf("%q, %d ranks, %d threads, %d messages, %d states, %d ns",
			tr.Job.MPI, len(tr.Job.Ranks), tr.Count(trace.Thread), tr.Counts.Messages, tr.Counts.States, tr.End)
		// Their programs are gone. The events are not counted, since the names of stacks depend on this machine's libraries.
		warnings := slices.DeleteFunc(slices.Clone(tr.Warnings), func(w string) bool { return strings.Contains(w, "has changed since the run") })
		isAsWanted := want.warning == "" && len(warnings) == 0 || len(warnings) == 1 && want.warning != "" && strings.Contains(warnings[0], want.warning)
		if counts != want.counts || !isAsWanted {
			t.Errorf("%s has %s and the warnings %q; want %s and %q", name, counts, warnings, want.counts, want.warning)
		}
	}
}

func TestTheRecorderAndItsReaderNumberAlike(t *testing.T) {
	header, err := os.ReadFile(tracetest.Path("internal/app/record/recorder/format.h"))
	check(t, err)
	source, err := os.ReadFile("../internal/base/raw/records.go")
	check(t, err)
	plain := strings.NewReplacer("_", "").Replace
	for prefix, first := range map[string]string{"KIND": "end Kind = iota", "CLASS": "Frame Class = iota", "ORIGIN": "Listed +Origin = iota"} {
		block := regexp.MustCompile(`(?s)\t` + first + `.*?\n\)`).Find(source)
		names := regexp.MustCompile(`(?m)^\t(\w+)`).FindAllSubmatch(block, -1)
		constants := regexp.MustCompile(prefix+`_(\w+) = (\d+)`).FindAllSubmatch(header, -1)
		if len(constants) == 0 {
			t.Fatalf("format.h has no %s", prefix)
		}
		for _, constant := range constants {
			number := slices.IndexFunc(names, func(name [][]byte) bool { return strings.EqualFold(string(name[1]), plain(string(constant[1]))) })
			if fmt.Sprint(number) != string(constant[2]) {
				t.Errorf("%s, but the reader has %d", constant[0], number)
			}
		}
	}
}

// FuzzRecording checks that any raw files give an error that names one, or a trace that has what it counts.
func FuzzRecording(f *testing.F) {
	ranks := oneMessage()
	f.Add(ranks[0].facts, ranks[0].stream, ranks[1].stream)
	for _, name := range []string{"calls", "teams", "totals", "hung"} {
		folder := tracetest.Path("testdata/recordings/" + name + ".recording")
		paths, err := filepath.Glob(filepath.Join(folder, "*.[01]"))
		check(f, err)
		read := func(path string) []byte {
			data, err := os.ReadFile(path)
			check(f, err)
			return data
		}
		f.Add(strings.Replace(ranks[0].facts, "host n", "host other\nperiod 1000", 1), read(paths[0]), read(paths[1]))
	}
	f.Fuzz(func(t *testing.T, facts string, first, second []byte) {
		files := recordingOf(&rawRank{facts: facts, stream: first}, &rawRank{facts: ranks[1].facts, stream: second})
		files["r.recording/p0.1"] = files["r.recording/p1.0"]
		tr, err := openRecording(t, files)
		if err != nil && (!strings.HasPrefix(err.Error(), "r.recording/") || strings.Contains(err.Error(), "runtime error")) {
			t.Fatalf("the error %q does not name a file", err)
		}
		if err == nil {
			countedRecords(t, tr)
		}
	})
}
