// Package cli is the command line. Results go to standard output, and progress
// and warnings to standard error.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/paramedir"
	"github.com/prvlens/prvlens/internal/app/remote/askpass"
	"github.com/prvlens/prvlens/internal/base/slurm"
)

// These are the exit statuses.
const (
	success = iota
	failure
	wrongCall
)

// defaultJobs keeps one user from taking all cores of a shared login node.
const defaultJobs = 8

// allCores is how many cores the program could use: GOMAXPROCS heeds the machine,
// its control groups and the environment.
var allCores = runtime.GOMAXPROCS(0)

// Main runs the program and returns its exit status. args[0] is its name.
func Main(args []string, stdout, stderr io.Writer) int {
	if askpass.IsAsker(args) {
		return askpass.Main(args[1], stdout, stderr)
	}
	ctx, stop := untilSignal()
	defer stop()
	defer removeUnfinished()
	return execute(ctx, args, stdout, stderr)
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	runtime.GOMAXPROCS(min(allCores, cmp.Or(slurm.OwnCores(), defaultJobs)))
	if isParamedir(args[0]) {
		return paramedir.Run(ctx, args[1:], stdout, stderr)
	}

	defer engine.Disconnect()
	root := newRoot()
	root.SetArgs(args[1:])
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	f, isFailure := errors.AsType[failed](err)
	switch {
	case err == nil:
		return success
	case !isFailure:
		root.PrintErrf("prvlens: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return wrongCall
	case ctx.Err() != nil:
		root.PrintErrln("prvlens: interrupted")
		return failure
	default:
		if f.error != nil {
			root.PrintErrln("prvlens:", harmless(f.Error()))
		}
		return f.status
	}
}

// isParamedir reports whether the program was started under the name of Paraver's.
func isParamedir(program string) bool {
	name := strings.ToLower(filepath.Base(program))
	return strings.TrimSuffix(name, filepath.Ext(name)) == "paramedir"
}

// A failed is the error of a call that was right. Any other error is a wrong call.
type failed struct {
	error  // nil if it has been reported
	status int
}

// fail marks an error, if there is one, as a failure.
func fail(err error) error {
	if err == nil {
		return nil
	}
	return failed{err, failure}
}

func newRoot() *cobra.Command {
	root := windowCommand()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.Version = engine.Build().Version
	root.CompletionOptions.HiddenDefaultCmd = true
	root.TraverseChildren = true // so that --jobs can precede paramedir, whose flags are its own
	jobs := root.PersistentFlags().IntP("jobs", "j", defaultJobs, "use at most this many cores; in a Slurm job, the default is the job's")
	hosts := addHostFlags(root)
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if *jobs < 1 {
			return fmt.Errorf("--jobs must be at least 1, not %d", *jobs)
		}
		if root.PersistentFlags().Changed("jobs") {
			runtime.GOMAXPROCS(min(allCores, *jobs))
		}
		if cmd == root && isClicked() {
			leaveConsole(cmd)
		}
		return hosts.apply(cmd, args, *jobs)
	}
	addCommands(root)
	return root
}

// needs accepts exactly the named arguments.
func needs(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("%s is missing", names[len(args)])
		}
		if len(args) > len(names) {
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}
