package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// A Tool is a flat button that says what it does while the pointer is on it.
type Tool struct {
	widget.Button
	// Hint is called when the pointer enters or leaves the button.
	Hint func(on bool)
}

// NewTool returns a tool with an icon, a text or both.
func NewTool(icon fyne.Resource, text string, press func(), hint func(on bool)) *Tool {
	t := &Tool{Hint: hint}
	t.Icon = icon
	t.Text = text
	t.Importance = widget.LowImportance
	t.OnTapped = func() {
		unfocus(t)
		press()
	}
	t.ExtendBaseWidget(t)
	return t
}

// SetLook changes the icon, and whether the tool stands out as switched on.
func (t *Tool) SetLook(icon fyne.Resource, on bool) {
	importance := widget.LowImportance
	if on {
		importance = widget.HighImportance
	}
	if t.Icon != icon || t.Importance != importance {
		t.Icon = icon
		t.Importance = importance
		t.Refresh()
	}
}

// MouseIn implements [desktop.Hoverable].
func (t *Tool) MouseIn(e *desktop.MouseEvent) {
	t.Button.MouseIn(e)
	t.Hint(true)
}

// MouseOut implements [desktop.Hoverable].
func (t *Tool) MouseOut() {
	t.Button.MouseOut()
	t.Hint(false)
}
