package x11

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	shapes "fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

const primary = desktop.MouseButtonPrimary

// A log is what happened, in order.
type log []string

func (l *log) add(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

func (l *log) expect(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(*l, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	*l = nil
}

// A probe is a widget that logs what the pointer does to it.
type probe struct {
	widget.BaseWidget
	log
}

func (p *probe) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(shapes.NewRectangle(color.White))
}
func (p *probe) Tapped(e *fyne.PointEvent)        { p.add("tap %v", e.Position) }
func (p *probe) TappedSecondary(*fyne.PointEvent) { p.add("secondary") }
func (p *probe) MouseDown(e *desktop.MouseEvent)  { p.add("down %d %d", e.Button, e.Modifier) }
func (p *probe) MouseUp(*desktop.MouseEvent)      { p.add("up") }
func (p *probe) MouseIn(*desktop.MouseEvent)      { p.add("in") }
func (p *probe) MouseMoved(*desktop.MouseEvent)   {}
func (p *probe) MouseOut()                        { p.add("out") }
func (p *probe) Dragged(e *fyne.DragEvent)        { p.add("drag %v by %v", e.Position, e.Dragged) }
func (p *probe) DragEnd()                         { p.add("end") }
func (p *probe) Cursor() desktop.Cursor           { return desktop.CrosshairCursor }
func (p *probe) Scrolled(e *fyne.ScrollEvent) {
	p.add("wheel %v %d", e.Scrolled, fyne.CurrentApp().Driver().(desktop.Driver).CurrentKeyModifiers())
}

type doubleProbe struct{ probe }

func (p *doubleProbe) DoubleTapped(*fyne.PointEvent) { p.add("double") }

func show(app fyne.App, content fyne.CanvasObject) fyne.Window {
	w := app.NewWindow("test")
	w.SetPadded(false)
	w.SetContent(content)
	w.Resize(fyne.NewSize(400, 300))
	w.Show()
	return w
}

// square puts o at 100, 100, with sides of 100.
func square(o fyne.CanvasObject) *fyne.Container {
	o.Move(fyne.NewPos(100, 100))
	o.Resize(fyne.NewSquareSize(100))
	return container.NewWithoutLayout(o)
}

func newProbe() *probe {
	p := &probe{}
	p.ExtendBaseWidget(p)
	return p
}

func find(t *testing.T, u *User, text string) fyne.Position {
	t.Helper()
	pos, ok := u.Find(text)
	if !ok {
		t.Fatalf("%q is not on screen", text)
	}
	return pos
}

func TestPointer(t *testing.T) {
	app := NewHeadless(2)
	p := newProbe()
	w := show(app, square(p))
	w.Canvas().SetOnTypedKey(func(e *fyne.KeyEvent) { p.add("%s", e.Name) })
	u := app.User(w)
	in, out := fyne.NewPos(110, 120), fyne.NewPos(300, 120)

	u.Move(in)
	u.Press(primary)
	u.Move(in.AddXY(1, 0)) // So small a move is no drag.
	u.Release(primary)
	p.expect(t, "in; down 1 0; up; tap {11 20}")
	if u.Cursor() != desktop.CrosshairCursor {
		t.Errorf("cursor = %v; want the widget's", u.Cursor())
	}

	u.Mods = fyne.KeyModifierControl
	u.RightClick(in)
	u.Wheel(in, 0, -1)
	p.expect(t, "down 2 2; up; secondary; wheel {0 -25} 2")
	u.Mods = fyne.KeyModifierShift
	u.Wheel(in, 0, 1)
	p.expect(t, "wheel {25 0} 1")

	u.Mods = 0
	u.Press(primary)
	u.Move(out)
	u.Key(fyne.KeyEscape, 0)
	u.Release(primary)
	p.expect(t, "down 1 0; drag {200 20} by {190 0}; Escape; up; end; out")
	if u.Cursor() != desktop.DefaultCursor {
		t.Errorf("cursor = %v; want the default", u.Cursor())
	}

	u.Move(in)
	p.Hide()
	app.Drain()
	p.expect(t, "in; out")
}

func TestDoubleTap(t *testing.T) {
	app := NewHeadless(1)
	p := &doubleProbe{}
	p.ExtendBaseWidget(p)
	u := app.User(show(app, square(p)))
	u.DoubleClick(fyne.NewPos(110, 110))
	p.expect(t, "in; down 1 0; up; down 1 0; up; double")
	u.Click(fyne.NewPos(110, 110))
	p.expect(t, "down 1 0; up; tap {10 10}")
}

func TestOverlaysAndClipsHideWidgets(t *testing.T) {
	app := NewHeadless(1)
	p := newProbe()
	clip := container.NewClip(square(p))
	clip.Resize(fyne.NewSquareSize(150))
	w := show(app, container.NewWithoutLayout(clip))
	u := app.User(w)
	u.Click(fyne.NewPos(160, 160))
	dialog.ShowInformation("Note", "modal", w)
	u.Click(fyne.NewPos(101, 101))
	p.expect(t, "")
	u.Click(find(t, u, "OK"))
	u.Move(fyne.NewPos(101, 101))
	p.expect(t, "in")
}

func TestStaleMotionIsSkipped(t *testing.T) {
	moved := wire.Moved{Pointer: wire.Pointer{At: image.Pt(1, 1)}}
	if !superseded(moved, []any{func() {}, wire.Presented{}, moved}) {
		t.Error("a motion with another behind it was kept")
	}
	if superseded(moved, []any{wire.Button{}, moved}) || superseded(moved, nil) {
		t.Error("the last motion before a click, or of all, was dropped")
	}
}

func TestTypingAndFocus(t *testing.T) {
	app := NewHeadless(1)
	first, second := widget.NewEntry(), widget.NewEntry()
	w := show(app, container.NewVBox(first, second))
	var l log
	w.Canvas().SetOnTypedRune(func(r rune) { l.add("%c", r) })
	w.SetMainMenu(fyne.NewMainMenu(fyne.NewMenu("Edit",
		&fyne.MenuItem{Label: "Copy view", Shortcut: &fyne.ShortcutCopy{}, Action: func() { l.add("copy view") }})))
	u := app.User(w)

	u.Click(u.Centre(first))
	u.Type("12 µs")
	u.Key(fyne.KeyLeft, fyne.KeyModifierShift)
	u.Key(fyne.KeyLeft, fyne.KeyModifierShift)
	u.Key(fyne.KeyC, fyne.KeyModifierControl)
	u.Key(fyne.KeyTab, 0)
	u.Key(fyne.KeyV, fyne.KeyModifierControl)
	if first.Text != "12 µs" || second.Text != "µs" {
		t.Errorf("entries hold %q and %q", first.Text, second.Text)
	}
	u.Key(fyne.KeyTab, fyne.KeyModifierShift)
	if w.Canvas().Focused() != first {
		t.Error("Shift+Tab did not go back")
	}

	u.Click(fyne.NewPos(200, 280))
	u.Type("+")
	u.Key(fyne.KeyC, fyne.KeyModifierControl)
	l.expect(t, "+; copy view")
}

func TestMenus(t *testing.T) {
	app := NewHeadless(1)
	var l log
	item := func(label string) *fyne.MenuItem { return fyne.NewMenuItem(label, func() { l.add("%s", label) }) }
	chord := func(key fyne.KeyName) fyne.Shortcut {
		return &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierControl}
	}
	recent := item("a.prv")
	recent.Shortcut = chord(fyne.KeyR)
	save := item("Save")
	save.Shortcut = chord(fyne.KeyS)
	save.Disabled = true
	w := show(app, widget.NewLabel("content"))
	w.SetMainMenu(fyne.NewMainMenu(
		fyne.NewMenu("File", &fyne.MenuItem{Label: "Recent", ChildMenu: fyne.NewMenu("", recent)}, save, &fyne.MenuItem{Label: "Quit", IsQuit: true}),
		fyne.NewMenu("View", item("Zoom"))))
	w.Canvas().AddShortcut(chord(fyne.KeyK), func(fyne.Shortcut) { l.add("palette") })
	u := app.User(w)

	u.Click(find(t, u, "File"))
	u.Move(find(t, u, "View"))
	u.Click(find(t, u, "Zoom"))
	l.expect(t, "Zoom")

	for _, key := range []fyne.KeyName{fyne.KeyF10, fyne.KeyRight, fyne.KeyLeft, fyne.KeyDown, fyne.KeyRight, fyne.KeyLeft, fyne.KeyRight, fyne.KeyReturn} {
		u.Key(key, 0)
	}
	l.expect(t, "a.prv")

	for _, key := range []fyne.KeyName{fyne.KeyR, fyne.KeyS, fyne.KeyK} {
		u.Key(key, fyne.KeyModifierControl)
	}
	l.expect(t, "a.prv; palette")

	u.Click(find(t, u, "File"))
	u.Click(fyne.NewPos(399, 299))
	if w.Canvas().Overlays().Top() != nil {
		t.Error("a click in the far corner left the menu open")
	}
	u.Click(find(t, u, "File"))
	u.Click(find(t, u, "Quit"))
	if !app.Stopped() {
		t.Error("Quit did not quit")
	}
}
