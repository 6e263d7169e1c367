package figure

import (
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// An Export is something on screen that can be saved or copied. Its functions run on any goroutine.
type Export struct {
	Name string
	Make func(context.Context) (*Document, error)

	// WriteNumbers, unless nil, writes the CSV in place of the document.
	WriteNumbers func(context.Context, io.Writer) error
	// WriteSized, unless nil, writes a picture of a given size.
	WriteSized func(context.Context, io.Writer, ink.Page) error
}

// Ready returns the export of a document that needs no computing.
func Ready(d *Document) Export {
	return Export{Name: d.Title, Make: func(context.Context) (*Document, error) { return d, nil }}
}

// Suffixes lists those of the files that an export can become.
var Suffixes = []string{".png", ".svg", ".pdf", ".csv"}

// Write writes the export in the format that a file's name asks for. A picture with no size fits its content.
func (e Export) Write(ctx context.Context, out io.Writer, path string, size image.Point, theme ink.Theme) error {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	switch {
	case format == "csv" && e.WriteNumbers != nil:
		return e.WriteNumbers(ctx, out)
	case format != "csv" && e.WriteSized != nil && size != image.Point{}:
		return e.WriteSized(ctx, out, ink.Page{Format: format, Size: size, Theme: theme})
	}
	d, err := e.Make(ctx)
	if err != nil {
		return err
	}
	if format == "csv" {
		return d.WriteCSV(out)
	}
	return d.WritePicture(out, format, theme)
}

// WideWidth is the width of a picture that stands alone, in pixels.
const WideWidth = 1200

// SourceOf names a span of a trace.
func SourceOf(info *trace.Info, s trace.Span) string {
	if s == (trace.Span{To: info.End}) {
		return tracefile.ShortName(info.Path) + ", whole trace"
	}
	return tracefile.ShortName(info.Path) + ", " + timeline.Clock{Unit: info.Unit}.Span(s.From, s.To)
}

// OfView returns the export of a timeline or a table.
func OfView(s *engine.Snapshot, v view.View, marks []Mark) Export {
	e := OfTimelines(s, v.Name, []view.View{v}, marks)
	e.WriteSized = func(ctx context.Context, out io.Writer, page ink.Page) error {
		return s.WritePicture(ctx, out, &v, page)
	}
	if v.Kind == view.Timeline {
		return e
	}
	e.Make = func(ctx context.Context) (*Document, error) {
		c, err := ChartOf(ctx, s, &v)
		if err != nil {
			return nil, err
		}
		return &Document{Title: v.Name, Source: tracefile.ShortName(s.Info.Path), Blocks: OfChart(c, timeline.Clock{Unit: s.Info.Unit}, WideWidth)}, nil
	}
	return e
}

// OfTimelines returns the export of some timelines as one figure.
func OfTimelines(s *engine.Snapshot, name string, views []view.View, marks []Mark) Export {
	return Export{
		Name: name,
		Make: func(ctx context.Context) (*Document, error) {
			var timelines []timeline.View
			for _, v := range views {
				timelines = append(timelines, v.View)
			}
			picture, err := Timelines(ctx, s, timelines, marks, WideWidth)
			return &Document{Title: tracefile.ShortName(s.Info.Path), Blocks: []Block{picture}}, err
		},
		WriteNumbers: func(ctx context.Context, out io.Writer) error {
			if len(views) > 1 {
				return fmt.Errorf("a CSV file holds one view, and these are %d: choose one of them", len(views))
			}
			return s.WriteNumbers(ctx, out, &views[0], export.CSV)
		},
	}
}

// TableFigure returns the export of one table.
func TableFigure(title, source string, t *Table) Export {
	return Ready(&Document{Title: title, Source: source, Blocks: []Block{t}})
}
