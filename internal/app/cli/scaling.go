package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/outfile"
)

func scalingCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scaling FILE...",
		Short: "Study how a program scales, over traces, Cube profiles or folders of them",
		Example: "  prvlens scaling runs/ --iteration-event 1000 --extrapolate 1024\n" +
			"  prvlens scaling p*/profile.cubex --weak --chart scaling.svg",
		Args: func(cmd *cobra.Command, args []string) error { return needs("FILE")(cmd, args[:min(len(args), 1)]) },
	}
	load := addStudyFlags(cmd)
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
		runs, err := load(args...)
		if err != nil {
			return err
		}
		s := study.Scale(runs, kind, *target)
		if *chart != "" {
			if err := writeChart(cmd, *chart, runs, func(out io.Writer) error { return s.WriteChart(out, page) }); err != nil {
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

// addStudyFlags returns the function that loads runs as those flags say.
func addStudyFlags(cmd *cobra.Command) func(paths ...string) ([]*study.Run, error) {
	event := cmd.Flags().Uint32("iteration-event", 0, "study each trace from its first event of this `type` to its last")
	iterations := cmd.Flags().String("iterations", "", "of those, only this `range` of values, such as 3-10")
	return func(paths ...string) ([]*study.Run, error) {
		it := study.Iterations{Event: *event}
		if err := it.ParseRange(*iterations); err != nil {
			return nil, err
		}
		if *iterations != "" && *event == 0 {
			return nil, errors.New("--iterations needs --iteration-event")
		}
		runs, err := study.Load(cmd.Context(), paths, it, func(done, total int, path string) {
			if isTerminal(cmd.ErrOrStderr()) {
				cmd.PrintErrf("reading %d of %d: %s\n", done+1, total, harmless(path))
			}
		})
		warn(cmd, study.Notes(runs))
		return runs, fail(err)
	}
}

// A studyResult is a scaling study or a comparison.
type studyResult interface {
	Sections() []diagnosis.Section
	Records() [][]string
}

func writeStudy(out io.Writer, format export.Format, result studyResult, heading string) error {
	switch format {
	case export.JSON:
		return writeJSON(out, result)
	case export.CSV:
		return export.List(out, format, nil, result.Records())
	}
	return writeSections(out, heading, result.Sections())
}
