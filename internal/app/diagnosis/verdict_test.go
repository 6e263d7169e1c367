package diagnosis

import (
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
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
