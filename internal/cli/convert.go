package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/engine"
	"github.com/prvlens/prvlens/internal/rewrite"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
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
		return withRecords(cmd, args[0], func(tr *trace.Trace) error { return fail(rewrite.Convert(cmd.Context(), tr, *output)) })
	}
	return cmd
}

// addOutputFlag is for the commands that write a trace. As with cp, the file
// may also be the second argument. It is checked before the wait for the trace.
func addOutputFlag(cmd *cobra.Command) *string {
	path := cmd.Flags().StringP("output", "o", "", "the `file` to write: .prv, .prv.gz, .prv.zst or .parquet")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 && *path == "" {
			args, *path = args[:1], args[1]
		}
		if err := needs("TRACE")(cmd, args); err != nil {
			return err
		} else if *path == "" {
			return errors.New("-o FILE is missing")
		}
		if _, err := rewrite.Files(*path); err != nil {
			return err
		}
		return rewrite.Spare(args[0], *path)
	}
	return path
}

// withRecords is like withTrace for the commands that copy records, which the engine does not give out.
func withRecords(cmd *cobra.Command, path string, use func(*trace.Trace) error) error {
	var opts parser.Options
	show := progress(cmd.ErrOrStderr(), filepath.Base(path))
	if show != nil {
		opts.Progress = func(done, total int64) { show(engine.Status{Done: done, Total: total}) }
	}
	tr, err := parser.Open(cmd.Context(), path, opts)
	if show != nil {
		show(engine.Status{Snapshot: &engine.Snapshot{Complete: true}})
	}
	if err != nil {
		return fail(err)
	}
	defer func() { _ = tr.Close() }() // it was only read
	warn(cmd, tr.Warnings)
	return use(tr)
}
