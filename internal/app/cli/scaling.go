package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/outfile"
)

func scalingCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scaling FILE...",
		Short: "Study how a program scales, over traces, Cube profiles or folders of them",
		Long:  "Study how a program scales.\n\n" + studyHelp,
		Example: "  prvlens scaling runs/ --extrapolate 1024\n" +
			"  prvlens scaling p*/profile.cubex --weak --chart scaling.svg",
		Args: func(cmd *cobra.Command, args []string) error { return needs("FILE")(cmd, args[:min(len(args), 1)]) },
	}
	flags := addStudyFlags(cmd)
	format := formatFlags(cmd)
	weak := cmd.Flags().Bool("weak", false, "the problem grows with the threads (guessed from the instructions, if counted)")
	strong := cmd.Flags().Bool("strong", false, "the problem is the same at each size")
	cmd.MarkFlagsMutuallyExclusive("weak", "strong")
	target := cmd.Flags().Int("extrapolate", 0, "rank the functions by their time on this many `threads` (default four times the largest run)")
	chart := cmd.Flags().String("chart", "", "also draw time, speed-up and efficiency into this `file`: .png, .svg or .pdf")
	size := cmd.Flags().String("size", "1200x400", "`WxH` of the chart, in pixels")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		kind := study.Guess
		if *weak {
			kind = study.Weak
		} else if *strong {
			kind = study.Strong
		}
		if *target < 0 {
			return errors.New("--extrapolate needs a number of threads")
		}
		var page ink.Page
		if *chart != "" {
			page, err = pageFor(*chart, *size)
			if err != nil {
				return err
			}
			// The runs in a folder are known only once they have loaded.
			release, err := guardOutputs(cmd, slices.DeleteFunc(slices.Clone(args), isNoRun), *chart)
			if err != nil {
				return err
			}
			defer release()
		}
		runs, err := flags.load(cmd, args...)
		if err != nil {
			return err
		}
		s := study.Scale(runs, flags.part(*format == export.Text), kind, *target)
		if *chart != "" {
			if err := writeChart(cmd, *chart, runs, func(out io.Writer) error { return s.Charts().Write(out, page) }); err != nil {
				return err
			}
		}
		return fail(writeStudy(cmd.OutOrStdout(), *format, s, s.Heading()))
	}
	return cmd
}

func isNoRun(path string) bool { return !study.IsRun(path) }

// writeChart writes a file, but not over any of the runs, which are closed by now.
func writeChart(cmd *cobra.Command, path string, runs []*study.Run, draw func(io.Writer) error) error {
	var inputs []string
	for _, run := range runs {
		inputs = append(inputs, run.Path)
	}
	release, err := guardOutputs(cmd, inputs, path)
	if err != nil {
		return err
	}
	defer release()
	return fail(outfile.Write(path, draw))
}
