package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// formatFlags adds --format and --json, and returns where their choice will be.
// A command may have further formats of its own.
func formatFlags(cmd *cobra.Command, own ...export.Format) *export.Format {
	format := new(export.Format)
	usage := "text, csv or json"
	for _, f := range own {
		usage += ", or " + string(f)
	}
	name := cmd.Flags().String("format", "text", usage)
	isJSON := cmd.Flags().Bool("json", false, "short for --format json")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		*format = export.Format(strings.ToLower(*name))
		switch {
		case *isJSON:
			*format = export.JSON
		case !slices.Contains(own, *format):
			*format, err = export.ParseFormat(*name)
		}
		return err
	}
	return format
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

const viewHelp = `VIEW is a built-in view (see 'prvlens views'), a .cfg file, or a formula such as
'PAPI_TOT_INS / PAPI_TOT_CYC * useful'. Times are given like 1.5s, 200us or 25%.`

// rangeFlags choose a part of a trace.
type rangeFlags struct {
	from, to string
	focus    bool
}

// isSet reports whether any part was chosen.
func (f *rangeFlags) isSet() bool { return f.from != "" || f.to != "" || f.focus }

// addViewFlags makes a command take TRACE, VIEW and a range.
func addViewFlags(cmd *cobra.Command) *rangeFlags {
	cmd.Args = needs("TRACE", "VIEW")
	return addRangeFlags(cmd)
}

func addRangeFlags(cmd *cobra.Command) *rangeFlags {
	f := new(rangeFlags)
	cmd.Flags().StringVar(&f.from, "from", "", "begin at this `time`")
	cmd.Flags().StringVar(&f.to, "to", "", "end at this `time`")
	cmd.Flags().BoolVar(&f.focus, "focus", false, "take the focus: the iterations of the main loop, or else the run without its set-up")
	cmd.MarkFlagsMutuallyExclusive("focus", "from")
	cmd.MarkFlagsMutuallyExclusive("focus", "to")
	return f
}

// withView loads the trace of args, makes their view and calls use. It finds
// what mistakes it can before the wait for the trace.
func (f *rangeFlags) withView(cmd *cobra.Command, args []string, use func(*engine.Snapshot, *view.View) error) error {
	if err := f.check(); err != nil {
		return err
	}
	request, err := namedView(cmd.Context(), args[1])
	if err != nil {
		return fail(err)
	}
	return f.withSpan(cmd, args[0], func(s *engine.Snapshot, span trace.Span) error {
		v, warnings, err := request(s.Info)
		if err != nil {
			return err
		}
		warn(cmd, warnings)
		if f.isSet() {
			v.SetRange(span.From, span.To)
		}
		return use(s, &v)
	})
}

func namedView(ctx context.Context, name string) (view.Request, error) {
	if remote.Host(name) == "" || !view.IsCfg(name) {
		return view.Named(name)
	}
	file, err := engine.LoadCfg(ctx, name)
	return view.OfCfg(file), err
}

// withSpan loads a trace, and calls use with the chosen part of it.
func (f *rangeFlags) withSpan(cmd *cobra.Command, path string, use func(*engine.Snapshot, trace.Span) error) error {
	if err := f.check(); err != nil {
		return err
	}
	return withTrace(cmd, path, func(s *engine.Snapshot) error {
		warn(cmd, s.Remarks())
		span, err := f.span(cmd.Context(), s)
		if err != nil {
			return err
		}
		return fail(use(s, span))
	})
}

// check finds the mistakes that show without a trace.
func (f *rangeFlags) check() error {
	_, _, err := f.times(&trace.Info{Unit: trace.Nanoseconds}, 0, 0)
	return err
}

// times replaces from and to by the flags that were given.
func (f *rangeFlags) times(info *trace.Info, from, to int64) (_, _ int64, err error) {
	if f.from != "" {
		from, err = timeline.ParseTime(f.from, info)
		if err != nil {
			return 0, 0, fmt.Errorf("--from: %w", err)
		}
	}
	if f.to != "" {
		to, err = timeline.ParseTime(f.to, info)
		if err != nil {
			return 0, 0, fmt.Errorf("--to: %w", err)
		}
	}
	return from, to, nil
}

// span returns the chosen part of a trace.
func (f *rangeFlags) span(ctx context.Context, s *engine.Snapshot) (trace.Span, error) {
	if f.focus {
		focus, err := s.Focus(ctx)
		if err != nil {
			return trace.Span{}, fail(err)
		}
		return focus.Span, nil
	}
	info := s.Info
	from, to, err := f.times(info, 0, info.End)
	if err != nil {
		return trace.Span{}, err
	}
	clock := timeline.Clock{Unit: info.Unit}
	if from >= info.End {
		return trace.Span{}, fmt.Errorf("--from %s is not before the end of the trace, %s", f.from, clock.Duration(info.End))
	}
	if from >= to {
		return trace.Span{}, fmt.Errorf("the range from %s to %s is empty", clock.Time(from, 1), clock.Time(to, 1))
	}
	return trace.Span{From: from, To: min(to, info.End)}, nil
}
