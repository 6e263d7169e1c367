package workbench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// offerCrashedSession looks whether the newest autosave is that of a window
// that was cut short. If so, it restores the session or tells where it is.
func (w *Workbench) offerCrashedSession(restore bool) {
	recent := w.model.RecentSessions()
	if len(recent) == 0 || !recent[0].Crashed {
		return
	}
	remark := "The last session ended abruptly. File > Recent Sessions has it."
	if restore {
		w.model.Restore(recent[0])
		remark = "The last session ended abruptly, and has been restored."
	}
	if !w.model.Notice.Trouble {
		w.model.Say(remark)
	}
}

// lastSession returns the position of the newest session that no window has open, or -1.
func lastSession(recent []model.RecentSession) int {
	return slices.IndexFunc(recent, func(r model.RecentSession) bool { return !r.Live && r.Err == nil })
}

func (w *Workbench) restoreLastSession() {
	recent := w.model.RecentSessions()
	i := lastSession(recent)
	if i < 0 {
		w.model.Say("There is no earlier session.")
		return
	}
	w.model.Restore(recent[i])
}

func (w *Workbench) pickRecentSession() {
	var items []*kit.Item
	for _, r := range w.model.RecentSessions() {
		items = append(items, &kit.Item{
			Text:   r.Title(),
			Detail: describeSession(r),
			Aside:  sessionTime(r.Time, time.Now()),
			Do:     func() { w.model.Restore(r) },
		})
	}
	if len(items) == 0 {
		w.model.Say("There is no earlier session.")
		return
	}
	kit.Pick(w.canvas, "Recent sessions", items)
}

// describeSession tells a session apart from others of the same traces.
func describeSession(r model.RecentSession) string {
	if r.Err != nil {
		return "cannot be read"
	}
	text := english.Plural(r.NumViews(), "view", "")
	if !r.IsEdited() {
		text += ", unchanged"
	}
	switch {
	case r.Live && r.Host() != "":
		text += " · open on " + r.Host()
	case r.Live:
		text += " · open in another window"
	case r.Crashed:
		text += " · ended abruptly"
	case r.Closed:
		text += " · closed"
	}
	return text
}

// sessionTime writes a time with as much of its date as differs from now.
func sessionTime(t, now time.Time) string {
	t = t.In(now.Location())
	switch {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006 15:04")
	case t.YearDay() != now.YearDay():
		return t.Format("Mon 2 Jan 15:04")
	}
	return t.Format("today 15:04")
}

func (w *Workbench) hasUnrestored() bool { return w.anyTrace() && len(w.trace().Unrestored) > 0 }

// listUnrestored tells why some views of the session do not fit the trace, and offers to discard them.
func (w *Workbench) listUnrestored() {
	t := w.trace()
	var text strings.Builder
	for _, v := range t.Unrestored {
		fmt.Fprintln(&text, v.Err)
	}
	text.WriteString("\nThese views stay in the session, and are tried again each time that it is opened.")
	label := &widget.Label{Text: text.String(), Wrapping: fyne.TextWrapWord}
	var d *kit.Dialog
	d = kit.NewDialog(w.canvas, "Views not restored on "+t.Name(), container.NewVScroll(label), fyne.NewSize(680, 260),
		kit.Answer{Text: "Discard them", Do: func() {
			d.Close()
			t.DiscardUnrestored()
		}},
		kit.Answer{Text: "Keep them"})
}
