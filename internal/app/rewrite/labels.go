package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

// pcfDefaults means nothing to Paraver any more, but other readers expect it.
const pcfDefaults = `DEFAULT_OPTIONS

LEVEL               THREAD
UNITS               NANOSEC
LOOK_BACK           100
SPEED               1
FLAG_ICONS          ENABLED
NUM_OF_STATE_COLORS 1000
YMAX_SCALE          37


DEFAULT_SEMANTIC

THREAD_FUNC          State As Is
`

// oneLine keeps a label of another format from breaking a line in two.
var oneLine = strings.NewReplacer("\r", " ", "\n", " ").Replace

// pcfText returns a .pcf file, or nothing if there are no labels.
func pcfText(labels *trace.Labels) []byte {
	if len(labels.States)+len(labels.Colors)+len(labels.Types) == 0 {
		return nil
	}
	b := append([]byte(pcfDefaults), "\n\nSTATES\n"...)
	for _, state := range slices.Sorted(maps.Keys(labels.States)) {
		b = fmt.Appendf(b, "%d    %s\n", state, oneLine(labels.States[state]))
	}
	b = append(b, "\n\nSTATES_COLOR\n"...)
	for _, state := range slices.Sorted(maps.Keys(labels.Colors)) {
		c := labels.Colors[state]
		b = fmt.Appendf(b, "%d    {%d,%d,%d}\n", state, c.R, c.G, c.B)
	}
	for ids := slices.Sorted(maps.Keys(labels.Types)); len(ids) > 0; {
		// Neighbours with the same values, such as the levels of callers, share a block.
		first := labels.Types[ids[0]]
		b = append(b, "\n\nEVENT_TYPE\n"...)
		for ; len(ids) > 0; ids = ids[1:] {
			t := labels.Types[ids[0]]
			if t.Precision != first.Precision || !maps.Equal(t.Values, first.Values) {
				break
			}
			// Without a label, the values would be ignored.
			b = fmt.Appendf(b, "0    %d    %s\n", ids[0], cmp.Or(oneLine(t.Label), fmt.Sprint("type ", ids[0])))
		}
		if first.Precision != 0 {
			b = fmt.Appendf(b, "PRECISION %d\n", first.Precision)
		}
		if len(first.Values) > 0 {
			b = append(b, "VALUES\n"...)
		}
		for _, value := range slices.Sorted(maps.Keys(first.Values)) {
			b = fmt.Appendf(b, "%d    %s\n", value, oneLine(first.Values[value]))
		}
	}
	return append(b, '\n')
}

// rowText returns a .row file, or nothing if there are no names.
func rowText(o *trace.Objects) (b []byte) {
	for _, level := range []trace.Level{trace.System, trace.Node, trace.CPU, trace.Workload, trace.Application, trace.Task, trace.Thread} {
		count := o.Count(level)
		if len(o.Names[level]) == 0 || count == 0 {
			continue
		}
		b = fmt.Appendf(b, "LEVEL %s SIZE %d\n", strings.ToUpper(level.String()), count)
		for row := range count {
			b = fmt.Appendln(b, oneLine(o.Name(level, row)))
		}
		b = append(b, '\n')
	}
	return b
}
