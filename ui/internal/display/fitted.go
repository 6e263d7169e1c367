//go:build !linux || gl

package display

import (
	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

// A fittedWindow is no larger than the screen. Fyne's own would reach beyond that of a
// small laptop, or of one that scales by half again, and hide its status bar.
type fittedWindow struct {
	fyne.Window
	isShown bool // only then does it know its scale
}

// Show implements [fyne.Window].
func (w *fittedWindow) Show() {
	w.Window.Show()
	if !w.isShown {
		w.isShown = true
		w.Resize(w.Canvas().Size())
	}
}

// Resize implements [fyne.Window].
func (w *fittedWindow) Resize(size fyne.Size) {
	if !w.isShown {
		w.Window.Resize(size)
		return
	}
	fitted := size.Min(largestWindow(w.Canvas().Scale(), size))
	w.Window.Resize(fitted)
	if fitted != size {
		w.CenterOnScreen()
	}
}

// largestWindow returns the room on the largest screen, or fallback if no screen is known.
func largestWindow(scale float32, fallback fyne.Size) fyne.Size {
	// Fyne centres a window on the whole screen, so a task bar costs its height at both ends.
	const titleBar = 32
	var largest fyne.Size
	for _, monitor := range glfw.GetMonitors() {
		_, _, width, height := monitor.GetWorkarea()
		if mode := monitor.GetVideoMode(); mode != nil {
			height -= mode.Height - height
		}
		largest = largest.Max(fyne.NewSize(float32(width)/scale, float32(height)/scale-titleBar))
	}
	if largest.Width <= 0 || largest.Height <= 0 {
		return fallback
	}
	return largest
}
