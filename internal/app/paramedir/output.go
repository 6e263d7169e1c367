package paramedir

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// outputName returns the name given after a cfg, or else the cfg's own without
// its folder and extension.
func (r *run) outputName(cfgPath string) string {
	if name := r.outputs[cfgPath]; name != "" {
		return name
	}
	return strings.TrimSuffix(filepath.Base(cfgPath), filepath.Ext(cfgPath))
}

// create writes an output file, and stops when ctx ends.
func create(ctx context.Context, path string, fill func(io.Writer) error) error {
	return outfile.Write(path, func(w io.Writer) error { return fill(export.Until(ctx, w)) })
}

func (r *run) writeTable(ctx context.Context, view *cfg.TableView, name string) error {
	table, err := analyzer.Tabulate(ctx, r.trace, view.Spec)
	if err != nil {
		return err
	}
	relabel(table, view.Spec, &r.trace.Info)
	format := export.ParamedirTable{Layout: view.Look.Layout, Decimals: 2}
	format.HideEmpty = format.HideEmpty || r.hideEmpty
	selected := selectedPlane(table, view.Look)
	if format.Sort && !format.HideEmpty && len(table.Planes) > 1 {
		sortLike(table, selected, format.SortBy)
		format.Sort = false
	}
	if r.manyDigits {
		format.Decimals = 10
	}
	if all := table.ColumnBins.Count; int64(len(table.Columns)) < all && !format.HideEmpty {
		r.complain("Warning", "%s: of %d columns, only the %d with data are written.", name, all, len(table.Columns))
	}
	planes := upTo(len(table.Planes))
	if r.onePlane && len(planes) > 0 {
		planes = []int{selected}
	}
	return create(ctx, name, func(w io.Writer) error { return format.Write(w, table, planes) })
}

// selectedPlane returns the position of the plane that paramedir selects: the
// first that starts less than 1 below the cfg's value, whatever the planes' width.
func selectedPlane(t *analyzer.Table, look cfg.Look) int {
	return max(0, slices.IndexFunc(t.Planes, func(p analyzer.Plane) bool {
		return look.HasPlane && p.Low <= look.Plane && look.Plane < p.Low+1
	}))
}

// sortLike gives all planes the order of columns that sorts one of them, as
// paramedir does. It also does so when it hides columns, but then loses data.
func sortLike(t *analyzer.Table, plane int, by analyzer.Total) {
	sorted := t.Sheet(plane, analyzer.Layout{Sort: true, SortBy: by}).Columns
	position := make(map[int64]int32, len(sorted))
	for i, h := range sorted {
		position[h.Index] = int32(i)
	}
	for _, p := range t.Planes {
		for i, c := range p.Cells {
			p.Cells[i].Column = position[t.Columns[c.Column].Index]
		}
		slices.SortFunc(p.Cells, func(a, b analyzer.Cell) int { return int(cmp.Or(a.Row-b.Row, a.Column-b.Column)) })
	}
	t.Columns = sorted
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
	return create(ctx, path, func(w io.Writer) error {
		out := export.NewParamedirTimeline(w, r.trace.Unit.To(view.Window.TimeUnit()), r.traceUnits)
		for _, row := range rows {
			prefix := ""
			if !r.manyFiles {
				prefix = rowLabel(&r.trace.Objects, view.Window.Level, row) + "\t"
			}
			for bursts, err := range source.Bursts(ctx, row, view.Range.From, view.Range.To) {
				if err != nil {
					return err
				}
				if err := out.Write(prefix, bursts); err != nil {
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

// upTo returns the numbers from 0 to n-1.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
