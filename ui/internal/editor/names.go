package editor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// Names gives names to some of the numbers that a setting may list.
type Names map[float64]string

// EventTypes names the types that a trace has events of.
func EventTypes(info *trace.Info) Names {
	names := Names{}
	for _, t := range info.EventTypes {
		names[float64(t)] = cmp.Or(info.Labels.Types[t].Label, fmt.Sprint("type ", t))
	}
	return names
}

// EventValues names the values of some types.
func EventValues(info *trace.Info, types ...uint32) Names {
	names := Names{}
	// The types go backwards, so that the first one's name for a value wins.
	for _, t := range slices.Backward(types) {
		for value, name := range info.Labels.Types[t].Values {
			names[float64(value)] = info.Labels.Short(name)
		}
	}
	return names
}

func states(info *trace.Info) Names {
	names := Names{}
	for state, name := range info.Labels.States {
		names[float64(state)] = name
	}
	return names
}

// objects names the objects of a level by their number from 1, as filters count them.
func objects(info *trace.Info, level trace.Level) Names {
	names := Names{}
	for row := range info.Count(level) {
		names[float64(row+1)] = info.Name(level, row)
	}
	return names
}

func digits(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// Items returns the numbers in order, and the item of a picker for each.
func (n Names) Items() (values []float64, items []*kit.Item) {
	values = slices.Sorted(maps.Keys(n))
	for _, value := range values {
		items = append(items, &kit.Item{Text: n[value], Aside: digits(value)})
	}
	return values, items
}

// summary returns the text of a button that stands for some values.
func (n Names) summary(values []float64) string {
	const maxNames = 3
	if len(values) == 0 {
		return "Choose…"
	}
	var texts []string
	for _, value := range values[:min(len(values), maxNames)] {
		texts = append(texts, cmp.Or(n[value], digits(value)))
	}
	if len(values) > 1 {
		return fmt.Sprintf("%d: %s", len(values), strings.Join(texts, ", "))
	}
	return texts[0]
}

// byName returns a field that picks some numbers by their names. The names are
// listed only when they are needed, since a trace may have millions.
func (e Editor) byName(label, title string, names func() Names, values []float64, set func([]float64)) kit.Field {
	text := Names{}.summary(nil)
	if len(values) > 0 {
		text = names().summary(values)
	}
	return kit.Button(label, text, func() {
		n := names()
		for _, value := range values {
			n[value] = cmp.Or(n[value], "(not in this trace)")
		}
		all, items := n.Items()
		for i, value := range all {
			items[i].Checked = slices.Contains(values, value)
		}
		kit.PickSome(e.Canvas, title, items, func(checked []int) { set(elementsAt(all, checked)) }, nil)
	})
}

func elementsAt[T any](all []T, positions []int) (some []T) {
	for _, i := range positions {
		some = append(some, all[i])
	}
	return some
}
