package cli

import (
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Be the engine of a prvlens on another machine",
		Long: "Answer another prvlens on the standard streams. That one starts this command through\n" +
			"ssh when it is given a trace as HOST:PATH, so there is no need to type it. It opens no port.",
		Args: needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if remote.IsSpareTask() {
				return nil
			}
			// A dropped link must leave time to remove scratch files and to cancel a job.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx := cmd.Context()

			jobs := cmd.Flag("jobs")
			if code := cmd.Flag("launch").Value.String(); code != "" {
				return fail(relay(cmd, code))
			}
			if !jobs.Changed && os.Getenv("SLURM_JOB_ID") != "" { // the job's cores are not shared
				runtime.GOMAXPROCS(jobCores())
			}
			return fail(engine.ServeWith(ctx, cmd.InOrStdin(), cmd.OutOrStdout(), new(debug.Server).Handle))
		},
	}
}

// jobCores heeds what the job asked for, even where Slurm does not enforce that.
func jobCores() int {
	for _, name := range []string{"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"} {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n > 0 {
			return min(n, allCores)
		}
	}
	return min(defaultJobs, allCores)
}

// relay starts the engine under a launcher, with the flags that are meant for it.
func relay(cmd *cobra.Command, code string) error {
	args := []string{"serve"}
	for _, name := range []string{"jobs", "workers"} {
		if flag := cmd.Flag(name); flag.Changed {
			args = append(args, "--"+name, flag.Value.String())
		}
	}
	workers, err := cmd.Flags().GetInt("workers")
	if err != nil {
		return err
	}
	launcher := remote.Launcher{Code: code, Tasks: workers}
	return remote.Relay(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr(), engine.Build(), launcher, args...)
}
