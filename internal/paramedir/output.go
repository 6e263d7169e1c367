package paramedir

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/export"
	"github.com/prvlens/prvlens/internal/outfile"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// outputName returns the name given after a cfg, or else the cfg's own without
// its folder and extension.
func (r *run) outputName(cfgPath string) string {
	if name := r.outputs[cfgPath]; name != "" {
		return name
	}
	return strings.TrimSuffix(filepath.Base(cfgPath), ".cfg")
}

// create writes an output file, unless that would replace one of the inputs.
func (r *run) create(ctx context.Context, path string, fill func(io.Writer) error) error {
	stem, _ := traceStem(r.call.trace)
	inputs := slices.AppendSeq([]string{r.call.trace, stem + ".pcf", stem + ".row"}, maps.Keys(r.outputs))
	for _, input := range inputs {
		if outfile.Same(path, input) {
			return fmt.Errorf("the output %s would overwrite the input %s", path, input)
		}
	}
	return outfile.Write(path, func(w io.Writer) error { return fill(export.Until(ctx, w)) })
}

func (r *run) writeTable(ctx context.Context, view *cfg.TableView, name string) error {
	table, err := analyzer.Tabulate(ctx, r.trace, view.Spec)
	if err != nil {
		return err
	}
	format := export.ParamedirTable{Layout: view.Look.Layout, Decimals: 2}
	format.HideEmpty = format.HideEmpty || r.hideEmpty
	if r.manyDigits {
		format.Decimals = 10
	}
	if all := table.ColumnBins.Count; int64(len(table.Columns)) < all && !format.HideEmpty {
		r.complain("Warning", "%s: of %d columns, only the %d with data are written.", name, all, len(table.Columns))
	}
	planes := upTo(len(table.Planes))
	if r.onePlane && len(planes) > 0 {
		planes = []int{table.PlaneAt(view.Look.Plane)}
	}
	return r.create(ctx, name, func(w io.Writer) error { return format.Write(w, table, planes) })
}

// writeTimeline writes every object of a timeline, selected or not.
func (r *run) writeTimeline(ctx context.Context, view *cfg.TimelineView, name string) error {
	if !strings.Contains(name, ".csv") && (r.manyFiles || !outfile.IsStream(name)) {
		name += ".csv"
	}
	rows := upTo(r.trace.Count(view.Window.Level))
	if !r.manyFiles {
		if err := r.writeRows(ctx, view, rows, name); err != nil {
			return err
		}
		if !outfile.IsStream(name) { // where the message would end up among the data
			r.say("%s file written.\n", name)
		}
		return nil
	}
	for row := range rows {
		if err := r.writeRows(ctx, view, rows[row:row+1], fmt.Sprintf("%s_%05d", name, row+1)); err != nil {
			return err
		}
	}
	r.say("%s_* files written.\n", name)
	return nil
}

func (r *run) writeRows(ctx context.Context, view *cfg.TimelineView, rows []int, path string) error {
	source, err := semantic.Bind(view.Window, r.trace)
	if err != nil {
		return err
	}
	return r.create(ctx, path, func(w io.Writer) error {
		out := export.NewParamedirTimeline(w, r.trace.Unit.To(view.Window.TimeUnit()), r.traceUnits)
		for _, row := range rows {
			prefix := ""
			if !r.manyFiles {
				prefix = rowLabel(&r.trace.Objects, view.Window.Level, row) + "\t"
			}
			for bursts, err := range source.Bursts(ctx, row, view.Range.From, view.Range.To) {
				if err == nil {
					err = out.Write(prefix, bursts)
				}
				if err != nil {
					return err
				}
			}
		}
		return out.Close()
	})
}

// rowLabel returns an object's label in a timeline. paramedir gives each node
// and CPU the label of the one before it, and scripts have come to expect that.
func rowLabel(objects *trace.Objects, level trace.Level, row int) string {
	switch {
	case level == trace.Node, level == trace.CPU && row == 0:
		return strconv.Itoa(row)
	case level == trace.CPU:
		row--
	}
	return objects.ID(level, row)
}

// upTo returns 0 to n-1.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
