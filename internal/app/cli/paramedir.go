package cli

import (
	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/paramedir"
)

func paramedirCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "paramedir ARGS...",
		Short:              "Stand in for Paraver's paramedir, with its arguments and output",
		Long:               paramedir.Usage(),
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if status := paramedir.Run(cmd.Context(), args, cmd.OutOrStdout(), cmd.ErrOrStderr()); status != success {
				return failed{status: status}
			}
			return nil
		},
	}
}
