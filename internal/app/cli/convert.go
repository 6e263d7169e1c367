package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/rewrite"
)

const outputHelp = `The suffix of FILE chooses the format: .prv, .prv.gz or .prv.zst, each with a .pcf
and a .row; or .parquet, for which X.parquet gives X.states.parquet,
X.events.parquet and X.messages.parquet.`

func convertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "convert TRACE -o FILE",
		Short:   "Write a trace sorted and cleaned, as .prv or as Parquet",
		Long:    "Write a trace sorted by time and without its damaged lines.\n\n" + outputHelp,
		Example: "  prvlens convert run.prv -o run.prv.zst\n  prvlens convert run.prv.gz -o run.parquet",
	}
	output := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withRewrite(cmd, args[0], *output, func(s *engine.Snapshot) error {
			warn(cmd, s.Info.Warnings)
			return fail(s.Rewrite(cmd.Context(), *output, nil))
		})
	}
	return cmd
}

// addOutputFlag adds -o to a command that writes a trace. As with cp, the file
// may also be the second argument.
func addOutputFlag(cmd *cobra.Command) *string {
	path := cmd.Flags().StringP("output", "o", "", "the `file` to write: .prv, .prv.gz, .prv.zst or .parquet")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 && *path == "" {
			*path = args[1]
			args = args[:1]
		}
		if err := needs("TRACE")(cmd, args); err != nil {
			return err
		}
		if *path == "" {
			return errors.New("-o FILE is missing")
		}
		_, err := rewrite.Files(*path)
		return err
	}
	return path
}

// withRewrite is like withTrace, but first refuses an output that may not be written.
func withRewrite(cmd *cobra.Command, path, output string, use func(*engine.Snapshot) error) error {
	release, err := engine.Protect(cmd.Context(), path)
	if err != nil {
		return fail(err)
	}
	defer release()
	if err := engine.CheckRewrite(cmd.Context(), path, output); err != nil {
		return err
	}
	return withTrace(cmd, path, use)
}
