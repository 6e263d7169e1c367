package workbench

import (
	"image/color"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/editor"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// swatches lists the values that a timeline has in sight, each with the item of a picker.
func (w *Workbench) swatches(v *model.View) (values []float64, items []*kit.Item) {
	split := v.Splitter(w.trace().Info())
	for _, s := range w.picture(v).Swatches(kit.Colors()) {
		if s.Color != ink.Blank {
			values = append(values, s.Value)
			number, _ := split(s.Value)
			items = append(items, &kit.Item{Text: s.Label, Aside: timeline.FormatNumber(number), Color: s.Color})
		}
	}
	return values, items
}

// listLegend lists all of the timeline's legend, of which its header may have
// only a part. The legend of a gradient is its scale, which is among the settings.
func (w *Workbench) listLegend() {
	t := w.trace()
	v := w.timeline()
	if v.Style.Colors != timeline.Code {
		t.Select(v.ID)
		w.settings.open(editor.Look)
		return
	}
	values, items := w.swatches(v)
	for i, item := range items {
		item.Do = func() { w.editValue(values[i]) }
		if slices.Contains(v.Highlight, values[i]) {
			item.Detail = "highlighted"
		}
	}
	kit.Pick(w.canvas, "Legend of "+v.Name+": pick an entry to highlight or change it", items)
}

// valueActions lists what can be done to one entry of the timeline's legend.
func (w *Workbench) valueActions(value float64) []*action {
	t := w.trace()
	v := w.timeline()
	return []*action{
		do("Highlight", "", nil, func() { t.ToggleHighlight(v.ID, value) }).shows(func() bool { return slices.Contains(v.Highlight, value) }),
		do("Find Next", "", nil, func() { w.startSearch(v.Describer(t.Info())(value), timeline.Target{Burst: value}) }),
		do("Name and Colour…", "", nil, func() { w.editValue(value) }),
	}
}

func (w *Workbench) editValue(value float64) {
	t := w.trace()
	id := w.timeline().ID
	var d *kit.Dialog
	form := kit.NewForm(70, func(err error) { d.Report(err) })
	var fill func()
	edit := func(change func(*model.View)) {
		t.Edit(id, change)
		fill()
	}
	setColor := func(c color.RGBA) {
		edit(func(v *model.View) { v.Style.Custom = model.With(v.Style.Custom, value, c) })
	}
	fill = func() {
		v := t.View(id)
		if v == nil { // the view has gone, and the closing dialog still applies its field
			return
		}
		picture := timeline.Picture{Info: t.Info(), View: &v.View.View}
		form.Set([]kit.Field{
			kit.Text("Name", v.Describer(t.Info())(value), func(name string) error {
				edit(func(v *model.View) { v.Names = model.With(v.Names, value, strings.TrimSpace(name)) })
				return nil
			}),
			kit.Text("Colour", ink.Hex(picture.Colors(kit.Colors())(value)), func(text string) error {
				c, err := parseColor(text)
				if err == nil {
					setColor(c)
				}
				return err
			}),
			kit.Check("Highlight its bursts", slices.Contains(v.Highlight, value), func(bool) {
				t.ToggleHighlight(id, value)
				fill()
			}),
		})
	}
	fill()
	number, _ := t.View(id).Splitter(t.Info())(value)
	content := container.NewVBox(form.Container, kit.NewPalette(setColor), widget.NewLabel("An empty name or colour brings back the trace's own."))
	d = kit.NewDialog(w.canvas, "Value "+timeline.FormatNumber(number), content, fyne.NewSize(420, 0), kit.Answer{Text: "Done", Do: func() {
		w.canvas.Unfocus()
		d.Close()
	}})
}

// parseColor reads a colour. A blank text gives [ink.Blank].
func parseColor(text string) (color.RGBA, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return ink.Blank, nil
	}
	return ink.ParseHex(text)
}
