package debugger

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/ui/internal/keyname"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A toolbar has the motions, and the choice of the ranks that they apply to.
type toolbar struct {
	w       *Window
	content fyne.CanvasObject
	motions map[debug.Motion]*kit.Tool
	entry   *kit.Entry
	typed   string // the group as it was last put into the entry
	strip   *kit.Surface
	boxes   []image.Rectangle // of the ranks in the strip
}

// A motionKey is a row of the toolbar.
type motionKey struct {
	motion      debug.Motion
	icon        fyne.ThemeIconName
	label, hint string
	key         fyne.KeyName
	withShift   bool
}

var motionKeys = []motionKey{
	{debug.Continue, theme.IconNameMediaPlay, "Continue", "Let the chosen ranks run (F5)", fyne.KeyF5, false},
	{debug.Pause, theme.IconNameMediaPause, "Pause", "Stop the chosen ranks where they are (F6)", fyne.KeyF6, false},
	{debug.StepOver, theme.IconNameNavigateNext, "Over", "Step over the line (F10)", fyne.KeyF10, false},
	{debug.StepIn, theme.IconNameMoveDown, "In", "Step into the call (F11)", fyne.KeyF11, false},
	{debug.StepOut, theme.IconNameMoveUp, "Out", "Step out of the function (Shift+F11)", fyne.KeyF11, true},
}

func newToolbar(w *Window) *toolbar {
	t := &toolbar{w: w, motions: map[debug.Motion]*kit.Tool{}}
	tools := container.NewHBox()
	for _, m := range motionKeys {
		t.motions[m.motion] = w.newTool(theme.Icon(m.icon), m.label, m.hint, func() { w.move(m.motion) })
		tools.Add(t.motions[m.motion])
	}
	if w.job.IsOurs() {
		tools.Add(w.newTool(theme.MediaReplayIcon(), "Restart", "End the job and start it again, with the same breakpoints", w.runAgain))
	}
	t.entry = w.newEntry("0-3,7", t.chooseTyped)
	t.entry.SelectsAll = true
	tools.Add(widget.NewSeparator())
	tools.Add(widget.NewLabel("Ranks"))
	tools.Add(container.NewGridWrap(fyne.NewSize(110, t.entry.MinSize().Height), t.entry))
	tools.Add(w.newTool(nil, "All", "Choose all ranks", func() {
		w.choose(nil)
		w.sync()
	}))
	t.strip = kit.NewSurface(t.paintStrip)
	t.strip.OnClick = t.clickStrip
	t.strip.OnHover = t.hoverStrip
	t.content = container.NewVBox(container.NewPadded(container.NewBorder(nil, nil, tools, nil, t.strip)), widget.NewSeparator())
	return t
}

func (w *Window) newTool(icon fyne.Resource, label, hint string, press func()) *kit.Tool {
	return kit.NewTool(icon, label, press, func(isOn bool) {
		if isOn {
			w.hint(hint)
		} else {
			w.hint("")
		}
	})
}

func (t *toolbar) pressKey(key fyne.KeyName) bool {
	withShift := kit.Mods()&fyne.KeyModifierShift != 0
	i := slices.IndexFunc(motionKeys, func(m motionKey) bool { return m.key == key && m.withShift == withShift })
	if i >= 0 && t.w.canMove(motionKeys[i].motion) {
		t.w.move(motionKeys[i].motion)
	}
	return i >= 0
}

func (t *toolbar) chooseTyped(text string) {
	ranks, err := t.w.state.Choose(text)
	if err != nil {
		t.w.report(err)
		return
	}
	t.w.choose(ranks)
	t.typed = ""
	t.w.window.Canvas().Unfocus()
}

func (t *toolbar) sync() {
	for motion, tool := range t.motions {
		kit.SetEnabled(tool, t.w.canMove(motion))
	}
	text := "all"
	if t.w.group != nil {
		text = numberset.Format(t.w.group)
	}
	if text != t.typed {
		t.typed = text
		t.entry.SetText(text)
	}
	t.strip.Refresh()
}

// paintStrip paints a box for each rank, in the colour of its status. The chosen ones are filled, and the focus is underlined.
func (t *toolbar) paintStrip(pen ink.Pen) {
	ranks := t.w.state.Ranks
	t.boxes = nil
	left := pen.Px(6)
	room := min(pen.Area.Dx()-2*left, len(ranks)*pen.Px(34))
	for i, r := range ranks {
		box := image.Rect(left+i*room/len(ranks), pen.Px(1), left+(i+1)*room/len(ranks), pen.Area.Max.Y-pen.Px(4))
		t.boxes = append(t.boxes, image.Rect(box.Min.X, 0, box.Max.X, pen.Area.Max.Y))
		if box.Dx() > pen.Px(6) {
			box.Max.X -= pen.Px(2)
		}
		fill := statusColor(pen.Theme, r.Status)
		if !t.w.isChosen(r.Number) {
			fill = ink.Mix(pen.Theme.Page, fill, 0.25)
		}
		pen.Fill(box, fill)
		if label := strconv.Itoa(r.Number); pen.Width(label) < box.Dx() {
			pen.Text(box.Min.X+(box.Dx()-pen.Width(label))/2, pen.In(box).Middle(), ink.TextOn(fill), label)
		}
		if r.Number == t.w.focus.Number {
			pen.Fill(image.Rect(box.Min.X, pen.Area.Max.Y-pen.Px(2), box.Max.X, pen.Area.Max.Y), pen.Theme.Text)
		}
	}
}

func (t *toolbar) rankAt(at image.Point) (_ debug.Rank, found bool) {
	i := slices.IndexFunc(t.boxes, at.In)
	if i < 0 || i >= len(t.w.state.Ranks) {
		return debug.Rank{}, false
	}
	return t.w.state.Ranks[i], true
}

func (t *toolbar) clickStrip(at image.Point) {
	r, found := t.rankAt(at)
	switch {
	case !found:
		return
	case kit.Mods()&fyne.KeyModifierShortcutDefault != 0:
		t.w.toggle(r.Number)
	case kit.Mods()&fyne.KeyModifierShift != 0:
		t.w.extendTo(r.Number)
	default:
		t.w.choose([]int{r.Number})
	}
	t.w.sync()
}

func (t *toolbar) hoverStrip(at image.Point) {
	r, found := t.rankAt(at)
	if !found {
		t.w.hint("")
		return
	}
	t.w.hint(fmt.Sprintf(keyname.Local("Rank %d, process %d on %s, %s  ·  Click to choose it alone; Ctrl adds or removes it, and Shift takes a range"),
		r.Number, r.PID, r.Host, r.Doing()))
}
