package diagnosis

import (
	"strings"
	"testing"
)

// skewedRun has rank 0 wait 600 for a late receiver in each of ten iterations. skew gives what rank 1's clock is ahead.
func skewedRun(t *testing.T, skew func(time int64) int64) *Report {
	s := newScript(2, 12_000_000)
	for i := range int64(10) {
		begin := 1_000_000 + i*1_000_000
		own := func(time int64) int64 { return begin + time + skew(begin) }
		s.call(0, "Ssend", begin, begin+602)
		s.call(1, "Recv", own(600), own(601))
		s.message(0, 1, begin, own(600), own(601), 8)
		s.call(0, "Barrier", begin+1000, begin+1002, "50100004:1")
		s.call(1, "Barrier", own(1000), own(1002), "50100004:1")
	}
	return whole(t, s.analyze(t))
}

func TestClocksAreCorrected(t *testing.T) {
	for name, skew := range map[string]func(int64) int64{
		"ahead":    func(int64) int64 { return 50 },
		"behind":   func(int64) int64 { return -400 },
		"far off":  func(int64) int64 { return 300_000 },
		"drifting": func(time int64) int64 { return time/20_000 - 100 },
	} {
		t.Run(name, func(t *testing.T) {
			r := skewedRun(t, skew)
			near(t, "the late receiver", totalOf(r, "late-receiver").Seconds, 6000e-6, 150e-6)
			near(t, "the wait at the barrier", totalOf(r, "wait-at-barrier").Seconds, 0, 150e-6)
			if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, "was corrected") {
				t.Error(notes)
			}
		})
	}
}

func TestClocksInStepStayAsTheyAre(t *testing.T) {
	r := skewedRun(t, func(int64) int64 { return 0 })
	near(t, "the late receiver", totalOf(r, "late-receiver").Seconds, 6000e-6, 1e-12)
	if notes := strings.Join(r.Notes, "\n"); strings.Contains(notes, "clocks") {
		t.Error(notes)
	}
}
