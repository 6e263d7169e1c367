package diagnosis

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/trace"
)

const (
	sends     = "50100001:8:50100002:0:50100004:1"
	receives  = "50100001:0:50100002:8:50100004:1"
	exchanges = "50100001:8:50100002:8:50100004:1"
	isRoot    = "50100003:1"
)

func TestPatterns(t *testing.T) {
	for name, c := range map[string]struct {
		write func(*script)
		want  map[string][]int
		note  string
	}{
		"late sender": {write: func(s *script) {
			s.call(0, "Send", 50, 52)
			s.call(1, "Recv", 10, 55)
			s.message(0, 1, 50, 10, 55, 8)
		}, want: map[string][]int{"late-sender": {0, 40, 0}}},
		"late sender without labels": {write: func(s *script) {
			s.noLabels = true
			s.call(0, "Send", 50, 52)
			s.call(1, "Recv", 10, 55)
			s.message(0, 1, 50, 10, 55, 8)
		}, want: map[string][]int{"late-sender": {0, 40, 0}}},
		"Waitall waits once, from its own entry": {write: func(s *script) {
			s.call(0, "Isend", 50, 51)
			s.call(2, "Isend", 70, 71)
			s.call(1, "Irecv", 1, 2)
			s.call(1, "Irecv", 2, 3)
			s.call(1, "Waitall", 20, 75)
			s.message(0, 1, 50, 2, 75, 8)
			s.message(2, 1, 70, 3, 75, 8)
		}, want: map[string][]int{"late-sender": {0, 50, 0}}},
		"Test never waits": {write: func(s *script) {
			s.call(0, "Isend", 50, 51)
			s.call(1, "Test", 40, 55)
			s.message(0, 1, 50, 40, 55, 8)
		}},
		"wrong order": {write: func(s *script) {
			s.call(0, "Send", 50, 51)
			s.call(2, "Send", 5, 6)
			s.call(1, "Recv", 10, 55)
			s.call(1, "Recv", 55, 57)
			s.message(0, 1, 50, 10, 55, 8)
			s.message(2, 1, 5, 55, 57, 8)
		}, want: map[string][]int{"late-sender": {0, 40, 0}, "wrong-order": {0, 40, 0}}},
		"late receiver, but not of a send that has returned": {write: func(s *script) {
			s.call(0, "Ssend", 10, 45)
			s.call(2, "Send", 10, 12)
			s.call(1, "Recv", 40, 44)
			s.call(1, "Recv", 50, 52)
			s.message(0, 1, 10, 40, 44, 8)
			s.message(2, 1, 10, 50, 52, 8)
		}, want: map[string][]int{"late-receiver": {30, 0, 0}}},
		"barrier, N x N and finalize": {write: func(s *script) {
			s.everyone("Barrier", 31, 10, 30, 20)
			s.everyone("Allreduce", 61, 60, 40, 45)
			s.everyone("Finalize", 91, 70, 80, 90)
		}, want: map[string][]int{"wait-at-barrier": {20, 0, 10}, "wait-at-nxn": {0, 20, 15}, "wait-at-finalize": {20, 10, 0}}},
		"late broadcast": {write: func(s *script) {
			s.call(0, "Bcast", 10, 32, receives)
			s.call(1, "Bcast", 30, 31, sends, isRoot)
			s.call(2, "Bcast", 50, 51, receives)
		}, want: map[string][]int{"late-broadcast": {20, 0, 0}}},
		"early reduce waits for the last sender, with a root known by its bytes": {write: func(s *script) {
			s.call(0, "Reduce", 20, 21, sends)
			s.call(1, "Reduce", 10, 52, receives)
			s.call(2, "Reduce", 50, 51, sends)
		}, want: map[string][]int{"early-reduce": {0, 40, 0}}},
		"early scan, in the communicator's own order": {write: func(s *script) {
			s.communicators = []string{"c:1:1:3:3:2:1"}
			s.everyone("Scan", 61, 10, 60, 30)
		}, want: map[string][]int{"early-scan": {50, 0, 0}, "late-member": {0, 0, 30}}},
		"only members count": {write: func(s *script) {
			s.communicators = []string{"c:1:5:2:3:1"}
			s.call(0, "Barrier", 10, 31, "50100004:5")
			s.call(2, "Barrier", 30, 31, "50100004:5")
		}, want: map[string][]int{"wait-at-barrier": {20, 0, 0}}},
		"a collective of no bytes need not wait": {write: func(s *script) {
			for rank := range int64(3) {
				s.call(int(rank), "Allreduce", 10*rank, 10*rank+5, "50100001:0:50100002:0")
			}
		}},
		"but the times may show that it did": {write: func(s *script) {
			for rank := range 3 {
				s.call(rank, "Allreduce", int64(10*rank), 21, "50100001:0:50100002:0")
			}
		}, want: map[string][]int{"wait-at-nxn": {20, 10, 0}}},
		"a member that gives no bytes need not be waited for": {write: func(s *script) {
			s.call(0, "Allgatherv", 10, 11, exchanges)
			s.call(1, "Allgatherv", 10, 11, receives)
			s.call(2, "Allgatherv", 50, 51, receives)
			s.everyone("Barrier", 61, 20, 20, 60)
		}, want: map[string][]int{"wait-at-barrier": {40, 40, 0}}},
		"no root": {write: func(s *script) { s.everyone("Bcast", 31, 10, 20, 30) }, want: map[string][]int{"late-member": {20, 10, 0}}},
		"a collective cut off at the start": {write: func(s *script) {
			s.call(1, "Allreduce", 2, 5, "50100004:1")
			s.everyone("Allreduce", 41, 10, 20, 40)
		}, want: map[string][]int{"wait-at-nxn": {30, 20, 0}}, note: "missing from 1 collective"},
		"a collective cut off at the end": {write: func(s *script) {
			s.communicators = []string{"c:1:1:3:1:2:3"}
			s.everyone("Barrier", 100, 10, 20)
		}, note: "ends with 2 threads inside MPI"},
		"clocks out of step": {write: func(s *script) {
			s.call(0, "Send", 50, 52)
			s.call(1, "Recv", 10, 45)
			s.message(0, 1, 50, 10, 45, 8)
		}, want: map[string][]int{"late-sender": {0, 35, 0}}, note: "corrected, by up to 5 µs"},
		"no messages":    {write: func(s *script) { s.call(1, "Recv", 10, 45) }, note: "no messages"},
		"no MPI":         {write: func(*script) {}, note: "no MPI calls"},
		"never returned": {write: func(s *script) { s.event(0, 10, "60000019:2") }, note: "exit is missing from 1 visit"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(3, 100)
			c.write(s)
			r := whole(t, s.analyze(t))
			if got := waited(r); len(got)+len(c.want) > 0 && !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
			if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, c.note) {
				t.Errorf("no %q among the notes:\n%s", c.note, notes)
			}
		})
	}
}

