package workbench

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/keyname"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

var modifiers = map[string]fyne.KeyModifier{
	"Ctrl+": fyne.KeyModifierShortcutDefault, "Shift+": fyne.KeyModifierShift, "Alt+": fyne.KeyModifierAlt,
}

// parseKey reads one of an action's keys.
func parseKey(text string) (s desktop.CustomShortcut) {
	for prefix, modifier := range modifiers {
		if strings.Contains(text, prefix) {
			text = strings.Replace(text, prefix, "", 1)
			s.Modifier |= modifier
		}
	}
	s.KeyName = fyne.KeyName(text)
	return s
}

var keyWords = strings.NewReplacer(" ", "  or  ", "Prior", "PgUp", "Next", "PgDn", "Delete", "Del")

func keyName(keys string) string { return keyname.Local(keyWords.Replace(keys)) }

func (a *action) keyNames() string { return keyName(a.keys) }

// editChords holds the key chords that Fyne reports as shortcuts of their own types.
var editChords = map[string]fyne.Shortcut{
	"Ctrl+C": &fyne.ShortcutCopy{}, "Ctrl+V": &fyne.ShortcutPaste{}, "Ctrl+X": &fyne.ShortcutCut{},
	"Ctrl+Z": &fyne.ShortcutUndo{}, "Ctrl+Y": &fyne.ShortcutRedo{},
}

// listen gives a window the keys of all actions. choose selects what they then work on.
func (w *Workbench) listen(window fyne.Window, choose func()) {
	c := window.Canvas()
	run := func(a *action) {
		if a != nil {
			choose()
			w.run(a, c)
		}
	}
	plain := map[desktop.CustomShortcut]*action{}
	for a := range w.menus.all() {
		for text := range strings.FieldsSeq(a.keys) {
			switch s := parseKey(text); {
			case editChords[text] != nil:
				c.AddShortcut(editChords[text], func(fyne.Shortcut) { run(a) })
			case s.Modifier&^fyne.KeyModifierShift != 0:
				c.AddShortcut(&s, func(fyne.Shortcut) { run(a) })
			default:
				plain[s] = a
			}
		}
	}
	// A key that types a character is known by that character, so it works on any keyboard layout.
	c.SetOnTypedRune(func(r rune) {
		if c.Overlays().Top() == nil {
			run(plain[desktop.CustomShortcut{KeyName: fyne.KeyName(unicode.ToUpper(r))}])
		}
	})
	c.SetOnTypedKey(func(e *fyne.KeyEvent) {
		switch {
		case e.Name == fyne.KeyEscape:
			w.escape(c)
		case utf8.RuneCountInString(string(e.Name)) > 1 && c.Overlays().Top() == nil:
			run(plain[desktop.CustomShortcut{KeyName: e.Name, Modifier: kit.Mods() & fyne.KeyModifierShift}])
		}
	})
}

// escape ends the innermost thing that is going on.
func (w *Workbench) escape(c fyne.Canvas) {
	switch t := w.trace(); {
	case kit.CloseTop(c) || w.env.Abandon():
	case w.player.isPlaying():
		w.player.pause()
	case w.hasTrace() && !model.IsEmpty(t.Region):
		t.Measure(trace.Span{})
	case w.hasTrace() && t.Maximised != model.NothingMaximised:
		t.ToggleMaximised()
	default:
		w.model.Say("")
	}
	w.sync()
}
