package workbench

import (
	"errors"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

func (w *Workbench) hasMarkers() bool { return w.hasTrace() && len(w.trace().Markers) > 0 }

// placeToMark returns the measured interval, or else the time under the pointer,
// or else the picked burst, or else all that is in sight.
func (w *Workbench) placeToMark() trace.Span {
	t := w.trace()
	time, isPointed := w.env.CursorTime(t)
	switch {
	case !model.IsEmpty(t.Region):
		return t.Region
	case isPointed:
		return trace.Span{From: time, To: time}
	case w.hasPick():
		return t.Pick.Burst
	}
	return w.visibleTime()
}

var errNoNote = errors.New("a marker needs a note")

func (w *Workbench) addMarker() {
	t := w.trace()
	m := figure.Mark{Span: w.placeToMark()}
	kit.Ask(w.canvas, "A note on "+m.When(t.Clock(), t.Info()), "Markers stay in the session, and go into figures and the report.", "", "Add", func(note string) error {
		m.Label = strings.TrimSpace(note)
		if m.Label == "" {
			return errNoNote
		}
		t.AddMarker(m)
		return nil
	})
}

func (w *Workbench) editMarker(t *model.Trace, m figure.Mark) {
	w.canvas = w.window.Canvas()
	var d *kit.Dialog
	note := kit.NewEntry("")
	note.Replace(m.Label)
	remove := func() {
		d.Close()
		t.RemoveMarker(m)
	}
	change := func() {
		if strings.TrimSpace(note.Text) == "" {
			d.Report(errNoNote)
			return
		}
		remove()
		t.AddMarker(figure.Mark{Span: m.Span, Label: strings.TrimSpace(note.Text)})
	}
	note.OnKey = kit.DialogKeys(w.canvas, change)
	d = kit.NewDialog(w.canvas, "The note on "+m.When(t.Clock(), t.Info()), note, fyne.NewSize(560, 0),
		kit.Answer{Text: "Delete", Do: remove},
		kit.Answer{Text: "Change", Do: change})
	w.canvas.Focus(note)
}

func (w *Workbench) listMarkers() {
	t := w.trace()
	var items []*kit.Item
	for _, m := range t.Markers {
		items = append(items, &kit.Item{Text: m.Label, Aside: m.When(t.Clock(), t.Info()), Do: func() { t.ShowMarker(m) }})
	}
	kit.Pick(w.canvas, "Go to a marker", items)
}
