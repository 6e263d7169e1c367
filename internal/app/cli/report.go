package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/report"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/base/outfile"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report TRACE... -o FILE",
		Short: "Write a performance assessment of one run or of several, as .html or .pdf",
		Long: "Write a performance assessment: the run, its structure, its efficiencies, and each finding\n" +
			"with its picture and its lines of source. Of several runs, or a folder of them, it also\n" +
			"says how the program scales and how the runs vary.",
		Example: "  prvlens report run.prv -o run.html --source ~/src/app\n  prvlens report runs/ -o scaling.pdf",
		Args:    func(cmd *cobra.Command, args []string) error { return needs("TRACE")(cmd, args[:min(len(args), 1)]) },
	}
	var req report.Request
	path := cmd.Flags().StringP("output", "o", "", "the `file` to write: .html or .pdf")
	cmd.Flags().StringVar(&req.SourceFolder, "source", "", "look for the program's source below this `folder`")
	cmd.Flags().StringVar(&req.Title, "title", "", "the report's `title`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *path == "" {
			return errors.New("-o FILE is missing, such as -o run.html or -o run.pdf")
		}
		write, err := figure.ReportWriter(*path)
		if err != nil {
			return err
		}
		runs, err := study.Find(cmd.Context(), args)
		if err != nil {
			return fail(err)
		}
		release, err := guardOutputs(cmd, runs, *path)
		if err != nil {
			return err
		}
		defer release()
		req.Paths = args
		finish := func() error {
			progress := &studyProgress{cmd: cmd}
			req.Progress = progress.show
			d, err := report.Make(cmd.Context(), req)
			progress.clear()
			if err != nil {
				return fail(err)
			}
			return fail(outfile.Write(*path, func(out io.Writer) error { return write(d, out) }))
		}
		if len(args) > 1 || !engine.IsTrace(args[0]) && !engine.IsCaptureName(args[0]) {
			return finish()
		}
		return withTrace(cmd, args[0], func(s *engine.Snapshot) error { // This shows progress.
			req.Open = map[string]report.Work{args[0]: {Snapshot: s}}
			return finish()
		})
	}
	return cmd
}
