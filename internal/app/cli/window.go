package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/ui"
)

// isClicked reports whether the desktop has started the program. It must be asked before the console is left.
var isClicked = sync.OnceValue(detectClick)

func windowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prvlens [TRACE]... [CFG]...",
		Short: "View traces of parallel programs, and find why they are slow",
		Long: "prvlens shows the traces of parallel programs, and says why a run is slow. It opens Paraver's traces and\n" +
			"cfgs, Score-P's files and the captures of GPU profilers, and it records MPI and OpenMP programs itself.\n\n" +
			"Without a command it opens the window, with the given files. The commands need no display.\n" +
			"A trace given as [USER@]HOST:PATH is read on that host, through ssh.",
		Example: "  prvlens --demo\n  prvlens run.prv my.cfg\n  prvlens me@login:/scratch/run.prv\n  prvlens record -o run.prv -- mpirun -n 8 ./app",
		Args:    cobra.ArbitraryArgs,

		SuggestionsMinimumDistance: 2,
	}
	demo := cmd.Flags().Bool("demo", false, "open the built-in trace")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if isClicked() {
			return openWindowWithoutTerminal(cmd, files, *demo)
		}
		return openWindow(cmd, files, *demo)
	}
	return cmd
}

func openWindow(cmd *cobra.Command, files []string, demo bool) error {
	for _, path := range files {
		if err := checkArgument(cmd, path); err != nil {
			return err
		}
	}
	if demo {
		files = append([]string{engine.DemoPath}, files...)
	}
	return fail(ui.Run(cmd.Context(), files))
}

// openWindowWithoutTerminal is for a program that a click has started, whose messages nobody reads.
func openWindowWithoutTerminal(cmd *cobra.Command, files []string, demo bool) error {
	if home, err := os.UserHomeDir(); err == nil && len(files) == 0 {
		_ = os.Chdir(home) // Otherwise files are offered from the program's folder, or the root.
	}
	err := openWindow(cmd, files, demo)
	if err != nil && cmd.Context().Err() == nil {
		showError(err)
	}
	return err
}

// checkArgument refuses a local file that is not there, which may be a mistyped command.
func checkArgument(cmd *cobra.Command, path string) error {
	if remote.Host(path) != "" {
		return nil
	}
	_, err := os.Stat(path)
	if err == nil {
		return nil
	}
	if similar := cmd.SuggestionsFor(path); len(similar) > 0 {
		return fmt.Errorf("%q is no command or file; did you mean %s?", path, similar[0])
	}
	if errors.Is(err, os.ErrNotExist) && filepath.Ext(path) == "" {
		return fmt.Errorf("%q is no command or file", path)
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		pathErr.Op = "open" // Windows would name its system call.
	}
	return fail(err)
}
