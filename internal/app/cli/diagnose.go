package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func diagnoseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose TRACE",
		Short: "Say why a run is slow: efficiencies, wait states, causes and critical path",
		Example: "  prvlens diagnose run.prv --from 1.5s --to 2s\n  prvlens diagnose run.prv --json\n" +
			"  prvlens diagnose hung.prv --at 100%",
		Args: needs("TRACE"),
	}
	times, format := addRangeFlags(cmd), formatFlags(cmd)
	at := cmd.Flags().String("at", "", "show instead where each rank is at this `time`, and who waits for whom")
	cmd.MarkFlagsMutuallyExclusive("at", "from")
	cmd.MarkFlagsMutuallyExclusive("at", "to")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("at") {
			return showMoment(cmd, args[0], *at, *format)
		}
		return times.withSpan(cmd, args[0], func(s *engine.Snapshot, span run.Span) error {
			report, err := s.Diagnose(cmd.Context(), span)
			if err != nil {
				return err
			}
			switch out := cmd.OutOrStdout(); *format {
			case export.JSON:
				return writeJSON(out, report)
			case export.CSV:
				return export.List(out, export.CSV, diagnosis.RecordHeader, report.Records())
			default:
				return writeSections(out, timeline.Clock{Unit: s.Info.Unit}.Span(span.From, span.To)+": "+report.Verdict, report.Sections())
			}
		})
	}
	return cmd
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

func writeSections(out io.Writer, heading string, sections []diagnosis.Section) error {
	var text strings.Builder
	text.WriteString(heading + "\n")
	for _, s := range sections {
		text.WriteString("\n" + s.Title + "\n")
		for i, line := range s.Lines {
			s.Lines[i] = append([]string{""}, line...) // an indent
		}
		if err := export.List(&text, export.Text, nil, s.Lines); err != nil {
			return err
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
