package cli

import (
	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
)

func viewsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "views [TRACE]", Short: "List the built-in views, or those that suit a trace", Args: cobra.MaximumNArgs(1)}
	format := formatFlags(cmd)
	list := func(offers []view.Offer) error {
		if *format == export.JSON {
			return fail(writeJSON(cmd.OutOrStdout(), offers))
		}
		var records [][]string
		for _, o := range offers {
			kind := "timeline"
			if o.IsTable {
				kind = "table"
			}
			records = append(records, []string{o.Name, kind, o.Category, o.Description})
		}
		return fail(export.List(cmd.OutOrStdout(), *format, []string{"name", "kind", "category", "description"}, records))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return list(view.Builtins())
		}
		return withTrace(cmd, args[0], func(s *engine.Snapshot) error {
			warn(cmd, s.Remarks())
			return list(view.Offers(s.Info))
		})
	}
	return cmd
}
