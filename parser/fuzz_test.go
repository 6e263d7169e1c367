package parser_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/tracetest"
)

var largeCount = regexp.MustCompile(`[:,(]\d{5,}`)

// FuzzOpen checks that any files give an error or a trace that has what it
// counts, and whose records, written out again, are sound and read the same.
func FuzzOpen(f *testing.F) {
	for seed := range uint64(3) {
		first, body, _ := strings.Cut(tracetest.Random(seed).String(), "\n")
		f.Add(strings.Replace(first, "000_ns", "_ns", 1), body, "")
	}
	f.Add(header, "c:1:1:2:1:2\n1:9:1:1:1:5:-1:1\r\n2:1:1:1:2:5:7:-3:8\n#\n3:1:1:1:1:5:6:3:1:2:1:2:1:-1:0", "LEVEL THREAD SIZE 2\na\n")
	f.Add("#Paraver ():1:0:2:1(1:0),0:1(2:0),1", "2:0:2:1:2:1:1:18446744073709551615\n", "EVENT_TYPE\n0 1 a\nVALUES\n1 b\nPRECISION 1\nSTATES_COLOR\n1 {1,2,3}")
	f.Fuzz(func(t *testing.T, first, body, companion string) {
		first = strings.TrimSpace(first)
		if largeCount.MatchString(strings.Join(strings.Fields(first), "")) || !strings.HasPrefix(first, "#") || strings.Contains(first, "\n") {
			t.Skip("want one header line, of a trace that is quick to walk")
		}
		tr, err := openText(t, first+"\n"+body, "t.pcf", companion, "t.row", companion)
		if err != nil {
			return
		}
		lines := records(t, tr)
		if c := tr.Counts; c.States+c.Events+c.Messages != int64(len(lines)) {
			t.Fatalf("counted %v, but read %d records", c, len(lines))
		}
		again := mustOpen(t, first+"\n"+strings.Join(lines, "\n")+"\n")
		wantLines(t, records(t, again), lines...)
	})
}
