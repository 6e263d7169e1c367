package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/timeline"
)

// cutFlags are the flags of cut. Those that are text are read into opts by parse and resolve.
type cutFlags struct {
	*rangeFlags
	opts                            rewrite.CutOptions
	tasks, types, dropTypes, states string
	minDuration, minSize            string
}

func cutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cut TRACE -o FILE",
		Short: "Write a part of a trace",
		Long: "Write a part of a trace. Its views show what the trace's show in that range.\n\n" + outputHelp +
			"\n\nTimes are given like 1.5s, 200us or 25%. A list holds numbers and ranges, such as\n1-4,7. States and types may also be given by their labels.",
		Example: "  prvlens cut run.prv -o part.prv --from 1.5s --to 2s\n" +
			"  prvlens cut run.prv -o mpi.prv.gz --tasks 1-64 --types 50000001-50000005 --states Running --min-size 4KiB",
	}
	output := addOutputFlag(cmd)
	f := &cutFlags{rangeFlags: addRangeFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&f.opts.KeepTimes, "keep-times", false, "do not move the start to time 0")
	flags.StringVar(&f.tasks, "tasks", "", "keep this `list` of tasks, counted from 1")
	flags.StringVar(&f.types, "types", "", "keep this `list` of event types")
	flags.StringVar(&f.dropTypes, "drop-types", "", "drop this `list` of event types")
	flags.StringVar(&f.states, "states", "", "keep this `list` of states")
	flags.StringVar(&f.minDuration, "min-duration", "", "drop the states that are shorter than this `time`")
	flags.StringVar(&f.minSize, "min-size", "", "drop the messages that are smaller than this `size`, such as 4KiB")
	flags.BoolVar(&f.opts.NoStates, "no-states", false, "drop all states")
	flags.BoolVar(&f.opts.NoEvents, "no-events", false, "drop all events")
	flags.BoolVar(&f.opts.NoMessages, "no-messages", false, "drop all messages")
	cmd.MarkFlagsMutuallyExclusive("types", "drop-types", "no-events")
	cmd.MarkFlagsMutuallyExclusive("states", "no-states")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.parse(); err != nil {
			return err
		}
		return withRewrite(cmd, args[0], *output, func(s *engine.Snapshot) error {
			warn(cmd, s.Info.Warnings)
			if err := f.resolve(cmd.Context(), s); err != nil {
				return err
			}
			return fail(s.Rewrite(cmd.Context(), *output, &f.opts))
		})
	}
	return cmd
}

// parse reads the flags that need no trace.
func (f *cutFlags) parse() error {
	tasks, err := rewrite.ParseRanges(f.tasks)
	if err != nil {
		return fmt.Errorf("--tasks: %w", err)
	}
	if tasks.Has(0) {
		return fmt.Errorf("--tasks %s: tasks count from 1, so rank 0 is task 1", f.tasks)
	}
	f.opts.Tasks = tasks
	if f.minSize != "" {
		size, err := humanize.ParseBytes(f.minSize)
		if err != nil || size > math.MaxInt64 {
			return fmt.Errorf("--min-size: %q is not a size such as 1024 or 4KiB", f.minSize)
		}
		f.opts.MinSize = int64(size)
	}
	return f.check()
}

// resolve reads the flags that depend on the trace.
func (f *cutFlags) resolve(ctx context.Context, s *engine.Snapshot) error {
	info := s.Info
	span, err := f.span(ctx, s)
	if err != nil {
		return err
	}
	f.opts.From, f.opts.To = span.From, span.To
	if f.minDuration != "" {
		f.opts.MinDuration, err = timeline.ParseTime(f.minDuration, info)
		if err != nil {
			return fmt.Errorf("--min-duration: %w", err)
		}
	}
	f.opts.States, err = numbersOrLabels(f.states, "state", info.Labels.States)
	if err != nil {
		return err
	}
	labels := map[uint32]string{}
	for id, t := range info.Labels.Types {
		labels[id] = t.Label
	}
	types, err := numbersOrLabels(cmp.Or(f.types, f.dropTypes), "event type", labels)
	for _, r := range types {
		f.opts.Types = append(f.opts.Types, rewrite.TypeRule{Range: r})
	}
	f.opts.DropTypes = f.dropTypes != ""
	return err
}

// numbersOrLabels reads a list of numbers, ranges and labels.
func numbersOrLabels(list, what string, labels map[uint32]string) (all rewrite.Ranges, _ error) {
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		ranges, err := rewrite.ParseRanges(item)
		if err != nil {
			ranges = findLabel(labels, item)
			if len(ranges) == 0 {
				return nil, fmt.Errorf("%q is not a number, a range or the label of any %s of this trace", item, what)
			}
		}
		all = append(all, ranges...)
	}
	return all, nil
}

// findLabel returns the numbers that have a label. If no whole label matches, its
// first word will do, as PAPI_TOT_INS does for "PAPI_TOT_INS [Instr completed]".
func findLabel(labels map[uint32]string, name string) rewrite.Ranges {
	if ranges := rewrite.Labelled(labels, name); len(ranges) > 0 {
		return ranges
	}
	firstWords := map[uint32]string{}
	for id, label := range labels {
		firstWords[id], _, _ = strings.Cut(label, " ")
	}
	return rewrite.Labelled(firstWords, name)
}
