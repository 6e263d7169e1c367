package calltree

import (
	"context"
	"image"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// Exports returns what the browser shows, the call paths first. source names the run.
func (b *Browser) Exports(source string) []figure.Export {
	p := b.rows.Question.Profile
	if p == nil || !b.rows.Ready {
		return nil
	}
	metric := p.Trees[profile.Metrics][b.rows.Question.Browser.Panes[profile.Metrics].First()].Name
	exports := []figure.Export{
		b.Trees[profile.Calls].export("Call tree: "+metric, source),
		b.Flame.export("Flame graph: "+metric, source),
		b.Trees[profile.Metrics].export("Metrics", source),
		b.Trees[profile.System].export("System: "+metric, source),
	}
	if b.state.Flame {
		exports[0], exports[1] = exports[1], exports[0]
	}
	return exports
}

func digits(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func (t *Tree) export(title, source string) figure.Export {
	table := &figure.Table{Header: []string{titles[t.axis], "Value"}}
	d := &figure.Document{Title: title, Source: source + "; " + Rule, Blocks: []figure.Block{table}}
	d.Records = [][]string{{"name", "depth", "value", "unit", "expanded"}}
	for _, row := range t.Rows {
		table.Rows = append(table.Rows, figure.Cells(strings.Repeat("  ", row.Depth)+row.Name, row.Unit.Format(row.Value)))
		d.Records = append(d.Records, []string{row.Name, strconv.Itoa(row.Depth), digits(row.Value), string(row.Unit), strconv.FormatBool(row.Expanded)})
	}
	return figure.Ready(d)
}

func (f *Flame) export(title, source string) figure.Export {
	g := f.graph
	return figure.Export{Name: title, Make: func(context.Context) (*figure.Document, error) { return g.document(title, source), nil }}
}

func (g graph) document(title, source string) *figure.Document {
	d := &figure.Document{Title: title, Source: source, Records: [][]string{{"path", "inclusive", "exclusive", "unit"}}}
	depth := 0
	var whole float64
	if len(g.paths) > 0 {
		whole = g.focused().Inclusive
	}
	for _, s := range g.paths {
		path := g.profile.Trees[profile.Calls].Path(s.Node)
		d.Records = append(d.Records, []string{path, digits(s.Inclusive), digits(s.Exclusive), string(g.unit)})
		if s.Inclusive*figure.WideWidth >= minBarWidth*whole {
			depth = max(depth, s.Depth)
		}
	}
	size := image.Pt(figure.WideWidth, (depth+1)*kit.LineHeight+2*flameMargin+1)
	d.Add(&figure.Picture{Size: size, Paint: func(pen ink.Pen) { g.paint(pen, 0) }})
	return d
}
