package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/outfile"
)

func imageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "image TRACE VIEW -o FILE",
		Short:   "Draw a view into a .png, .svg or .pdf file",
		Long:    "Draw a view, with its title, axes and legend.\n\n" + viewHelp,
		Example: "  prvlens image run.prv mpi-calls -o calls.svg --size 1200x400 --from 1s --to 1.2s",
	}
	flags := addViewFlags(cmd)
	path := cmd.Flags().StringP("output", "o", "", "the `file` to write: .png, .svg or .pdf")
	size := cmd.Flags().String("size", "1600x600", "`WxH` in pixels")
	dark := cmd.Flags().Bool("dark", false, "draw on a dark background")
	stacked := cmd.Flags().Bool("stacked", false, "draw how many rows hold each value, in place of the rows")
	spread := cmd.Flags().Bool("spread", false, "draw the minimum, mean and maximum of the rows, in place of the rows")
	critical := cmd.Flags().Bool("critical-path", false, "draw the critical path over the rows")
	cmd.MarkFlagsMutuallyExclusive("stacked", "spread", "critical-path")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *path == "" {
			return errors.New("-o FILE is missing")
		}
		release, err := guardOutputs(cmd, viewInputs(args), *path)
		if err != nil {
			return err
		}
		defer release()
		page, err := pageFor(*path, *size)
		if err != nil {
			return err
		}
		if *dark {
			page.Theme = ink.Dark
		}
		return flags.withView(cmd, args, func(s *engine.Snapshot, v *view.View) error {
			for _, flag := range []string{"stacked", "spread", "critical-path"} {
				if cmd.Flags().Changed(flag) && v.Kind != view.Timeline {
					return fmt.Errorf("--%s needs a timeline, and %s is a table", flag, args[1])
				}
			}
			switch {
			case *stacked || *spread:
				v.Stacked = true
				v.Spread = *spread
			case *critical && !slices.Contains(s.Info.EventTypes, diagnosis.CriticalType):
				return errors.New("the critical path needs a trace with MPI calls or OpenMP regions")
			case *critical:
				v.Trail = diagnosis.CriticalType
			}
			return outfile.Write(*path, func(out io.Writer) error { return s.WritePicture(cmd.Context(), out, v, page) })
		})
	}
	return cmd
}

// pageFor returns a light page in the format of a file, and of a size such as 1600x600.
func pageFor(path, size string) (ink.Page, error) {
	format, err := ink.FormatOf(path)
	if err != nil {
		return ink.Page{}, err
	}
	pixels, err := ink.ParseSize(size)
	return ink.Page{Format: format, Size: pixels, Theme: ink.Light}, err
}

// viewInputs returns those of the arguments TRACE and VIEW that may name files.
func viewInputs(args []string) []string {
	if remote.Host(args[1]) != "" && !view.IsCfg(args[1]) { // a formula with a colon
		return args[:1]
	}
	return args
}
