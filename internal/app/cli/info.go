package cli

import (
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
)

func infoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "info TRACE", Short: "Tell what a trace holds", Args: needs("TRACE")}
	format := formatFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withTrace(cmd, args[0], func(s *engine.Snapshot) error {
			if *format != export.JSON {
				warn(cmd, s.Remarks())
			}
			facts, err := s.CountedFacts(cmd.Context())
			if err != nil {
				return fail(err)
			}
			return fail(writeFacts(cmd.OutOrStdout(), *format, facts))
		})
	}
	return cmd
}

func writeFacts(out io.Writer, format export.Format, f *engine.Facts) error {
	switch format {
	case export.JSON:
		return writeJSON(out, f)
	case export.CSV:
		var record []string
		for _, n := range []int64{f.Duration, f.Applications, f.Tasks, f.Threads, f.Nodes, f.CPUs, f.States, f.Events, f.Messages, f.Kernels, f.KernelTime, f.Launches} {
			record = append(record, strconv.FormatInt(n, 10))
		}
		header := []string{"duration_ns", "applications", "tasks", "threads", "nodes", "cpus", "states", "events", "messages", "kernels", "kernel_ns", "launches"}
		return export.List(out, format, header, [][]string{record})
	}
	return export.List(out, format, nil, f.Lines())
}
