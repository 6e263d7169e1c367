package parser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const unsorted = ": the records are not sorted by time, which can make a large trace slow; prvlens convert writes a sorted copy that is fast"

func eventsAt(times ...int) string {
	var text strings.Builder
	for _, time := range times {
		fmt.Fprintf(&text, "2:1:1:1:1:%d:9:1\n", time)
	}
	return text.String()
}

func TestWarningOfAnUnsortedTrace(t *testing.T) {
	rising := make([]int, 100_000) // These make several pieces.
	for i := range rising {
		rising[i] = 1000 + i
	}
	falling := slices.Clone(rising)
	slices.Reverse(falling)

	for name, c := range map[string]struct {
		times    []int
		unsorted bool
	}{
		"sorted":               {rising, false},
		"slightly late":        {[]int{1000, 950, 2000, 1950}, false},
		"a few strays at last": {slices.Concat(rising, []int{5, 6, 7}), false},
		"reversed":             {falling, true},
		"halves swapped":       {slices.Concat(rising[50_000:], rising[:50_000]), true},
	} {
		warnings := mustOpen(t, header+eventsAt(c.times...)).Warnings
		if got := len(warnings) == 1 && strings.HasSuffix(warnings[0], unsorted); got != c.unsorted || len(warnings) > 1 {
			t.Errorf("%s: got the warnings %q", name, warnings)
		}
	}
	wantLines(t, mustOpen(t, header+eventsAt(300, 100, 1200)).Warnings, "t.prv:3"+unsorted)
}

func TestThreadAfterThreadIsNotUnsorted(t *testing.T) {
	wantLines(t, mustOpen(t, header+eventsAt(100, 900)+"2:1:1:1:2:100:9:1\n").Warnings)
}

func TestIndexKeepsTheWarnings(t *testing.T) {
	s := newSite(t)
	text := largeText() + strings.Repeat(eventsAt(1_000_000), 20_000)
	s.write(text)
	s.writeBeside("large.pcf", "EVENT_TYPE\n0 9 Thing\nVALUES\n2\n")
	for _, parsed := range []bool{true, false} {
		wantLines(t, s.want(text, parsed).Warnings,
			s.path+":30002"+unsorted,
			strings.TrimSuffix(s.path, "prv")+"pcf:4: value 2 has no name; line skipped")
	}
}
