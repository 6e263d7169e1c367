package x11

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

// A keyboard sends the keys of a window to its focused widget, or else to its canvas.
type keyboard struct {
	window    *window
	held      []fyne.KeyEvent
	unfocused bool // another window has the keyboard
}

var modifierKeys = map[fyne.KeyName]fyne.KeyModifier{
	desktop.KeyShiftLeft: fyne.KeyModifierShift, desktop.KeyShiftRight: fyne.KeyModifierShift,
	desktop.KeyControlLeft: fyne.KeyModifierControl, desktop.KeyControlRight: fyne.KeyModifierControl,
	desktop.KeyAltLeft: fyne.KeyModifierAlt, desktop.KeyAltRight: fyne.KeyModifierAlt,
	desktop.KeySuperLeft: fyne.KeyModifierSuper, desktop.KeySuperRight: fyne.KeyModifierSuper,
}

func (k *keyboard) key(e wire.Key) {
	d := k.window.driver
	modifier := modifierKeys[e.Name] // zero for an ordinary key
	event := fyne.KeyEvent{Name: e.Name, Physical: fyne.HardwareKey{ScanCode: e.Code}}
	held := slices.Index(k.held, event)
	if !e.Down {
		d.mods = e.Mods &^ modifier
		if held >= 0 {
			k.held = slices.Delete(k.held, held, held+1)
		}
		k.up(event)
		return
	}
	if k.unfocused {
		// With no window manager, keys follow the pointer, and no focus event comes.
		k.focus(true)
	}
	d.mods = e.Mods | modifier
	if held < 0 {
		k.held = append(k.held, event)
		k.down(event)
	}
	handled := modifier != 0 || k.window.canvas.bar.key(e.Name, e.Mods) || k.tab(e) || k.shortcut(e)
	if !handled {
		k.typed(event, e.Text)
	}
}

func (k *keyboard) down(e fyne.KeyEvent) {
	c := k.window.canvas
	if o, ok := c.Focused().(desktop.Keyable); ok {
		o.KeyDown(&e)
	} else if c.Focused() == nil && c.onKeyDown != nil {
		c.onKeyDown(&e)
	}
}

func (k *keyboard) up(e fyne.KeyEvent) {
	c := k.window.canvas
	if o, ok := c.Focused().(desktop.Keyable); ok {
		o.KeyUp(&e)
	} else if c.Focused() == nil && c.onKeyUp != nil {
		c.onKeyUp(&e)
	}
}

func (k *keyboard) typed(e fyne.KeyEvent, text string) {
	c := k.window.canvas
	if o := c.Focused(); o != nil {
		o.TypedKey(&e)
	} else if f := c.OnTypedKey(); f != nil {
		f(&e)
	}
	for _, r := range text {
		if o := c.Focused(); o != nil {
			o.TypedRune(r)
		} else if f := c.OnTypedRune(); f != nil {
			f(r)
		}
	}
}

// tab moves the focus on Tab and Shift+Tab, and reports whether it did.
func (k *keyboard) tab(e wire.Key) bool {
	if e.Name != fyne.KeyTab {
		return false
	}
	c := k.window.canvas
	if o, ok := c.Focused().(fyne.Tabbable); ok && o.AcceptsTab() {
		return false
	}
	switch e.Mods {
	case 0:
		c.FocusNext()
	case fyne.KeyModifierShift:
		c.FocusPrevious()
	default:
		return false
	}
	return true
}

// shortcut offers a key to the main menu, then to the focused widget or else the
// canvas. Text that is being edited comes first for copy, paste and their like.
func (k *keyboard) shortcut(e wire.Key) bool {
	c := k.window.canvas
	s := editShortcut(e.Name, e.Mods, k.window.Clipboard())
	_, editing := c.Focused().(interface{ SelectedText() string })
	chord := e.Mods&^fyne.KeyModifierShift != 0
	functionKey := len(e.Name) > 1 && e.Name[0] == 'F'
	mayBeInMenu := chord || functionKey || s != nil
	editsText := s != nil && editing
	if mayBeInMenu && !editsText && c.bar.trigger(e.Name, e.Mods) {
		return true
	}
	if s == nil {
		if !chord {
			return false
		}
		s = &desktop.CustomShortcut{KeyName: e.Name, Modifier: e.Mods}
	}
	if o, ok := c.Focused().(fyne.Shortcutable); ok {
		o.TypedShortcut(s)
	} else {
		c.TypedShortcut(s)
	}
	return true
}

// editShortcut returns the standard editing shortcut of a key, or nil.
func editShortcut(key fyne.KeyName, mods fyne.KeyModifier, clipboard fyne.Clipboard) fyne.Shortcut {
	control := mods == fyne.KeyModifierControl
	shift := mods == fyne.KeyModifierShift
	switch {
	case control && key == fyne.KeyC, control && key == fyne.KeyInsert:
		return &fyne.ShortcutCopy{Clipboard: clipboard}
	case control && key == fyne.KeyV, shift && key == fyne.KeyInsert:
		return &fyne.ShortcutPaste{Clipboard: clipboard}
	case control && key == fyne.KeyX, shift && key == fyne.KeyDelete:
		return &fyne.ShortcutCut{Clipboard: clipboard}
	case control && key == fyne.KeyA:
		return &fyne.ShortcutSelectAll{}
	case control && key == fyne.KeyZ:
		return &fyne.ShortcutUndo{}
	case control && key == fyne.KeyY:
		return &fyne.ShortcutRedo{}
	}
	return nil
}

// focus handles the window's gain or loss of the keyboard.
func (k *keyboard) focus(in bool) {
	d := k.window.driver
	focused := k.window.canvas.Focused()
	if in {
		d.activate(k.window)
		if focused != nil && k.unfocused {
			focused.FocusGained()
		}
		call(d.app.lifecycle.entered)
	} else {
		k.releaseAll()
		if focused != nil && !k.unfocused {
			focused.FocusLost()
		}
		call(d.app.lifecycle.exited)
	}
	k.unfocused = !in
}

// releaseAll releases the held keys, whose real releases will go to another window.
func (k *keyboard) releaseAll() {
	held := k.held
	k.held = nil
	k.window.driver.mods = 0
	for _, e := range held {
		k.up(e)
	}
}
