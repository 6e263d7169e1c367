package inspect

import (
	"encoding/json"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
	"github.com/prvlens/prvlens/internal/app/live/snapshot"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
)

// The stacks that the looks of the tests refer to.
const (
	inRecv = iota
	atLine5
	atLine6
)

var testStacks = []stack.Stack{
	inRecv:  {{Function: "MPI_Recv"}, {Function: "main", File: "a.c", Line: 20}},
	atLine5: {{Function: "solve", File: "a.c", Line: 5}, {Function: "main", File: "a.c", Line: 21}},
	atLine6: {{Function: "solve", File: "a.c", Line: 6}, {Function: "main", File: "a.c", Line: 21}},
}

// historyOf returns that of a rank 0, with some looks at it.
func historyOf(looks ...rankReply) *history {
	h := newHistory(map[int]int{0: 100})
	for _, look := range looks {
		h.add(time.Time{}, []reply{{Stacks: testStacks, Ranks: []rankReply{look}}})
	}
	return h
}

func TestStuckOrSlow(t *testing.T) {
	inCall := func(variables uint64) rankReply { return rankReply{Threads: []int{inRecv}, Variables: variables} }
	asleep := rankReply{Threads: []int{atLine5}}
	running := rankReply{Threads: []int{atLine5}, IsRunning: true}
	stopped := rankReply{Threads: []int{atLine5}, State: snapshot.Stopped}
	for _, c := range []struct {
		looks           []rankReply
		verdict, motion string
		confirmsRecv    bool
	}{
		{[]rankReply{inCall(1), inCall(1), inCall(1)}, "at one call of MPI", "here at every look", true},
		{[]rankReply{inCall(1), inCall(2), inCall(2)}, "at one call of MPI", "here at every look", true},
		{[]rankReply{inCall(1), inCall(2), inCall(3)}, "Every rank moved", "repeated this call, as the callers' variables kept changing", false},
		{[]rankReply{running, inCall(1)}, "Every rank moved", "moved", false},
		{[]rankReply{running, running}, "a loop that never ends", "running here at every look", false},
		{[]rankReply{asleep, asleep}, "a long wait for a lock", "asleep here at every look", false},
		{[]rankReply{asleep, running}, "rank 0 at one place outside MPI", "here at every look", false},
		{[]rankReply{stopped, stopped}, "rank 0 at one place outside MPI", "here at every look", false},
		{[]rankReply{running, {Threads: []int{atLine6}}}, "Every rank moved", "moved within solve", false},
		{[]rankReply{{Problem: "it did not stop"}, inCall(1), inCall(1)}, "Too few of the looks", "", true},
		{[]rankReply{inCall(1)}, "One look cannot tell", "", true},
	} {
		h := historyOf(c.looks...)
		r := newReport(&liveJob{pids: map[int]int{0: 100}}, h, nil)
		if got := verdict(r); !strings.Contains(got, c.verdict) {
			t.Errorf("%v: the verdict is %q, want %q in it", c.looks, got, c.verdict)
		}
		if got := r.Groups[0].motion(); got != c.motion {
			t.Errorf("%v: the motion is %q, want %q", c.looks, got, c.motion)
		}
		if got := h.Confirms(0, "MPI_Recv"); got != c.confirmsRecv {
			t.Errorf("%v: a recorded MPI_Recv is confirmed: %v", c.looks, got)
		}
	}
}

func TestRanksOfASilentNodeAreNotJudged(t *testing.T) {
	look := rankReply{Threads: []int{inRecv}}
	r := newReport(&liveJob{Job: ranks.Job{Size: 3}, pids: map[int]int{0: 100}, silentNodes: 1}, historyOf(look, look), nil)
	r.Verdict = verdict(r)
	for _, want := range []string{"1 of 3 ranks", "Every rank that was read", "No stack of ranks 1-2", "1 node of the job did not answer"} {
		if !strings.Contains(r.Text(0), want) {
			t.Errorf("%q is not in:\n%s", want, r.Text(0))
		}
	}
}

func TestRepliesAmongOtherOutput(t *testing.T) {
	want := reply{Number: 1, Host: "n1", Stacks: testStacks, Ranks: []rankReply{{Rank: 4, Threads: []int{atLine6}}}}
	text, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	lines := []string{
		"0: Welcome to n1",
		"0: " + string(text[:40]),
		`1: {"Number":1,"Ranks":[{"Threads":[7]}]}` + endOfReply,
		`2: {"Number":` + endOfReply,
		"0: " + string(text[40:]) + endOfReply,
		`2: {"Number":1,`,
	}
	var got []reply
	readReplies(strings.NewReader(strings.Join(lines, "\n")), func(r reply) { got = append(got, r) })
	if !reflect.DeepEqual(got, []reply{want}) {
		t.Errorf("got %v, want only %v", got, want)
	}
}

// Benchmark64Ranks does what prvlens stacks does by default, on a deadlock whose ranks spin at the usual priority.
func Benchmark64Ranks(b *testing.B) {
	const size = 64
	for _, mpi := range []mpitest.MPI{mpitest.OpenMPI, mpitest.MPICH} {
		b.Run(string(mpi), func(b *testing.B) {
			pid := mpitest.Start(b, size, exec.Command(mpi.Tool(b, "mpirun"), "-n", strconv.Itoa(size), mpi.Build(b, "deadlock.c")))
			var pause float64
			for b.Loop() {
				r, err := Inspect(b.Context(), Request{Target: Target{PID: pid}, Looks: DefaultLooks, Interval: DefaultInterval})
				if err != nil || len(r.Processes) != size || len(r.Unread) > 0 {
					b.Fatal(r, err)
				}
				pause = max(pause, r.Pause)
			}
			b.ReportMetric(1000*pause, "ms-longest-pause")
		})
	}
}
