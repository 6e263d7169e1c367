// Package display chooses the Fyne driver: our own X11 driver on Linux, which
// needs no C compiler and no OpenGL, and Fyne's own elsewhere or under the build
// tag gl.
package display

import (
	"errors"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/assets"
	_ "github.com/prvlens/prvlens/ui/internal/display/locale" // for its init
)

// ErrNoDisplay is wrapped by the error of NewApp when no window can be opened.
var ErrNoDisplay = errors.New("no display")

// NewApp returns the app, and makes it Fyne's current one. id names it to the desktop.
func NewApp(id string) (fyne.App, error) {
	app, err := newApp(id)
	if err != nil {
		return nil, err
	}
	app.SetIcon(fyne.NewStaticResource("icon.svg", []byte(assets.Icon)))
	return app, nil
}

// Err returns, after app.Run has returned, why the connection to the display
// was lost. It is nil if the app quit of its own accord.
func Err(app fyne.App) error {
	if a, ok := app.(interface{ Err() error }); ok {
		return a.Err()
	}
	return nil
}
