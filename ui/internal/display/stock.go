//go:build !linux || gl

package display

import (
	"fmt"
	"os"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
)

func newApp(id string) (fyne.App, error) {
	// Without a display, Fyne's driver logs an error and then hangs.
	needsDisplay := runtime.GOOS != "darwin" && runtime.GOOS != "windows"
	if needsDisplay && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, fmt.Errorf("%w: DISPLAY is not set", ErrNoDisplay)
	}
	return app.NewWithID(id), nil
}
