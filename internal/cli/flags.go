package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/engine"
	"github.com/prvlens/prvlens/internal/export"
	"github.com/prvlens/prvlens/internal/view"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// formatFlags adds --format and --json, and returns where their choice will be.
func formatFlags(cmd *cobra.Command) *export.Format {
	format := new(export.Format)
	name := cmd.Flags().String("format", "text", "text, csv or json")
	isJSON := cmd.Flags().Bool("json", false, "short for --format json")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if *format, err = export.ParseFormat(*name); *isJSON {
			*format = export.JSON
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

// viewFlags are the flags of the commands that take TRACE and VIEW.
type viewFlags struct{ from, to string }

func addViewFlags(cmd *cobra.Command) *viewFlags {
	f := new(viewFlags)
	cmd.Args = needs("TRACE", "VIEW")
	cmd.Flags().StringVar(&f.from, "from", "", "begin at this `time`")
	cmd.Flags().StringVar(&f.to, "to", "", "end at this `time`")
	return f
}

// withView loads the trace of args, makes their view and calls use. It finds
// what mistakes it can before the wait for the trace.
func (f *viewFlags) withView(cmd *cobra.Command, args []string, use func(*engine.Snapshot, *view.View) error) error {
	if _, _, err := f.times(&trace.Info{Unit: trace.Nanoseconds}, 0, 0); err != nil {
		return err
	}
	request, err := view.Named(args[1])
	if err != nil {
		return fail(err)
	}
	return withTrace(cmd, args[0], func(s *engine.Snapshot) error {
		warn(cmd, s.Info.Warnings)
		v, warnings, err := request(s.Info)
		if err != nil {
			return fail(err)
		}
		warn(cmd, warnings)
		if err := f.setRange(&v, s.Info); err != nil {
			return err
		}
		return fail(use(s, &v))
	})
}

// times replaces from and to by the flags that were given.
func (f *viewFlags) times(info *trace.Info, from, to int64) (_, _ int64, err error) {
	if f.from != "" {
		if from, err = timeline.ParseTime(f.from, info); err != nil {
			return 0, 0, fmt.Errorf("--from: %w", err)
		}
	}
	if f.to != "" {
		if to, err = timeline.ParseTime(f.to, info); err != nil {
			return 0, 0, fmt.Errorf("--to: %w", err)
		}
	}
	return from, to, nil
}

func (f *viewFlags) setRange(v *view.View, info *trace.Info) error {
	if f.from == "" && f.to == "" {
		return nil
	}
	from, to, err := f.times(info, 0, info.End)
	clock := timeline.Clock{Unit: info.Unit}
	switch {
	case err != nil:
		return err
	case from >= info.End:
		return fmt.Errorf("--from %s is not before the end of the trace, %s", f.from, clock.Duration(info.End))
	case from >= to:
		return fmt.Errorf("the range from %s to %s is empty", clock.Time(from, 1), clock.Time(to, 1))
	}
	v.SetRange(from, min(to, info.End))
	return nil
}
