//go:build !linux && !cgo

package ui

import (
	"context"
	"fmt"
	"runtime"

	"github.com/prvlens/prvlens/internal/app/debug"
)

// Run says that this build has no window.
func Run(context.Context, []string) error {
	return noWindow("The commands, such as info, diagnose, table and image, all work")
}

// Debug says that this build has no window.
func Debug(context.Context, debug.Job) error {
	return noWindow("To debug without it, add --console")
}

func noWindow(alternative string) error {
	where := "Install a C compiler"
	switch runtime.GOOS {
	case "darwin":
		where = "It is in a release's prvlens-VERSION-darwin-" + runtime.GOARCH + "-app.zip. Or run xcode-select --install"
	case "windows":
		where = "It is in a release's prvlens-VERSION-windows-amd64.zip. Or put a MinGW-w64 gcc in PATH"
	}
	return fmt.Errorf("this build has no window, since it was made without a C compiler.\n"+
		"%s,\nand then \"go install .\" in a clone; see docs/install.md.\n%s", where, alternative)
}
