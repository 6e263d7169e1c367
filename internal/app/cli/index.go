package cli

import (
	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
)

func indexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index TRACE [VIEW...]",
		Short: "Prepare a large trace, so that it opens at once",
		Long: "Build the index of a trace, and compute its first views and any that are given.\n" +
			"All of it is kept in the cache folder, which the window must share: see 'prvlens cache'.\n\n" + viewHelp,
		Example: "  prvlens index run.prv\n  prvlens index run.prv ipc my.cfg --diagnosis",
		Args: func(cmd *cobra.Command, args []string) error {
			return needs("TRACE")(cmd, args[:min(1, len(args))])
		},
	}
	withDiagnosis := cmd.Flags().Bool("diagnosis", false, "prepare the diagnosis too")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var requests []view.Request
		for _, name := range args[1:] {
			request, err := namedView(cmd.Context(), name)
			if err != nil {
				return fail(err)
			}
			requests = append(requests, request)
		}
		return withTrace(cmd, args[0], func(s *engine.Snapshot) error {
			warn(cmd, s.Remarks())
			return fail(prepare(cmd, s, requests, *withDiagnosis))
		})
	}
	return cmd
}

// prepare computes all that is worth keeping of a trace.
func prepare(cmd *cobra.Command, s *engine.Snapshot, requests []view.Request, withDiagnosis bool) error {
	ctx := cmd.Context()
	for _, offer := range view.Defaults(s.Info) {
		requests = append(requests, offer.View)
	}
	for _, request := range requests {
		v, warnings, err := request(s.Info)
		if err != nil {
			return err
		}
		warn(cmd, warnings)
		if err := s.Prepare(ctx, &v); err != nil {
			return err
		}
	}
	if !withDiagnosis {
		return nil
	}
	focus, err := s.Focus(ctx)
	if err != nil {
		return err
	}
	_, err = s.Diagnose(ctx, focus.Span)
	return err
}
