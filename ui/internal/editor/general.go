package editor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

func (e Editor) general() []kit.Field {
	t := e.Trace
	v := e.View
	info := e.info()
	span := t.Range(v)
	rows := fmt.Sprintf("%d of %d", v.NumRows(info), info.Count(v.Window.Level))
	types := fmt.Sprintf("%d of %d", len(view.Types(&v.Window, info)), len(info.EventTypes))
	return []kit.Field{
		kit.Text("Name", v.Name, e.Rename),
		kit.Text("Formula", v.Formula, e.setFormula),
		kit.OneOf("Level", e.levels(), LevelName, v.Window.Level, func(l trace.Level) { t.Fold(v.ID, l) }),
		kit.Button("Rows", rows, e.PickRows),
		e.timeField("From", span.From, func(time int64) trace.Span { return trace.Span{From: time, To: span.To} }),
		e.timeField("To", span.To, func(time int64) trace.Span { return trace.Span{From: span.From, To: time} }),
		kit.OneOf("Linked", upTo(t.FreeGroup()), groupName, v.Group, func(group int) { t.SetGroup(v.ID, group) }),
		kit.OneOf("Time values", units, trace.Unit.String, v.Window.TimeUnit(), func(unit trace.Unit) {
			e.edit(func(v *model.View) { v.Window.Unit = unit })
		}),
		kit.Button("Event types", types, e.ListEventTypes),
	}
}

var units = []trace.Unit{trace.Nanoseconds, trace.Microseconds, trace.Milliseconds, trace.Seconds, trace.Minutes, trace.Hours, trace.Days}

var levelNames = [...]string{
	trace.Thread:      "Thread",
	trace.Task:        "Task",
	trace.Application: "Application",
	trace.Workload:    "Workload",
	trace.CPU:         "CPU",
	trace.Node:        "Node",
	trace.System:      "System",
}

// LevelName returns the name of a level as a heading.
func LevelName(l trace.Level) string { return levelNames[l] }

// levels lists the levels at which the trace has objects.
func (e Editor) levels() []trace.Level {
	return slices.DeleteFunc(upTo(trace.System), func(l trace.Level) bool { return e.info().Count(l) == 0 })
}

func groupName(group int) string {
	if group == 0 {
		return "to no other view"
	}
	return fmt.Sprint("to group ", group)
}

// Rename names the view.
func (e Editor) Rename(name string) error {
	name = strings.TrimSpace(name)
	if name == "" {
		return errors.New("a view needs a name")
	}
	e.edit(func(v *model.View) { v.Name = name })
	return nil
}

func (e Editor) setFormula(text string) error {
	compiled, err := e.Trace.FromFormula(text)
	if err != nil {
		return err
	}
	e.edit(func(v *model.View) {
		if v.Name == v.Formula {
			v.Name = compiled.Name
		}
		v.Window = compiled.Window
		v.Formula = compiled.Formula
		v.Highlight = nil
		v.Style.Colors = compiled.Style.Colors
		v.Style.Fit = true
		v.Table.Columns.Codes = compiled.Style.Colors == timeline.Code
		v.Table.Columns.Fit = v.IsTable()
	})
	return nil
}

// timeField returns the field of one end of the range. with returns the range with that end moved.
func (e Editor) timeField(label string, time int64, with func(int64) trace.Span) kit.Field {
	const steps = 10_000 // No screen shows the range in finer steps.
	precision := max(1, with(time).Duration()/steps)
	shown := e.Trace.Clock().Time(time, precision)
	return kit.Text(label, shown, func(text string) error {
		if strings.Trim(text, "0123456789., ") == "" { // A bare number is in the unit that the field shows.
			text += strings.TrimLeft(shown, "0123456789., ")
		}
		time, err := timeline.ParseTime(text, e.info())
		if err != nil {
			return err
		}
		if model.IsEmpty(with(time)) {
			return errors.New("the range must begin before it ends")
		}
		e.Trace.Zoom(e.View.ID, model.Zoom{Span: with(time)})
		return nil
	})
}

// PickRows has the user choose the objects that the view shows.
func (e Editor) PickRows() {
	v := e.View
	info := e.info()
	items := make([]*kit.Item, info.Count(v.Window.Level))
	for row := range items {
		items[row] = RowItem(v, info, row)
	}
	for position := range v.NumRows(info) {
		items[v.Row(position)].Checked = true
	}
	kit.PickSome(e.Canvas, "Rows of "+v.Name, items, func(rows []int) { e.Trace.ShowRows(v.ID, rows) }, nil)
}

// RowItem offers a row under its label in the view. The trace's own name for it finds it too.
func RowItem(v *model.View, info *trace.Info, row int) *kit.Item {
	label := v.RowLabel(info, row)
	if name := v.RowName(info, row); name != label {
		return &kit.Item{Text: label, Alias: name}
	}
	return &kit.Item{Text: label, Aside: info.ID(v.Window.Level, row)}
}

// ListEventTypes lists the types that pass the view's filter. Picking one adds its timeline.
func (e Editor) ListEventTypes() {
	var items []*kit.Item
	names := EventTypes(e.info())
	for _, t := range view.Types(&e.View.Window, e.info()) {
		items = append(items, &kit.Item{Text: names[float64(t)], Aside: fmt.Sprint(t), Do: func() { e.Trace.AddEventType(t) }})
	}
	kit.Pick(e.Canvas, "Event types of "+e.View.Name+": pick one to see it alone", items)
}
