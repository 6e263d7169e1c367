//go:build !windows

package cli

import (
	"os"
	"runtime"

	"github.com/spf13/cobra"
)

// detectClick reports whether the Finder or the Dock has started the program, which they do through launchd.
func detectClick() bool { return runtime.GOOS == "darwin" && os.Getppid() == 1 }

// Only Windows gives such a program a console, and has a box for its errors.

func leaveConsole(*cobra.Command) {}
func showError(error)             {}
