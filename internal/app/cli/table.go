package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
)

func tableCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "table TRACE VIEW",
		Short: "Print a table, or the intervals of a timeline",
		Long:  "Print a table, or the intervals of a timeline.\n\n" + viewHelp + "\n\n" + measuresHelp(),
		Example: "  prvlens table run.prv mpi-profile\n  prvlens table run.prv my.cfg --from 25% --to 50% --format csv\n" +
			"  prvlens table run.prv useful --stats 'bursts,busy=100*nonzero_time/duration'",
	}
	flags := addViewFlags(cmd)
	format := formatFlags(cmd)
	stats := cmd.Flags().String("stats", "", "print this `list` of measures for each row, or all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return flags.withView(cmd, args, func(s *engine.Snapshot, v *view.View) error {
			if cmd.Flags().Changed("stats") {
				v.Name = cmp.Or(v.Table.ControlName, v.Name)
				v.Kind = view.Statistics
				v.Table.Measures = view.SplitMeasures(*stats)
			}
			return s.WriteNumbers(cmd.Context(), cmd.OutOrStdout(), v, *format)
		})
	}
	return cmd
}

func measuresHelp() string {
	var help strings.Builder
	help.WriteString("--stats takes measures, and formulas over them as NAME=FORMULA:\n")
	for _, m := range analyzer.Measures() {
		fmt.Fprintf(&help, "\n  %-15s %s", m.Name, m.Help)
	}
	return help.String()
}
