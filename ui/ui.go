// Package ui is the window.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/display"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/workbench"
)

// Run opens the window with some traces, cfgs and sessions. It returns when the
// user quits or ctx ends, and must be called from the main goroutine.
func Run(ctx context.Context, files []string) error {
	app, err := display.NewApp("org.prvlens.prvlens")
	if errors.Is(err, display.ErrNoDisplay) {
		return fmt.Errorf("%w; log in with ssh -X, or use the commands info, table and image, which need none", err)
	}
	if err != nil {
		return err
	}
	var folder string // without a home, nothing is kept
	if config, err := os.UserConfigDir(); err == nil {
		folder = filepath.Join(config, "prvlens")
	}
	w := workbench.New(app, model.New(folder, fyne.Do))
	w.Start(files)

	defer context.AfterFunc(ctx, func() { fyne.Do(app.Quit) })()
	app.Run()
	err = display.Err(app)
	cutShort := err != nil || ctx.Err() != nil
	return errors.Join(err, w.Close(cutShort))
}
