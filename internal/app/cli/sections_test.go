package cli

import (
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
)

func TestLongLinesBreakBelowTheirColumn(t *testing.T) {
	sections := []diagnosis.Section{{Title: "Findings", Lines: [][]string{
		{"1.", "3 µs", "Late sender: rank 1 waits for rank 0, which computes longer."},
		{"2.", "1 µs", "File I/O."},
	}}}
	const heading = "Ranks compute 52% of the time; 47% goes to waiting."
	for width, want := range map[int]string{
		0: heading + `

Findings
  1.  3 µs  Late sender: rank 1 waits for rank 0, which computes longer.
  2.  1 µs  File I/O.
`,
		42: `Ranks compute 52% of the time; 47% goes to
waiting.

Findings
  1.  3 µs  Late sender: rank 1 waits for
            rank 0, which computes longer.
  2.  1 µs  File I/O.
`,
	} {
		if got, err := setSections(heading, sections, width); err != nil || got != want {
			t.Errorf("in %d columns, got %v and\n%s", width, err, got)
		}
	}
}
