package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/diagnosis/costs"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/trace"
)

const pprofFormat export.Format = "pprof"

func profileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile FILE",
		Short: "Print the call tree of a trace or a Cube profile, with the time or another metric of each path",
		Example: "  prvlens profile run.prv --metric late-sender\n" +
			"  prvlens profile run.prv --format pprof -o run.pb.gz && go tool pprof -top run.pb.gz",
		Args: needs("FILE"),
	}
	times := addRangeFlags(cmd)
	format := formatFlags(cmd, pprofFormat)
	metric := cmd.Flags().String("metric", "time", "the `name` of the metric, which includes those below it")
	path := cmd.Flags().StringP("output", "o", "", "write to this `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *path != "" {
			release, err := guardOutputs(cmd, args, *path)
			if err != nil {
				return err
			}
			defer release()
		} else if *format == pprofFormat && isTerminal(cmd.OutOrStdout()) {
			return errors.New("pprof's format is binary: give -o FILE")
		}
		show := func(p *profile.Profile) error {
			write := func(out io.Writer) error { return writeProfile(out, *format, p, *metric) }
			if *path != "" {
				return outfile.Write(*path, write)
			}
			return write(cmd.OutOrStdout())
		}
		if cubex.Is(args[0]) {
			return withCube(cmd, args[0], metric, show)
		}
		if err := costs.CheckMetric(*metric); err != nil {
			return err
		}
		return times.withSpan(cmd, args[0], func(s *engine.Snapshot, span trace.Span) error {
			p, err := s.Profile(cmd.Context(), span)
			if err != nil {
				return err
			}
			return show(p)
		})
	}
	return cmd
}

var errNoTime = errors.New("a Cube profile has no time for --from and --to, --focus or --at")

// withCube reads a Cube profile. Unless a metric was asked for, it chooses the profile's first.
func withCube(cmd *cobra.Command, path string, metric *string, use func(*profile.Profile) error) error {
	if slices.ContainsFunc([]string{"from", "to", "focus"}, cmd.Flags().Changed) {
		return errNoTime
	}
	file, err := engine.ReadProfile(cmd.Context(), path)
	if err != nil {
		return fail(err)
	}
	warn(cmd, file.Notes)
	if !cmd.Flags().Changed("metric") {
		*metric = file.Profile.About[0].Key
	}
	return fail(use(file.Profile))
}

// A callPath is a line of a profile. Scripts rely on its JSON keys.
type callPath struct {
	Path         string  `json:"call_path"`
	Inclusive    float64 `json:"inclusive_sum"`
	Exclusive    float64 `json:"exclusive_sum"`
	InclusiveMax float64 `json:"inclusive_max"`
}

// indent shows the depth of a path. That of a deep recursion is a number, or the text would grow with its square.
func indent(depth int) string {
	const maxIndented = 100
	if depth > maxIndented {
		return fmt.Sprintf("%s[%d] ", indent(maxIndented), depth)
	}
	return strings.Repeat("  ", depth)
}

func writeProfile(out io.Writer, format export.Format, p *profile.Profile, name string) error {
	metric, err := p.Metric(name)
	if err != nil {
		return err
	}
	if format == pprofFormat {
		return p.WritePprof(out, metric)
	}
	about := p.About[metric]
	tree := p.Trees[profile.Calls]
	summaries := p.Summarize(profile.Pane{Selected: []int{metric}})
	var records [][]string
	switch format {
	case export.JSON:
		var paths []callPath
		for _, s := range summaries {
			paths = append(paths, callPath{Path: tree.Path(s.Node), Inclusive: s.Inclusive, Exclusive: s.Exclusive, InclusiveMax: s.InclusiveMax})
		}
		return writeJSON(out, map[string]any{"metric": about.Key, "unit": about.Unit, "paths": paths})
	case export.CSV:
		digits := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
		for _, s := range summaries {
			records = append(records, []string{tree.Path(s.Node), digits(s.Inclusive), digits(s.Exclusive), digits(s.InclusiveMax)})
		}
		return export.List(out, format, []string{"call_path", "inclusive_sum", "exclusive_sum", "inclusive_max"}, records)
	}
	for _, s := range summaries {
		records = append(records, []string{
			about.Unit.Format(s.Inclusive), about.Unit.Format(s.Exclusive), about.Unit.Format(s.InclusiveMax),
			indent(s.Depth) + tree[s.Node].Name,
		})
	}
	return export.List(out, format, []string{"inclusive", "exclusive", "most on a thread", p.Trees[profile.Metrics][metric].Name}, records)
}
