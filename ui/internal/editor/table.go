package editor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

func (e Editor) table() []kit.Field {
	t := e.View.Table
	save := saver(func() { e.edit(func(v *model.View) { v.Table = t }) })
	if e.View.Kind == view.Statistics {
		return []kit.Field{e.measures(save, &t), save.check("Bars", &t.Look.Bars)}
	}
	if e.View.Kind == view.Totals {
		return []kit.Field{save.check("Bars", &t.Look.Bars)}
	}
	statistic, _ := analyzer.LookupStatistic(t.Statistic)
	fields := []kit.Field{
		kit.Button("Statistic", t.Statistic, func() { e.pickStatistic(t.Statistic, setter(save, &t.Statistic)) }),
		e.input("Data", "the control window", t.Data, setter(save, &t.Data)),
		e.input("Planes (3-D)", "none", t.Plane, func(in view.Input) {
			hasCodes := in.Window != nil && view.HasCodes(in.Window, e.info())
			t.Planes = analyzer.Scale{Fit: true, Codes: hasCodes}
			t.Look.HasPlane = false
			assign(save, &t.Plane, in)
		}),
	}
	if !statistic.Messages {
		fields = append(fields, bins(save, "Columns", &t.Columns)...)
		fields = append(fields, save.check("Log bins", &t.LogBins).If(!t.Columns.Codes))
	}
	if t.Plane.Window != nil {
		fields = append(fields, bins(save, "Planes", &t.Planes)...)
	}
	look := &t.Look
	return append(fields,
		kit.Heading("Layout"),
		save.check("Hide empty columns", &look.HideEmpty),
		save.check("Sort the columns", &look.Sort),
		kit.OneOf("By", upTo(analyzer.AverageOverMaximum), analyzer.Total.String, look.SortBy, setter(save, &look.SortBy)).If(look.Sort),
		save.check("Reverse the columns", &look.Reverse),
		save.check("Objects as columns", &look.Vertical),
		save.check("Only the totals", &look.OnlyTotals),
		save.check("Short labels", &t.ShortLabels),
		kit.Heading("Colours"),
		save.check("Colour the cells", &look.Colored),
		save.check("Colour the header", &look.ColoredHeader),
		kit.Choice("Gradient", gradients, look.Style.Gradient, setter(save, &look.Style.Gradient)),
		save.check("Fit the colours to the cells", &look.Style.Fit),
		save.number("Minimum", &look.Style.Min).If(!look.Style.Fit),
		save.number("Maximum", &look.Style.Max).If(!look.Style.Fit),
	)
}

// bins returns the fields of the scale of the columns or the planes.
func bins(save saver, title string, s *analyzer.Scale) []kit.Field {
	setFit := func(on bool) {
		s.Fit = on
		s.KeepDelta = false
		if s.Max <= s.Min {
			s.Max = s.Min + 1
		}
		save()
	}
	fields := []kit.Field{
		kit.Heading(title),
		kit.Check("Fit the "+strings.ToLower(title)+" to the values", s.Fit, setFit),
	}
	if s.Fit {
		return fields
	}
	width := s.Delta
	if s.Count > 0 && !s.KeepDelta {
		width = (s.Max - s.Min) / float64(s.Count)
	}
	setWidth := func(x float64) {
		s.Delta = x
		s.Count = 0
		save()
	}
	return append(fields, save.number("From", &s.Min), save.number("To", &s.Max), kit.Number("Bin width", width, setWidth))
}

func (e Editor) pickStatistic(chosen string, set func(string)) {
	var items []*kit.Item
	for _, s := range analyzer.Statistics() {
		items = append(items, &kit.Item{Text: s.Name, Detail: s.Help, Checked: s.Name == chosen, Do: func() { set(s.Name) }})
	}
	kit.Pick(e.Canvas, "Statistic", items)
}

// input returns the field that picks a further window, among the open timelines and the built-in ones.
func (e Editor) input(label, none string, in view.Input, set func(view.Input)) kit.Field {
	text := none
	if in.Window != nil {
		text = cmp.Or(in.Name, "(unnamed)")
	}
	return kit.Button(label, text, func() {
		noInput := []*kit.Item{{Text: "(" + none + ")", Do: func() { set(view.Input{}) }}}
		timelines := Timelines(e.Trace, func(v view.View) { set(view.Input{Name: v.Name, Window: &v.Window}) })
		kit.Pick(e.Canvas, label, append(noInput, timelines...))
	})
}

// Timelines lists a trace's open timelines and then the built-in ones, for a picker.
func Timelines(t *model.Trace, pick func(view.View)) (items []*kit.Item) {
	for _, v := range t.Views {
		if !v.IsTable() {
			items = append(items, &kit.Item{Text: v.Name, Aside: "open", Do: func() { pick(v.View) }})
		}
	}
	for _, o := range view.Offers(t.Info()) {
		isOpen := slices.ContainsFunc(t.Views, func(v model.View) bool { return v.Name == o.Title })
		if !o.IsTable && !isOpen {
			items = append(items, &kit.Item{Text: o.Title, Detail: o.Description, Aside: o.Category, Do: func() { t.WithOffer(o, pick) }})
		}
	}
	return items
}

// measures returns the field that picks the columns of a table of statistics. An empty list means all.
func (e Editor) measures(save saver, t *view.Table) kit.Field {
	var names []string
	var items []*kit.Item
	for _, m := range analyzer.Measures() {
		names = append(names, m.Name)
		checked := len(t.Measures) == 0 || slices.Contains(t.Measures, m.Name)
		items = append(items, &kit.Item{Text: m.Name, Detail: m.Help, Checked: checked})
	}
	chosen := cmp.Or(len(t.Measures), len(names))
	setMeasures := func(checked []int) { assign(save, &t.Measures, elementsAt(names, checked)) }
	return kit.Button("Statistics", fmt.Sprintf("%d of %d", chosen, len(names)), func() {
		kit.PickSome(e.Canvas, "Statistics", items, setMeasures, nil)
	})
}
