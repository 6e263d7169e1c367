package semantic_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
)

var update = flag.Bool("update", false, "rewrite docs/functions.md")

const regenerate = "go test ./semantic -run Manual -update"

func TestManualIsCurrent(t *testing.T) {
	path := tracetest.Path("docs/functions.md")
	want := manual()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/functions.md is out of date; run %s", regenerate)
	}
}

const manualHead = `# Functions and statistics

<!-- Generated from the tables in the code by: ` + regenerate + ` -->

A window turns records into a row of bursts for each object of its level:

    records -> filter -> thread function -> compose
        -> task -> compose -> appl -> compose -> workload -> compose    (processes)
        -> cpu  -> compose -> node -> compose -> system   -> compose    (resources)
        -> top composes

Names are those of cfg files. A parameter is a list of numbers, shown here with its default. "If" means 0 otherwise,
and so does a division by 0. Times are in the window's unit. A function marked with * has history: it is computed
from the start of the trace, whatever the range. [paraver.md](paraver.md) lists the differences from Paraver.
`

var slotSections = []struct {
	slot        semantic.Slot
	title, lead string
}{
	{semantic.ThreadSlot, "Thread functions", "Each state, event or message record that the function looks at, and the filter passes, opens a burst.\n" +
		"A gap between states counts as state 0. Equal neighbours are not merged. The first is the default."},
	{semantic.CPUSlot, "CPU functions", "These compute a CPU from the threads that run on it. The first is the default."},
	{semantic.GroupSlot, "Level functions", "These compute a task, application, workload, node or system from its children. The first is the default."},
	{semantic.ComposeSlot, "Compose functions", "These change the bursts of one row, after any level or on top. The first is the default."},
	{semantic.DerivedSlot, "Operations of derived windows", "These combine two windows, A and B, at the level of the finer one. Each operand has a factor, and a shift\n" +
		"that gives each burst the value of a later or an earlier one. B falls where it becomes smaller."},
}

// manual returns the text of docs/functions.md.
func manual() string {
	var b strings.Builder
	row := func(cells ...string) { fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | ")) }
	section := func(title, lead string, columns ...string) {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n\n", title, lead)
		row(columns...)
		b.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
	}
	code := func(name string) string { return "`" + name + "`" }
	statistics := func(ofMessages bool) {
		for _, s := range analyzer.Statistics() {
			if s.Messages == ofMessages {
				row(code(s.Name), s.Help)
			}
		}
	}

	b.WriteString(manualHead)
	for _, s := range slotSections {
		section(s.title, s.lead, "Name", "Value")
		for _, f := range semantic.Functions(s.slot) {
			name := code(f.Name)
			if f.HasHistory() {
				name += ` \*`
			}
			row(name, f.Help+describeParams(f.Params))
		}
	}
	section("Statistics of bursts", "A table cuts each row at every edge of its windows. The control window's value chooses the column, the 3-D\n"+
		"window's the plane, and the data window's is what is measured. Empty bursts do not count.", "Name", "Cell")
	statistics(false)
	section("Statistics of messages", "The columns are the partners. A message counts if it passes the control window's filter.", "Name", "Cell")
	statistics(true)
	section("Measures of the 1-D analyzer", "`prvlens table TRACE VIEW --stats LIST` prints these for each row, over the range. Bursts are clipped to it;\n"+
		"messages and events count if they pass the window's filter.", "Name", "Value")
	for _, m := range analyzer.Measures() {
		row(code(m.Name), m.Help)
	}
	b.WriteString("\nA column may also be a formula of measures, earlier columns, numbers, `+ - * /`, `abs`, `sqrt`, `log`, `pow`,\n" +
		"`min` and `max`:\n\n    prvlens table run.prv useful --stats 'bursts,busy=100*nonzero_time/duration'\n")
	return b.String()
}

func describeParams(params []semantic.Param) (text string) {
	for _, p := range params {
		text += fmt.Sprintf(" *%s* %.6g", p.Name, p.Default)
	}
	return text
}