func TestPollingForACollectiveIsBlamedOnItsLastMember(t *testing.T) {
	s := newScript(2, 100)
	s.lines = []string{"#prvlens job {}"}
	s.call(0, "Iallreduce", 10, 11, exchanges)
	s.call(0, "Test", 12, 59)
	s.call(0, "Test", 60, 61, "50100101:50000")
	s.call(1, "Iallreduce", 58, 59, exchanges)
	s.call(1, "Test", 60, 61, "50100101:2000")
	const want = "in MPI_Test for rank 1"
	if got := whole(t, s.analyze(t)).Findings[0].Text; !strings.Contains(got, want) {
		t.Errorf("the finding is %q, want %q in it", got, want)
	}
}

// chain has rank 0 delay rank 1, which then delays rank 2.
func chain() *script {
	s := newScript(3, 100)
	s.function(0, "kernel", 10, 50)
	s.call(0, "Send", 50, 51)
	s.call(1, "Recv", 10, 50, "70000001:2:80000001:1:70000002:1")
	s.message(0, 1, 50, 10, 50, 8)
	s.call(1, "Send", 60, 61)
	s.call(2, "Recv", 20, 60)
	s.message(1, 2, 60, 20, 60, 8)
	s.everyone("Finalize", 99, 97, 97, 98)
	return s
}

func TestFindingsAndRootCause(t *testing.T) {
	r := whole(t, chain().analyze(t))
	i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Line == 24 })
	if f := r.Findings[i]; f.Text != "rank 1 waits 40 µs in MPI_Recv (solve.c:24) for rank 0" || f.Path != "main/solve/MPI_Recv" ||
		!strings.Contains(f.Why, "Rank 0 computes longer in kernel") || f.Worst[0].Span != (trace.Span{From: 10, To: 50}) || r.Healthy {
		t.Errorf("got %+v", f)
	}
	if c := r.Causes[0]; c.Rank != 0 || c.Path != "main/kernel" {
		t.Errorf("the first cause is %+v", c)
	}
	near(t, "its direct cost", r.Causes[0].Direct, 40e-6, 1e-12)
	near(t, "its whole cost", r.Causes[0].Seconds, 80e-6, 2e-6)
}

func TestCriticalPath(t *testing.T) {
	a := chain().analyze(t)
	leg := func(thread int, from, to int64) waits.Leg {
		return waits.Leg{Thread: thread, Span: trace.Span{From: from, To: to}}
	}
	if want := []waits.Leg{leg(0, 0, 50), leg(1, 50, 60), leg(2, 60, 100)}; !slices.Equal(criticalPath(a), want) {
		t.Errorf("got %v, want %v", criticalPath(a), want)
	}
	r := must(a.Report(t.Context(), trace.Span{From: 20, To: 60}))
	if f := r.Critical[0]; f.Name != "kernel" || f.Share != 0.75 {
		t.Errorf("the first function is %+v", f)
	}
	if got, want := waited(r)["late-sender"], []int{0, 30, 40}; !slices.Equal(got, want) {
		t.Errorf("the waits in the span are %v, want %v", got, want)
	}
}

