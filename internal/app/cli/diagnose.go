package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func diagnoseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose TRACE",
		Short: "Say why a run is slow: where its time goes, whose fault that is, and in which code",
		Long: "Say why a run is slow. The text is about the focus, which is the main loop without start-up,\n" +
			"unless a range is given. JSON and CSV are about the whole trace, unless a range or --focus is.",
		Example: "  prvlens diagnose run.prv\n  prvlens diagnose run.prv --from 1.5s --to 2s\n  prvlens diagnose run.prv --focus --json\n" +
			"  prvlens diagnose hung.prv --at 100%",
		Args: needs("TRACE"),
	}
	times := addRangeFlags(cmd)
	format := formatFlags(cmd)
	at := cmd.Flags().String("at", "", "show instead where each rank is at this `time`, and who waits for whom")
	cmd.MarkFlagsMutuallyExclusive("at", "from")
	cmd.MarkFlagsMutuallyExclusive("at", "to")
	cmd.MarkFlagsMutuallyExclusive("at", "focus")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cubex.Is(args[0]) {
			if times.isSet() || cmd.Flags().Changed("at") {
				return errNoTime
			}
			return diagnoseCube(cmd, args[0], *format)
		}
		if cmd.Flags().Changed("at") {
			return showMoment(cmd, args[0], *at, *format)
		}
		if *format == export.Text && !times.isSet() {
			times.focus = true
		}
		return times.withSpan(cmd, args[0], func(s *engine.Snapshot, span trace.Span) error {
			if !times.isSet() {
				span = diagnosis.NoRange
			}
			return writeDiagnosis(cmd, s, span, *format)
		})
	}
	return cmd
}

func writeDiagnosis(cmd *cobra.Command, s *engine.Snapshot, span trace.Span, format export.Format) error {
	report, err := s.Diagnose(cmd.Context(), span)
	if err != nil {
		return err
	}
	switch out := cmd.OutOrStdout(); format {
	case export.JSON:
		return writeJSON(out, report)
	case export.CSV:
		return export.List(out, export.CSV, diagnosis.RecordHeader, report.Records())
	default:
		return writeSections(out, headingOf(report, timeline.Clock{Unit: s.Info.Unit}.Span(span.From, span.To)), report.Sections())
	}
}

// diagnoseCube writes the efficiencies that a profile can give.
func diagnoseCube(cmd *cobra.Command, path string, format export.Format) error {
	run, err := study.ReadProfile(cmd.Context(), path)
	if err != nil {
		return fail(err)
	}
	warn(cmd, run.Notes)
	summary := run.Summary()
	return fail(writeStudy(cmd.OutOrStdout(), format, summary, summary.Verdict))
}

// headingOf returns the verdict, and says which part of the run it is about.
func headingOf(report *diagnosis.Report, span string) string {
	lines := []string{span + ": " + report.Verdict}
	if report.Outlier != nil {
		lines = append(lines, report.Outlier.Text)
	}
	if report.OfFocus && report.Focus.LeftOut != "" {
		lines = append(lines, report.Focus.Sentence()+" For the whole trace, add --from 0.")
	}
	for i, line := range lines {
		lines[i] = export.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func showMoment(cmd *cobra.Command, path, at string, format export.Format) error {
	if format == export.CSV {
		return errors.New("--at gives text or JSON")
	}
	if _, err := timeline.ParseTime(at, &trace.Info{Unit: trace.Nanoseconds}); err != nil {
		return fmt.Errorf("--at: %w", err)
	}
	return withTrace(cmd, path, func(s *engine.Snapshot) error {
		warn(cmd, s.Remarks())
		clock := timeline.Clock{Unit: s.Info.Unit}
		time, err := timeline.ParseTime(at, s.Info)
		if err != nil || time > s.Info.End {
			return fmt.Errorf("--at %s is after the end of the trace, %s", at, clock.Duration(s.Info.End))
		}
		moment, err := s.Moment(cmd.Context(), time)
		switch {
		case err != nil:
			return fail(err)
		case format == export.JSON:
			return fail(writeJSON(cmd.OutOrStdout(), moment))
		}
		return fail(writeSections(cmd.OutOrStdout(), "At "+clock.Time(time, 1), moment.Sections()))
	})
}
