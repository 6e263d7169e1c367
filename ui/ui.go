//go:build linux || cgo

package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/ui/internal/display"
	"github.com/prvlens/prvlens/ui/internal/login"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/workbench"
)

const appID = "org.prvlens.prvlens"

// configFolder returns that of the preferences. Without a home there is none, and nothing is kept.
func configFolder() string {
	config, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(config, "prvlens")
}

// newApp connects to the display. If there is none, its error offers an alternative.
func newApp(alternative string) (fyne.App, error) {
	app, err := display.NewApp(appID)
	if errors.Is(err, display.ErrNoDisplay) {
		return nil, fmt.Errorf("%w; log in with ssh -X, or use %s", err, alternative)
	}
	if err != nil {
		return nil, err
	}
	engine.SetAsker(login.Asker(app))
	return app, nil
}

// Run opens the window with some traces, cfgs and sessions. It returns when the
// user quits or ctx ends, and must be called from the main goroutine. If ctx
// ends, the session comes back at the next start.
func Run(ctx context.Context, files []string) error {
	app, err := newApp("the commands info, table and image, which need none")
	if err != nil {
		return err
	}
	w := workbench.New(app, model.New(configFolder(), fyne.Do))
	w.Start(files)

	// A hang-up may end ctx before the display notices it.
	hangUp := make(chan os.Signal, 1)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(hangUp, syscall.SIGHUP)
	}
	stopWatching := context.AfterFunc(ctx, func() { fyne.Do(app.Quit) })
	defer stopWatching()
	app.Run()

	cutShort := display.Err(app) != nil || ctx.Err() != nil
	saveErr := w.Close(cutShort)
	signal.Stop(hangUp)
	err = display.Err(app)
	if err == nil && len(hangUp) > 0 {
		err = errors.New("lost the connection: the login has hung up")
	}
	err = errors.Join(err, saveErr)
	if err != nil && ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "prvlens:", err) // the caller will say only that it was interrupted
	}
	return err
}
