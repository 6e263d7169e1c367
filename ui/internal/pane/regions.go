package pane

import (
	"context"
	"fmt"
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/plots"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// Regions is the tab that lists the regions of computation, OpenMP's loops and
// the types of tasks. Where there are counters, it also plots their bursts.
type Regions struct {
	panel[regionsAnswer]
	List    *kit.List
	Scatter *Scatter

	shown  *regionsAnswer
	colors plots.RegionColors
	visits int // how often the marked region has been clicked
	body   *fyne.Container
	split  *container.Split
	header *kit.Surface
	table  *fyne.Container
}

type regionsAnswer struct {
	regions []diagnosis.Region
	scatter *diagnosis.Scatter
}

func askRegions(s *engine.Snapshot, ctx context.Context, span trace.Span) (*regionsAnswer, error) {
	report, err := s.Diagnose(ctx, span)
	if err != nil {
		return nil, err
	}
	scatter, err := s.Scatter(ctx, span)
	return &regionsAnswer{regions: report.Regions, scatter: scatter}, err
}

// NewRegions returns the tab of a trace.
func (e *Env) NewRegions(t *model.Trace) *Regions {
	r := new(Regions)
	r.List = kit.NewList(r.paintLine)
	r.List.OnLine = r.onLine
	hoverList := r.List.OnHover
	r.List.OnHover = func(at image.Point) {
		hoverList(at)
		r.explain(at)
	}
	r.header = kit.NewSurface(r.paintHeader)
	r.header.Least = fyne.NewSize(0, kit.LineHeight)
	r.table = container.NewBorder(r.header, nil, nil, nil, r.List.Surface)
	r.Scatter = newScatter(e, t, func(b diagnosis.Burst) { r.keepingRange(func() { t.Reveal(b.Thread, b.Span) }) })
	r.split = container.NewHSplit(r.table, r.Scatter.Surface)
	r.split.Offset = 0.7
	r.body = container.NewStack(r.table)
	r.init(e, t, r.body, newSpanFuture(askRegions, r.Sync))
	return r
}

// Busy implements [Pane].
func (r *Regions) Busy() bool { return r.panel.Busy() || r.Scatter.picture.Busy() }

// Stop implements [Pane].
func (r *Regions) Stop() {
	r.panel.Stop()
	r.Scatter.picture.Stop()
}

// Sync implements [Pane].
func (r *Regions) Sync() {
	t := r.trace
	answer, missing := r.askOver(t.PanelSettings.Findings)
	r.Bar.Set([]kit.Field{
		r.scopeField(findingsScope),
		kit.Button("", "Show all in a timeline", func() { r.choose(-1) }).If(answer != nil && t.CanWait()),
	})
	r.setCaption("by the waiting that each causes", r.covered())
	if answer != nil {
		missing = "No thread computes here."
	}
	if answer == r.shown && missing == r.List.Empty {
		return
	}
	r.shown = answer
	r.List.Empty = missing
	r.List.Length = 0
	r.List.Marked = -1
	content := fyne.CanvasObject(r.table)
	if answer != nil {
		r.colors = plots.ColorRegions(answer.regions)
		t.RecolorRegions(answer.regions)
		r.List.Length = len(answer.regions)
		r.Scatter.show(plots.Bursts{Scatter: answer.scatter, Colors: r.colors})
		if len(answer.scatter.Bursts) > 0 {
			content = r.split
		}
	}
	kit.SetObjects(r.body, content)
	r.List.Refresh()
}

// onLine leads to the source, or else first to all bursts of a region, and then to the longest in turn.
func (r *Regions) onLine(line int, at image.Point) {
	region := &r.shown.regions[line]
	if source := sourceOf(region); source.Number != 0 && at.In(r.SourceLink(line)) {
		r.trace.ShowSource(source)
		return
	}
	if line != r.List.Marked && r.trace.CanWait() {
		r.choose(line)
		return
	}
	if line != r.List.Marked {
		r.mark(line)
	}
	n := r.visits % len(region.Longest)
	r.visits++
	burst := region.Longest[n]
	r.keepingRange(func() { r.trace.Reveal(burst.Thread, burst.Span) })
	r.env.Model.Say(fmt.Sprintf("Burst %d of the %d longest: %s on rank %d", n+1, len(region.Longest), profile.Seconds.Format(burst.Seconds), burst.Rank))
}

// mark makes a line stand out, or for -1 none, and returns the ID of its region.
func (r *Regions) mark(line int) (id int) {
	if line >= 0 {
		id = r.shown.regions[line].ID
	}
	r.List.Marked = line
	r.visits = 0
	r.List.Refresh()
	r.Scatter.show(plots.Bursts{Scatter: r.shown.scatter, Colors: r.colors, Chosen: id})
	return id
}

func (r *Regions) choose(line int) { r.trace.ShowRegions(r.shown.regions, r.mark(line)) }

func sourceOf(region *diagnosis.Region) run.Line {
	if region.Begin.Source.Number != 0 {
		return region.Begin.Source
	}
	return region.End.Source
}

func (r *Regions) explain(at image.Point) {
	line := r.List.LineAt(at)
	if line < 0 {
		r.env.hint()
		return
	}
	r.env.hint(r.shown.regions[line].Name, "Click to see its bursts, and again to zoom to the longest.")
}

// The columns of figures end at these pixels, at scale 1. The name follows them.
var regionColumns = []int{70, 135, 205, 270, 315, 420}

const (
	regionNameLeft  = 452
	sourceLinkWidth = 64
)

func roomForName(pen ink.Pen) int { return pen.Area.Max.X - pen.Px(regionNameLeft+sourceLinkWidth) }

// SourceLink returns the pixels that lead to the source of a line's region.
func (r *Regions) SourceLink(line int) image.Rectangle {
	area := r.List.Line(line)
	area.Min.X = area.Max.X - r.List.Px(sourceLinkWidth)
	return area
}

func (r *Regions) paintHeader(pen ink.Pen) {
	pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.07))
	paintRegionCells(pen, diagnosis.RegionHeader)
}

// paintRegionCells returns where the swatch before the name goes.
func paintRegionCells(pen ink.Pen, cells []string) image.Rectangle {
	for i, right := range regionColumns {
		pen.TextBefore(pen.Px(right), pen.Middle(), pen.Theme.Text, cells[i])
	}
	pen.Text(pen.Px(regionNameLeft), pen.Middle(), pen.Theme.Text, pen.Fit(cells[len(regionColumns)], roomForName(pen)))
	left := pen.Px(regionNameLeft - 16)
	return image.Rect(left, pen.Middle()-pen.Px(5), left+pen.Px(10), pen.Middle()+pen.Px(5))
}

func (r *Regions) paintLine(pen ink.Pen, line int) {
	region := &r.shown.regions[line]
	cells := region.Columns()
	if name := &cells[len(regionColumns)]; pen.Width(*name) > roomForName(pen) {
		*name = region.Brief
	}
	swatch := paintRegionCells(pen, cells)
	pen.Fill(swatch, r.colors.Of(region.ID))
	if sourceOf(region).Number != 0 {
		pen.TextBefore(pen.Area.Max.X-pen.Px(12), pen.Middle(), pen.Theme.Accent, "source")
	}
}
