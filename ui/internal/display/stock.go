//go:build !linux || gl

package display

import (
	"fmt"
	"os"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"github.com/go-gl/glfw/v3.3/glfw"
)

func newApp(id string) (fyne.App, error) {
	// Without a display, Fyne's driver logs an error and then hangs.
	needsDisplay := runtime.GOOS != "darwin" && runtime.GOOS != "windows"
	if needsDisplay && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, fmt.Errorf("%w: DISPLAY is not set", ErrNoDisplay)
	}
	// In a bundle of macOS, GLFW would leave the folder from which the user has named files.
	glfw.InitHint(glfw.CocoaChdirResources, glfw.False)
	return stockApp{app.NewWithID(id)}, nil
}

// A stockApp is Fyne's app, made to behave as our own driver does. It is not made the
// current app, in which Fyne expects its own types.
type stockApp struct{ fyne.App }

// NewWindow implements [fyne.App].
func (a stockApp) NewWindow(title string) fyne.Window {
	return &fittedWindow{Window: a.App.NewWindow(title)}
}

// Run implements [fyne.App].
func (a stockApp) Run() {
	a.App.Run()
	fyne.SetCurrentApp(stoppedApp{a.App})
}

// Quit implements [fyne.App].
func (a stockApp) Quit() {
	a.App.Quit()
	fyne.SetCurrentApp(stoppedApp{a.App})
}

// A stoppedApp drops the functions that still come through [fyne.Do]. Once its loop has
// ended, Fyne would call them on the workers' goroutines, while the session is being saved.
type stoppedApp struct{ fyne.App }

// Driver implements [fyne.App].
func (a stoppedApp) Driver() fyne.Driver { return stoppedDriver{a.App.Driver()} }

type stoppedDriver struct{ fyne.Driver }

// DoFromGoroutine implements [fyne.Driver].
func (stoppedDriver) DoFromGoroutine(func(), bool) {}
