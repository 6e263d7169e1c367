//go:build linux && !gl

package display

import (
	"fmt"
	"os"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/x11"
)

func newApp(id string) (fyne.App, error) {
	name := os.Getenv("DISPLAY")
	if name == "" {
		return nil, fmt.Errorf("%w: DISPLAY is not set", ErrNoDisplay)
	}
	app, err := x11.NewApp(id, name)
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrNoDisplay, name, err)
	}
	return app, nil
}
