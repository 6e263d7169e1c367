package diagnosis

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

func TestVerdictNamesTimeWithoutTracing(t *testing.T) {
	s := newScript(2, 1000)
	s.state(0, 0, 600, 14)
	s.state(1, 0, 500, 14)
	s.everyone("Barrier", 801, 800, 800)
	a := s.analyze(t)
	if r := whole(t, a); r.Healthy || !strings.HasPrefix(r.Verdict, "Tracing was off for 55%") {
		t.Errorf("of the whole run: %s", r.Verdict)
	}
	if r := must(a.Report(t.Context(), trace.Span{From: 600, To: 1000})); !r.Healthy {
		t.Errorf("of the traced part: %s", r.Verdict)
	}
}

func TestRunWithoutItsMessagesIsNotCalledHealthy(t *testing.T) {
	s := newScript(2, 1000)
	s.call(0, "Send", 190, 200)
	s.call(1, "Recv", 50, 200)
	if r := whole(t, s.analyze(t)); r.Healthy || !strings.Contains(r.Verdict, "lacks the messages") {
		t.Error(r.Verdict)
	}
}

func TestGainThatSharingCannotReachSaysSo(t *testing.T) {
	whyWith := func(enters ...int64) string {
		s := newScript(len(enters), 1000)
		s.everyone("Barrier", 1000, enters...)
		return whole(t, s.analyze(t)).Findings[0].Why
	}
	// Without its extra work the run is 80% shorter, but the two ranks have 600 to do each.
	if why := whyWith(200, 999); !strings.Contains(why, "rather than removing it, saves at most 40%") {
		t.Error(why)
	}
	if why := whyWith(800, 800, 800, 800, 800, 800, 800, 999); strings.Contains(why, "Sharing") {
		t.Error(why)
	}
}

func TestCallThatMayBlockUnseenIsUnknown(t *testing.T) {
	s := newScript(2, 1000)
	s.call(0, "Comm_create_from_group", 100, 900)
	s.call(1, "Comm_create_from_group", 890, 900)
	near(t, "the unknown share", whole(t, s.analyze(t)).Time[run.Unknown], 0.405, 1e-9)
}

func TestRankThatHandsOutWorkIsExpectedToWait(t *testing.T) {
	s := newScript(3, 1000)
	for _, worker := range []int{1, 2} {
		sent := int64(490 * worker)
		s.call(worker, "Send", sent, sent+1)
		s.call(0, "Recv", sent-485, sent+2)
		s.message(worker, 0, sent, sent-485, sent+2, 8)
	}
	if why := whole(t, s.analyze(t)).Findings[0].Why; !strings.Contains(why, "Rank 0 hardly computes.") {
		t.Error(why)
	}
}

func TestLastStageOfAPipelineHasNoMoreWork(t *testing.T) {
	const rounds, stages, work = 3, 4, 100
	const round = stages*work + 5
	s := newScript(stages, rounds*round+10)
	s.everyone("Init", 1, 0, 0, 0, 0)
	for i := range int64(rounds) {
		begin := 5 + i*round
		for rank := range stages {
			start := begin + int64(rank)*work
			if rank > 0 {
				s.call(rank, "Recv", begin, start)
				s.message(rank-1, rank, start-1, begin, start, 8)
			}
			if rank < stages-1 {
				s.call(rank, "Send", start+work-1, start+work)
			}
			s.call(rank, "Barrier", start+work+1, begin+round-1, "50100004:1")
		}
	}
	findings := whole(t, s.analyze(t)).Findings
	if len(findings) < 2 {
		t.Fatalf("the findings are %v", findings)
	}
	for _, f := range findings {
		if strings.Contains(f.Why, "longer") {
			t.Error(f.Why)
		}
	}
}

func TestThreadThatOnlyListensPromisesNoGain(t *testing.T) {
	s := newScript(2, 1000)
	s.threads = 2
	for rank := range 2 {
		main, listener := 2*rank, 3-2*rank
		s.call(main, "Send", 990, 991)
		s.call(listener, "Recv", 5, 995)
		s.message(main, listener, 990, 5, 995, 8)
	}
	f := whole(t, s.analyze(t)).Findings[0]
	if *f.Gain > 0.01 || !strings.Contains(f.Why, "only listens") {
		t.Errorf("the gain is %v, and the reason %q", *f.Gain, f.Why)
	}
}

func TestCallWithAnUnknownPartnerIsUnknownThoughItSends(t *testing.T) {
	s := newScript(2, 1000)
	s.lines = []string{"#prvlens job {}"}
	s.call(0, "Sendrecv", 100, 900, fmt.Sprint(extrae.Partners, ":", extrae.UnknownPartners))
	s.call(1, "Recv", 890, 891)
	s.message(0, 1, 100, 890, 891, 8)
	near(t, "the unknown share", whole(t, s.analyze(t)).Time[run.Unknown], 0.4, 1e-9)
}

func TestMessageThatMovesOnlyInCallsIsPointedOut(t *testing.T) {
	whyWith := func(wait int64) string {
		s := newScript(2, 1000)
		s.call(0, "Isend", 10, 11)
		s.call(0, "Waitall", wait, wait+10)
		s.call(1, "Recv", 12, 810)
		s.message(0, 1, 10, 12, 810, 1<<20)
		return whole(t, s.analyze(t)).Findings[0].Why
	}
	if why := whyWith(800); !strings.Contains(why, "rank 0 computes at the other end") {
		t.Error(why)
	}
	if why := whyWith(900); strings.Contains(why, "other end") {
		t.Error(why)
	}
}
