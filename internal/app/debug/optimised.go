package debug

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/prvlens/prvlens/internal/app/debug/mi"
)

// askForCompiler has gdb print, among other lines, how the file of a rank's own frame was compiled.
func (r *rank) askForCompiler(at Rank) {
	if at.Own != noFrame {
		// A gdb that cannot tell only costs the user a warning.
		_, _ = r.ask(fmt.Sprintf(`-interpreter-exec --thread %d --frame %d console "info source"`, at.Thread, at.Own))
	}
}

// warnIfOptimised reads a line that gdb has printed. Some wrappers of MPI add -O2 unasked,
// and a rank then stands at a line with values that it has not computed yet.
func (r *rank) warnIfOptimised(printed mi.Record) {
	if flag := optimisationIn(printed.Text); flag != "" {
		r.session.change(func() {
			r.session.warn("The program was built with " + flag + ", so steps jump about, and values may be missing or out of date. Add -O0 for debugging.")
		})
	}
}

var optimisationFlag = regexp.MustCompile(` -O\w*`)

// optimisationIn returns the flag in gdb's line about a compiler, unless that keeps the program easy to debug.
func optimisationIn(line string) string {
	flags := optimisationFlag.FindAllString(line, -1)
	if !strings.HasPrefix(line, "Producer is ") || flags == nil {
		return ""
	}
	last := strings.TrimSpace(flags[len(flags)-1])
	if last == "-O0" || last == "-Og" {
		return ""
	}
	return last
}