func TestThreadsThatSeemToWaitInACircle(t *testing.T) {
	s := newScript(2, 100)
	for rank := range 2 {
		s.call(rank, "Recv", 10, 50)
		s.call(rank, "Send", 60, 61)
		s.message(rank, 1-rank, 60, 10, 50, 8)
	}
	a := s.analyze(t)
	if first := criticalPath(a)[0]; first.From != 0 || *whole(t, a).Efficiency.Transfer > 1 {
		t.Errorf("the critical path is %v", criticalPath(a))
	}
}

func TestOpenMP(t *testing.T) {
	s := newScript(1, 100)
	s.threads = 2
	s.event(0, 20, "60000001:3")
	s.event(0, 20, "60000018:4")
	s.event(1, 20, "60000018:4")
	s.state(1, 0, 20, 2)
	s.event(0, 30, "60000005:1") // in which it runs a task for 5
	s.state(0, 30, 35, 5)
	s.state(0, 40, 50, 5)
	s.event(0, 50, "60000005:0")
	s.event(1, 50, "60000005:1:60000005:0")
	s.event(0, 50, "60000007:3:60000007:6")
	s.event(1, 51, "60000007:3")
	s.state(1, 51, 58, 5)
	s.event(0, 57, "60000007:5")
	s.event(1, 58, "60000007:6")
	s.event(0, 60, "60000018:0")
	s.state(0, 60, 70, 7)
	s.event(1, 70, "60000018:0")
	s.state(1, 70, 100, 0)
	s.event(0, 70, "60000001:0")
	r := whole(t, s.analyze(t))
	// The brief stay before the task is overhead, and so is taking the lock once it is free.
	want := map[string][]int{"omp-barrier": {10}, "omp-lock": {6}, "omp-join": {10}, "idle-threads": {50}}
	if got := waited(r); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	// The master computes 50 alone and 25 in the region, and the worker 43.
	near(t, "OpenMP efficiency", *r.Efficiency.OpenMP.Parallel, 0.59, 1e-9)
	near(t, "region efficiency", *r.Efficiency.OpenMP.Region, 0.84, 1e-9)
}

func TestReplay(t *testing.T) {
	for size, want := range map[int64]float64{8: 0.8, 1 << 20: 0.9} {
		s := newScript(2, 100)
		s.call(0, "Send", 10, 60) // a small one would return at once, and a large one at 50
		s.call(1, "Recv", 50, 70)
		s.message(0, 1, 10, 50, 70, size)
		e := whole(t, s.analyze(t)).Efficiency
		near(t, "transfer", *e.Transfer, want, 1e-9)
		near(t, "the product of the factors", *e.LoadBalance**e.Serialisation**e.Transfer, *e.Parallel, 1e-9)
		near(t, "parallel efficiency", *e.Parallel, 0.65, 1e-9)
	}
}

func TestCountersOfUsefulTime(t *testing.T) {
	s := newScript(1, 100)
	s.call(0, "Barrier", 40, 50)
	s.event(0, 40, "42000050:160000:42000059:80000")
	s.event(0, 50, "42000050:999999:42000059:1")
	e := whole(t, s.analyze(t)).Efficiency
	near(t, "IPC", *e.IPC, 2, 1e-9)
	near(t, "GHz", *e.GHz, 2, 1e-9)
}

func TestMoments(t *testing.T) {
	s := newScript(4, 100)
	s.communicators = []string{"c:1:1:4:1:2:3:4"}
	s.call(0, "Isend", 5, 6)
	s.call(2, "Send", 30, 31)
	s.call(1, "Recv", 10, 32)
	s.call(1, "Recv", 32, 33)
	s.message(2, 1, 30, 10, 32, 8)
	s.message(0, 1, 5, 32, 33, 4096)
	s.everyone("Barrier", 100, 50, 60, 70)
	s.call(3, "Recv", 40, 100, "70000001:3:80000001:2:70000002:1")
	a := s.analyze(t)
	for time, wants := range map[int64][]string{
		20: {"ranks 0, 2-3|Computing|main", "rank 1 waits in MPI_Recv for rank 2", "rank 0 to rank 1: 4,096 bytes, sent 15 µs ago"},
		100: {
			"rank 3|In MPI|main > halo > MPI_Recv (a_very_long_name.c:7)",
			"ranks 0-2 wait in MPI_Barrier for rank 3, which the trace never shows there", "rank 3 waits in MPI_Recv (a_very_long_name.c:7) until the trace ends",
		},
	} {
		var text string
		for _, section := range must(a.At(t.Context(), time)).Sections() {
			for _, line := range section.Lines {
				text += strings.Join(line, "|") + "\n"
			}
		}
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("at %d, no %q in\n%s", time, want, text)
			}
		}
	}
}
