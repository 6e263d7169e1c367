package wire

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// An Event is a message from the server: one of the types below.
type Event interface{ Target() WindowID }

// Source is the window that an Event is for.
type Source struct{ Window WindowID }

// Target returns the window, or 0 for an event of the whole connection.
func (s Source) Target() WindowID { return s.Window }

// Pointer is where the pointer was, in pixels, and the modifiers held.
type Pointer struct {
	Source
	At   image.Point
	Mods fyne.KeyModifier
}

type (
	// Moved is motion of the pointer.
	Moved struct{ Pointer }
	// Left is the pointer leaving the window.
	Left struct{ Source }
	// Button is a press or a release.
	Button struct {
		Pointer
		Button desktop.MouseButton
		Down   bool
	}
	// Wheel is a turn of the wheel, in notches that are positive up and left.
	Wheel struct {
		Pointer
		Notches image.Point
	}
	// Key is a press, a repeat (Down again) or a release.
	Key struct {
		Source
		Name fyne.KeyName
		Code int
		Text string
		Mods fyne.KeyModifier // the modifiers that were held before this key
		Down bool
	}
	// Focused says that the window has gained or lost the keyboard.
	Focused struct {
		Source
		In bool
	}
	// Resized gives the window's size, which may be unchanged.
	Resized struct {
		Source
		Size image.Point
	}
	// Exposed asks for Window.Repair.
	Exposed struct {
		Source
		Area image.Rectangle
	}
	// Presented says that the server has drawn a frame.
	Presented struct{ Source }
	// CloseRequested is the window manager's close button.
	CloseRequested struct{ Source }
	// Lost says that the connection is of no more use, however it ended.
	Lost struct {
		Source
		Err error // set if a bug of ours ended it
	}
)
