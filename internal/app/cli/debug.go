package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/debug/console"
	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/ui"
)

func debugCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "debug -- COMMAND... | --attach PID | --job ID",
		Short: "Debug the ranks of an MPI job together, with gdb",
		Long: "Open a debugger's window on an MPI job in C, C++ or Fortran, with one gdb for each chosen rank.\n" +
			"Build the program with -g. Quitting ends a job that prvlens has started, and detaches from any other.",
		Example: "  prvlens debug -- mpirun -n 8 ./app input\n" +
			"  prvlens debug --job 4711 --ranks 0,17-19\n" +
			"  prvlens debug --in me@login:/scratch/run --launch 'salloc -n 8' -- srun ./app\n" +
			"  printf 'continue\\nwait\\nwhere\\n' | prvlens debug --console -- mpirun -n 8 ./app",
	}
	var job debug.Job
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.IntVar(&job.PID, "attach", 0, "debug the running job of the launcher with this `PID`")
	flags.StringVar(&job.Slurm, "job", "", "debug the running Slurm job with this `ID`, or its step as ID.STEP")
	flags.StringVar(&job.Ranks, "ranks", debug.DefaultRanks, "the `ranks` that get a gdb, such as 0-3,7 or all; the others run free")
	flags.StringVar(&job.Folder, "in", "", "run the command in this `folder`; HOST:PATH or HOST: debugs on that host")
	flags.StringVar(&job.Input, "input", "", "give the command this `file`, in its folder, as standard input")
	flags.StringVar(&job.Sources, "sources", "", "look for source files in this `folder` too")
	inConsole := flags.Bool("console", false, "read commands from standard input, and open no window")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.Command = args
		if err := checkJob(job); err != nil {
			return err
		}
		if *inConsole {
			return runConsole(cmd, job)
		}
		return fail(ui.Debug(cmd.Context(), job))
	}
	return cmd
}

func checkJob(job debug.Job) error {
	given := 0
	for _, isGiven := range []bool{job.IsOurs(), job.PID != 0, job.Slurm != ""} {
		if isGiven {
			given++
		}
	}
	switch {
	case given != 1:
		return errors.New("give one of a COMMAND, --attach PID and --job ID")
	case len(job.Command) == 1 && strings.Trim(job.Command[0], "0123456789") == "":
		return fmt.Errorf("to debug a running job, give --attach %s for a PID, or --job %[1]s", job.Command[0])
	case job.Input != "" && !job.IsOurs():
		return errors.New("--input needs a COMMAND")
	}
	if _, err := stack.ParseSet(job.Ranks); err != nil {
		return fmt.Errorf("--ranks: %w", err)
	}
	return nil
}

func runConsole(cmd *cobra.Command, job debug.Job) error {
	t := console.Terminal{In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr(), IsInteractive: isTerminal(os.Stdin)}
	if t.IsInteractive {
		t.CatchInterrupts = func() <-chan os.Signal { return takeInterrupts(cmd.Context()) }
	}
	err := console.Run(cmd.Context(), job, t)
	if errors.Is(err, console.ErrRefused) {
		return failed{nil, failure}
	}
	return fail(err)
}

// takeInterrupts gives the caller Ctrl+C, which then no longer stops prvlens. The other signals still do.
func takeInterrupts(ctx context.Context) <-chan os.Signal {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	if stopSignals, listens := ctx.Value(stopSignalsKey{}).(chan os.Signal); listens {
		signal.Stop(stopSignals)
		signal.Notify(stopSignals, syscall.SIGTERM, syscall.SIGHUP)
	}
	return interrupts
}

func debugHelperCommand() *cobra.Command {
	return &cobra.Command{
		Use:                node.Command,
		Short:              "Run beside a job for prvlens debug",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := node.Main(cmd.Context(), args)
			if err != nil {
				return fail(err)
			}
			return withStatus(status, nil)
		},
	}
}
