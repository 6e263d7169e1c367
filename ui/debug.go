//go:build linux || cgo

package ui

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/ui/internal/debugger"
	"github.com/prvlens/prvlens/ui/internal/display"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// Debug opens the debugger's window, for the command prvlens debug alone. Like
// [Run], it must be called from the main goroutine.
func Debug(ctx context.Context, job debug.Job) error {
	app, err := newApp("--console, which needs none")
	if err != nil {
		return err
	}
	theme := kit.ChooseTheme(app, model.New(configFolder(), fyne.Do).Prefs.Theme)
	app.Settings().SetTheme(&theme)
	w := debugger.Open(app, job)
	stopWatching := context.AfterFunc(ctx, func() { fyne.Do(app.Quit) })
	defer stopWatching()
	app.Run()
	return errors.Join(w.End(), display.Err(app))
}
