//go:build linux || cgo

package ui

import (
	"context"
	"errors"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/debugger"
	"github.com/prvlens/prvlens/ui/internal/display"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/login"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// Debug opens the debugger's window, for the command prvlens debug alone. Like
// [Run], it must be called from the main goroutine.
func Debug(ctx context.Context, job debug.Job) error {
	app, err := display.NewApp(appID)
	if errors.Is(err, display.ErrNoDisplay) {
		return fmt.Errorf("%w; log in with ssh -X, or use --console, which needs none", err)
	}
	if err != nil {
		return err
	}
	wanted := model.New(configFolder(), fyne.Do).Prefs.Theme
	if wanted == "dark" || wanted != "light" && app.Settings().ThemeVariant() == theme.VariantDark {
		app.Settings().SetTheme(&kit.Theme{Ink: ink.Dark, Dark: true})
	} else {
		app.Settings().SetTheme(&kit.Theme{Ink: ink.Light})
	}
	engine.SetAsker(login.Asker(app))
	w := debugger.Open(app, job)
	stopWatching := context.AfterFunc(ctx, func() { fyne.Do(app.Quit) })
	defer stopWatching()
	app.Run()
	return errors.Join(w.End(), display.Err(app))
}
