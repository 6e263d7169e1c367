package workbench

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/editor"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A search is the last thing that was looked for.
type search struct {
	name   string
	target timeline.Target
}

// find offers the timeline's values, the trace's events and the rows.
func (w *Workbench) find() {
	t := w.trace()
	v := w.timeline()
	info := t.Info()
	values, items := w.swatches(v)
	for i, item := range items {
		item.Detail = "burst"
		item.Do = func() { w.startSearch(item.Text, timeline.Target{Burst: values[i]}) }
	}
	items = append(items, &kit.Item{Text: "By number…", Detail: "a value of this view, or an event", Do: w.findNumber})
	names := editor.EventTypes(info)
	var unlisted []uint32 // the types whose values are too many
	listed := 0
	for _, eventType := range info.EventTypes {
		name := names[float64(eventType)]
		items = append(items, &kit.Item{Text: name, Detail: "event with any value", Aside: fmt.Sprint(eventType), Do: func() {
			w.startSearch(name, timeline.Target{IsEvent: true, Type: eventType, AnyValue: true})
		}})
		values := info.Labels.Types[eventType].Values
		if listed+len(values) > maxListedValues {
			unlisted = append(unlisted, eventType)
			continue
		}
		listed += len(values)
		for _, value := range slices.Sorted(maps.Keys(values)) {
			items = append(items, w.valueItem(eventType, name, value, values[value]))
		}
	}
	for row := range info.Count(v.Window.Level) {
		item := editor.RowItem(v, info, row)
		item.Detail = "row"
		item.Do = func() { t.GoTo(v.ID, row, model.TimeAt(t.Range(v), 0.5)) }
		items = append(items, item)
	}
	title := "Find a value, event or row in " + v.Name
	if len(unlisted) == 0 {
		kit.Pick(w.canvas, title, items)
		return
	}
	kit.PickOrSearch(w.canvas, title, items, func(ctx context.Context, query string) (found []*kit.Item, _ error) {
		for _, eventType := range unlisted {
			values := info.Labels.Types[eventType].Values
			for _, value := range firstNamed(ctx, values, kit.HasWords(query), maxFoundValues-len(found)) {
				found = append(found, w.valueItem(eventType, names[float64(eventType)], value, values[value]))
			}
		}
		return found, ctx.Err()
	})
}

const (
	// maxListedValues is how many named values are offered before anything is typed.
	maxListedValues = 20_000
	// maxFoundValues is how many of the others are offered for a query.
	maxFoundValues = 1000
)

// firstNamed returns the lowest values whose names match, up to a limit.
func firstNamed(ctx context.Context, names map[int64]string, matches func(string) bool, limit int) []int64 {
	var values []int64
	for value, name := range names {
		if limit == 0 || ctx.Err() != nil {
			return nil
		}
		if matches(name) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values[:min(len(values), limit)]
}

// valueItem offers a named value of an event type.
func (w *Workbench) valueItem(eventType uint32, typeName string, value int64, name string) *kit.Item {
	name = w.trace().Info().Labels.Short(name)
	return &kit.Item{Text: name, Detail: "event: " + typeName, Aside: fmt.Sprint(eventType, ":", value), Do: func() {
		w.startSearch(name, timeline.Target{IsEvent: true, Type: eventType, Value: value})
	}}
}

func (w *Workbench) findNumber() {
	kit.Ask(w.canvas, "Find by number", "A value of this view, such as 3, or an event as TYPE:VALUE.", "", "Find", func(text string) error {
		target, err := parseTarget(text)
		if err != nil {
			return fmt.Errorf("%q is not a number, or TYPE:VALUE", text)
		}
		w.startSearch(text, target)
		return nil
	})
}

func parseTarget(text string) (target timeline.Target, err error) {
	target.IsEvent = strings.Contains(text, ":")
	if target.IsEvent {
		// The newline makes Sscanf refuse anything after the value.
		_, err = fmt.Sscanf(strings.ReplaceAll(text, " ", "")+"\n", "%d:%v\n", &target.Type, &target.Value)
		return target, err
	}
	text = strings.TrimSpace(text)
	target.Value, err = strconv.ParseInt(text, 10, 64)
	target.IsExact = err == nil
	target.Burst, err = strconv.ParseFloat(text, 64)
	return target, err
}

func (w *Workbench) startSearch(name string, target timeline.Target) {
	w.search = &search{name: name, target: target}
	w.findAgain(false)
}

func (w *Workbench) canFindAgain() bool { return w.search != nil && w.hasTimeline() }

// findAgain searches from the picked place, or else from the start of what is in sight.
func (w *Workbench) findAgain(backward bool) {
	t := w.trace()
	v := w.timeline()
	s := w.search
	snapshot := t.Snapshot()
	start := timeline.Place{Time: t.Range(v).From, Position: -1}
	if t.Pick.View == v.ID {
		start = timeline.Place{Time: t.Pick.From, Position: v.Position(t.Pick.Row)}
	}
	var found *timeline.Place
	w.inBackground("Looking for "+s.name, func(ctx context.Context) (err error) {
		found, err = snapshot.Find(ctx, &v.View.View, s.target, start, backward)
		return err
	}, func() {
		switch now := t.View(v.ID); {
		case found == nil && backward:
			w.model.Say("There is no earlier " + s.name + " in these rows.")
		case found == nil:
			w.model.Say("There is no later " + s.name + " in these rows.")
		case now != nil && now.Window.Level == v.Window.Level:
			t.GoTo(v.ID, v.Row(found.Position), found.Time)
			w.model.Say("Found " + s.name + ". F3 finds the next, Shift+F3 the one before.")
		}
	})
}
