package parser_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// numbered repeats a format with the numbers from 1.
func numbered(format string, count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format, i+1)
	}
	return b.String()
}

func TestTracesBeyondALimit(t *testing.T) {
	// A zstd frame that asks for a window of 512 MB.
	hugeWindow := string([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 19 << 3, 9, 0, 0, '#'})
	for want, text := range map[string]string{
		"t.prv:1: header: the number of threads of task 1.1 must be a number from 1 to 4194304": "#Paraver ():1:0:1:1(4000000000:0)\n",
		"t.prv: the trace has more than 262144 event types":                                     header + numbered("2:1:1:1:1:0:%d:1\n", 1<<18+1),
		"t.prv:2: the communicators have more than 33554432 members":                            header + "c" + strings.Repeat(":", 1<<25) + "\n",
		"needs a window of more than 256 MB":                                                    hugeWindow,
		"t.prv:1: the lines end in CR alone":                                                    strings.ReplaceAll(header+aState, "\n", "\r"),
	} {
		_, err := openText(t, text)
		wantError(t, err, want)
	}
}

func TestLineWithTooManyEvents(t *testing.T) {
	tr := mustOpen(t, header+aState+"2:1:1:1:1:0"+strings.Repeat(":1:1", 1<<18+1)+"\n")
	wantLines(t, tr.Warnings, "t.prv:3: more than 262144 events on one line; line skipped")
}

func TestCompanionsBeyondALimit(t *testing.T) {
	const start = "STATES\n1 Busy\n"
	block := "EVENT_TYPE\n" + numbered("0 %d type\n", 3000)
	for want, text := range map[string]string{
		"t.pcf:3: the line is longer than 1 MB; the rest is ignored": start + string(bytes.Repeat([]byte("x"), 2<<20)),
		"the file has more than 4194304 labels":                      start + block + block + "VALUES\n" + strings.Repeat("1 value\n", 3000),
	} {
		tr := mustOpen(t, header+aState, "t.pcf", text)
		if len(tr.Warnings) != 1 || !strings.Contains(tr.Warnings[0], want) || tr.Labels.States[1] != "Busy" {
			t.Errorf("got the warnings %q and the states %v, want %q", tr.Warnings, tr.Labels.States, want)
		}
	}
}
