package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/slurm"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Be the engine of a prvlens on another machine",
		Long: "Answer another prvlens on the standard streams. That one starts this command through\n" +
			"ssh when it is given a trace as HOST:PATH, so there is no need to type it. It opens no port.",
		Args: needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if slurm.IsSpareTask() {
				return nil
			}
			// A dropped link must leave time to remove scratch files and to cancel a job.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx := cmd.Context()

			if code := cmd.Flag("launch").Value.String(); code != "" {
				return fail(relay(cmd, code))
			}
			return fail(engine.Serve(ctx, cmd.InOrStdin(), cmd.OutOrStdout(), new(debug.Server).Handle))
		},
	}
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
