package pane

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A probe asks what a view has at one place.
type probe struct {
	Place timeline.Probe
	Of    question
}

func inspect(ctx context.Context, q probe) (*timeline.Details, error) {
	return q.Of.Snapshot.Inspect(ctx, &q.Of.View, q.Place)
}

// onHover names what is under the pointer.
func (p *Timeline) onHover(at image.Point) {
	p.pointer = at
	p.Shape = nil
	if p.isOnEdge(at) {
		p.Shape = desktop.VResizeCursor
	}
	if !at.In(p.Plot) {
		p.hover.Stop()
		p.SetTag("", at)
		p.env.moveCursor(cursor{})
		p.env.hint(p.explain(at))
		return
	}
	pixel := p.axis().between(at.X, at.X+1)
	p.env.moveCursor(cursor{trace: p.trace, time: model.TimeAt(pixel, 0.5)})
	// Nothing is known of a time that has not loaded, or that lies past the trace's end.
	if !p.hasRows() || !p.frames.ready() || pixel.From >= p.frames.reach {
		time := p.trace.Clock().Time(pixel.From, pixel.Duration())
		p.env.hint(append([]string{time}, p.layers(at.X)...)...)
		p.SetTag("", at)
		return
	}
	if p.view().Unfolded {
		p.showCall(at)
		return
	}
	place := p.probeAt(at)
	place.NoRecords = true
	p.hover.Ask(probe{Place: place, Of: p.frames.asked})
	if !p.hover.Busy() {
		p.showHover()
	}
}

// callAt returns the call path that a call stack shows at a pixel, or 0.
func (p *Timeline) callAt(at image.Point) float64 {
	if !p.view().Unfolded {
		return 0
	}
	return p.frames.CallAt(ink.Pen{Font: p.font, Area: p.Plot}, at)
}

// showCall names the function under the pointer, and its caller.
func (p *Timeline) showCall(at image.Point) {
	call := p.frames.Calls[p.callAt(at)]
	p.SetTag(call.Name, at)
	text := call.Name
	if caller := p.frames.Calls[call.Caller]; caller.Name != "" {
		text += ", called from " + caller.Name
	}
	p.env.hint(p.rowName(p.view().Row(p.position(at.Y))), text, "Click for its time, arguments and callers.")
}

// probeAt returns the probe for a pixel of the plot, as it is drawn.
func (p *Timeline) probeAt(at image.Point) timeline.Probe {
	v := p.view()
	a := p.axis()
	position := p.position(at.Y)
	pixel := a.between(at.X, at.X+1)
	f := p.frames.Frame
	isCurrent := f != nil && f.Rows == p.numRows() && f.From == a.From && f.To == a.To
	if isCurrent {
		return f.Probe(&v.View.View, position, model.TimeAt(pixel, 0.5))
	}
	return timeline.Probe{Row: v.Row(position), From: pixel.From, To: pixel.To}
}

func (p *Timeline) showHover() {
	if p.hover.Err != nil || !p.pointer.In(p.Plot) || p.gesture != nil {
		return
	}
	clock := p.trace.Clock()
	place := p.hover.Question.Place
	burst := p.hover.Answer.Burst
	value := p.view().Describe(p.trace.Info(), p.hover.Answer)
	length := clock.Duration(burst.End - burst.Begin)
	if p.hover.Answer.NoData {
		value = model.NoData
	}
	if value != length {
		value += ", for " + length
	}
	p.env.hint(p.rowName(place.Row), clock.Time(place.From, place.To-place.From), value, p.view().WholeName(p.trace.Info(), burst.Value))
	p.SetTag(value, p.pointer)
}

// describe returns the name or the quantity that a value of the view stands for.
func (p *Timeline) describe(value float64) string {
	describe := p.view().Describer(p.trace.Info())
	return describe(value)
}

// rowName returns a row's name with its rank, by which the diagnosis knows it.
// Paraver's names count from 1, and ranks from 0.
func (p *Timeline) rowName(row int) string {
	v := p.view()
	info := p.trace.Info()
	saysRank := producer.IsFromProfiler(&info.Objects) // and a capture may lack some
	if level := v.Window.Level; (level == trace.Thread || level == trace.Task) && info.Count(trace.Task) > 1 && !saysRank {
		return fmt.Sprintf("%s (rank %d)", v.RowName(info, row), info.Containing(level, row, trace.Task))
	}
	return v.RowName(info, row)
}

// explain says what the parts around the plot are good for.
func (p *Timeline) explain(at image.Point) string {
	switch {
	case p.isOnEdge(at):
		return "Drag to change the timeline's height. X gives it all the room."
	case at.In(p.Header) && at.X >= p.legend.Max.X: // The header may have room for only its start.
		return p.caption()
	case at.In(p.Header) && !at.In(p.legend) && p.isMovable():
		return "Drag the name to move the timeline up or down."
	case at.In(p.Ruler):
		return "Drag along the ruler to measure an interval."
	case at.In(p.Labels) && p.hasRows():
		return p.rowName(p.view().Row(p.position(at.Y))) + "  ·  Drag over the labels to zoom to rows."
	case p.valueAt(at) != nil && p.view().WholeName(p.trace.Info(), *p.valueAt(at)) != "":
		return p.view().WholeName(p.trace.Info(), *p.valueAt(at))
	case p.valueAt(at) != nil && p.env.Menu == nil:
		return p.describe(*p.valueAt(at)) + "  ·  Click to highlight it."
	case p.valueAt(at) != nil:
		return p.describe(*p.valueAt(at)) + "  ·  Click to highlight it; right-click to change its name or colour."
	}
	return ""
}

// layers names the largest layers of a stacked view at a pixel, or its spread.
func (p *Timeline) layers(x int) (texts []string) {
	s := p.frames.Stack
	if s == nil {
		return nil
	}
	column := min(int(p.axis().part(x)*float64(s.Columns)), s.Columns-1)
	if s.Spread != nil {
		quantity := func(values []float64) string { return p.view().Quantity(p.trace.Info(), values[column]) }
		return []string{"minimum " + quantity(s.Spread.Min), "mean " + quantity(s.Spread.Mean), "maximum " + quantity(s.Spread.Max)}
	}
	order := make([]int, len(s.Values))
	for layer := range order {
		order[layer] = layer
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.Counts[b][column], s.Counts[a][column]) })
	const maxLayers = 4
	const minRows = 0.05 // fewer rows would print as 0.0
	describe := p.view().Describer(p.trace.Info())
	for _, layer := range order[:min(len(order), maxLayers)] {
		name := "others"
		if !math.IsNaN(s.Values[layer]) {
			name = describe(s.Values[layer])
		}
		if rows := s.Counts[layer][column]; rows >= minRows {
			texts = append(texts, fmt.Sprintf("%s: %.1f rows", name, rows))
		}
	}
	return texts
}

// valueAt returns the value whose entry in the legend holds a pixel, or nil.
func (p *Timeline) valueAt(at image.Point) *float64 {
	i := slices.IndexFunc(p.Swatches, func(s timeline.Swatch) bool { return at.In(s.Area) && s.Color.A != 0 })
	if i < 0 || p.view().Style.Colors != timeline.Code || at == kit.Outside {
		return nil
	}
	return &p.Swatches[i].Value
}
