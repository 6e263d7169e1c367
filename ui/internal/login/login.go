// Package login shows the questions of ssh: passwords, second factors and the keys of new hosts.
//
// Each question gets a small window of its own. A dialog would close at a click
// beside it, as when the user comes back from copying a code, and the main
// window is not the only one that logs in.
package login

import (
	"context"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/remote/askpass"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// width has room for a key's fingerprint on one line.
const width = 680

// maxTextHeight keeps a long banner from pushing the buttons off the screen.
const maxTextHeight = 380

type reply struct {
	text string
	ok   bool
}

// Asker returns the function that asks in windows of an app. The UI goroutine must not call that.
func Asker(app fyne.App) remote.Asker {
	return func(ctx context.Context, q remote.Question) (string, bool) {
		replies := make(chan reply, 1)
		var window fyne.Window
		fyne.Do(func() {
			window = show(app, q, func(r reply) {
				select {
				case replies <- r:
				default: // The first reply counts.
				}
			})
		})
		defer fyne.Do(func() { window.Close() })
		select {
		case r := <-replies:
			return r.text, r.ok
		case <-ctx.Done():
			return "", false
		}
	}
}

func show(app fyne.App, q remote.Question, send func(reply)) fyne.Window {
	window := app.NewWindow("Log in to " + q.Host)
	cancel := func() { send(reply{}) }
	buttons := container.NewHBox(layout.NewSpacer(), kit.NewButton("Cancel", cancel))
	addMainButton := func(text string, do func()) {
		buttons.Add(&widget.Button{Text: kit.Padded(text), OnTapped: do, Importance: widget.HighImportance})
	}
	controls := container.NewVBox()
	var entry *kit.Entry
	switch q.Kind {
	case askpass.Secret:
		entry = kit.NewEntry("")
		entry.Password = true
		confirm := func() { send(reply{entry.Text, true}) }
		entry.OnSubmitted = func(string) { confirm() }
		entry.OnKey = func(key fyne.KeyName) bool { return cancelOnEscape(key, cancel) }
		controls.Add(entry)
		addMainButton("Log in", confirm)
	case askpass.Consent:
		// Enter does not agree, since it may have been meant for another window.
		addMainButton("Yes", func() { send(reply{"yes", true}) })
	case askpass.Notice:
	}
	controls.Add(buttons)

	text := textOf(q)
	scroll := container.NewVScroll(text)
	heading := &widget.Label{Text: window.Title(), TextStyle: fyne.TextStyle{Bold: true}, Truncation: fyne.TextTruncateEllipsis}
	content := container.New(layout.NewCustomPaddedLayout(6, 8, 8, 8), container.NewBorder(heading, controls, nil, nil, scroll))
	frame := &canvas.Rectangle{StrokeColor: kit.Colors().Faint, StrokeWidth: 1}
	window.SetPadded(false)
	window.SetContent(container.NewStack(frame, content))
	window.Resize(fyne.NewSize(width, content.MinSize().Height)) // wrapped text finds its height from this width
	scroll.SetMinSize(fyne.NewSize(0, min(text.MinSize().Height, maxTextHeight)))
	window.Resize(fyne.NewSize(width, content.MinSize().Height))
	scroll.ScrollToBottom()

	window.SetCloseIntercept(cancel)
	window.Canvas().SetOnTypedKey(func(e *fyne.KeyEvent) { cancelOnEscape(e.Name, cancel) })
	window.CenterOnScreen()
	window.Show()
	window.RequestFocus()
	if entry != nil {
		window.Canvas().Focus(entry)
	}
	return window
}

// cancelOnEscape reports whether it has cancelled.
func cancelOnEscape(key fyne.KeyName, cancel func()) bool {
	if key == fyne.KeyEscape {
		cancel()
	}
	return key == fyne.KeyEscape
}

// textOf returns the prompt, below what came before it.
func textOf(q remote.Question) *widget.Label {
	text := strings.TrimSpace(q.Remarks + "\n\n" + strings.TrimSpace(q.Prompt))
	withoutControls := strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && unicode.IsControl(r):
			return ' '
		}
		return r
	}, text)
	return &widget.Label{Text: withoutControls, Wrapping: fyne.TextWrapWord}
}
