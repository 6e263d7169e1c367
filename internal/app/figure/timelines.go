package figure

import (
	"context"
	"image"
	"slices"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A Mark points out a stretch of time, or a moment.
type Mark struct {
	trace.Span
	Label string
}

// When writes the time of a mark.
func (m Mark) When(clock timeline.Clock, info *trace.Info) string {
	const steps = 100_000 // A moment is written to this part of the trace.
	if m.Duration() == 0 {
		return clock.Time(m.From, info.End/steps+1)
	}
	return clock.Span(m.From, m.To)
}

// MarksIn returns those of some marks that show in a span.
func MarksIn(marks []Mark, shown trace.Span) []Mark {
	return slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return m.From > shown.To || m.To < shown.From })
}

// A stack is some timelines, one above the other, whose plots line up.
type stack struct {
	clock      timeline.Clock
	parts      []part
	marks      []Mark
	labelWidth int
}

// A part is one of those timelines. Its heights are in pixels at scale 1.
type part struct {
	*timeline.Picture
	hasRuler              bool // It is the first with its range.
	plotHeight, keyHeight int
}

// These heights are in pixels at scale 1.
const (
	titleHeight = 20
	rulerHeight = 23
	markHeight  = 17
	partGap     = 8
)

// Timelines draws some timelines of a trace as one picture of a width.
func Timelines(ctx context.Context, s *engine.Snapshot, views []timeline.View, marks []Mark, width int) (*Picture, error) {
	font, err := ink.NewFont(nil, 1)
	if err != nil {
		return nil, err
	}
	const minLabelWidth = 72 // Most labels fit in it, so the pictures of different traces line up.
	st := &stack{clock: timeline.Clock{Unit: s.Info.Unit}, marks: marks, labelWidth: minLabelWidth}
	for i := range views {
		pic := &timeline.Picture{Info: s.Info, View: &views[i]}
		st.labelWidth = max(st.labelWidth, min(width/4, pic.LabelWidth(font)))
		st.parts = append(st.parts, part{Picture: pic, plotHeight: plotHeight(s.Info, pic.View)})
	}
	height := 0
	for i := range st.parts {
		p := &st.parts[i]
		p.hasRuler = i == 0 || rangeOf(p.Picture) != rangeOf(st.parts[i-1].Picture)
		if err := p.compute(ctx, s, width-st.labelWidth); err != nil {
			return nil, err
		}
		p.keyHeight = p.KeyHeight(font, width-st.labelWidth, 3)
		height += st.headHeight(p) + p.plotHeight + p.keyHeight + partGap
	}
	return &Picture{Size: image.Pt(width, height), Paint: st.paint}, nil
}

// ByPage divides some timelines into groups whose pictures each fit on a page, with a heading and a caption.
func ByPage(info *trace.Info, views []timeline.View) (groups [][]timeline.View) {
	const pageHeight, maxKeyHeight = 1000, 60
	room := 0
	for _, v := range views {
		height := titleHeight + rulerHeight + markHeight + plotHeight(info, &v) + maxKeyHeight + partGap
		if height > room {
			groups = append(groups, nil)
			room = pageHeight
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], v)
		room -= height
	}
	return groups
}

func rangeOf(pic *timeline.Picture) (s trace.Span) {
	s.From, s.To = pic.View.Range(pic.Info)
	return s
}

// plotHeight gives each row room for its name, as far as a page allows.
func plotHeight(info *trace.Info, v *timeline.View) int {
	const minHeight, maxHeight, rowHeight, stackHeight = 32, 260, 13, 130
	rows := v.NumRows(info)
	switch {
	case v.Unfolded:
		return min(3*maxHeight, rows*stackHeight)
	case v.Stacked || v.Style.Colors == timeline.FusedLines:
		return stackHeight
	case v.Style.Colors == timeline.FunctionLine || v.Style.Colors == timeline.Punctual:
		return max(stackHeight, min(2*maxHeight, rows*4*rowHeight))
	case rows <= 8:
		return max(minHeight, rows*(rowHeight+5))
	}
	return min(maxHeight, rows*rowHeight)
}

func (p *part) compute(ctx context.Context, s *engine.Snapshot, width int) error {
	size := image.Pt(width, p.plotHeight)
	exact, err := s.Exact(ctx, p.View, size)
	if err != nil {
		return err
	}
	p.Legend = exact.Legend
	p.Frame = exact.Frame
	p.Stack = exact.Stack
	p.Ranking = exact.Ranking
	p.Calls = exact.Calls
	if v := p.View; !v.Stacked && (v.Style.Messages || v.Style.Flags || v.IsTinted() || v.Trail != 0) {
		p.Marks, err = s.Marks(ctx, v, size)
	}
	return err
}

// marksIn returns the marks that show in a part.
func (st *stack) marksIn(p *part) []Mark { return MarksIn(st.marks, rangeOf(p.Picture)) }

// headHeight returns the height of what stands above a part's plot.
func (st *stack) headHeight(p *part) int {
	switch {
	case !p.hasRuler:
		return titleHeight
	case len(st.marksIn(p)) == 0:
		return titleHeight + rulerHeight
	}
	return titleHeight + rulerHeight + markHeight
}

func (st *stack) paint(pen ink.Pen) {
	left := pen.Area.Min.X + pen.Px(st.labelWidth)
	top := pen.Area.Min.Y
	take := func(height int) image.Rectangle {
		area := image.Rect(left, top, pen.Area.Max.X, top+pen.Px(height))
		top = area.Max.Y
		return area
	}
	for i := range st.parts {
		p := &st.parts[i]
		title := pen.In(take(titleHeight))
		end := title.With(pen.Variant(ink.Bold, 1)).Text(left, title.Middle(), pen.Theme.Text, pen.Fit(p.View.Name, title.Area.Dx()/2))
		title.TextBefore(title.Area.Max.X, title.Middle(), pen.Theme.Faint, pen.FitStart(p.Caption(), title.Area.Max.X-end-pen.Px(24)))
		marks := st.marksIn(p)
		if p.hasRuler && len(marks) > 0 {
			PaintMarkLabels(pen.In(take(markHeight)), rangeOf(p.Picture), marks)
		}
		if p.hasRuler {
			p.Ruler(pen.In(take(rulerHeight)), st.clock)
		}
		plot := take(p.plotHeight)
		p.Labels(pen.In(image.Rect(pen.Area.Min.X, plot.Min.Y, left, plot.Max.Y)))
		p.Plot(pen.In(plot))
		PaintMarkEdges(pen.In(plot), rangeOf(p.Picture), marks)
		top += pen.Px(partGap / 2)
		p.Key(pen.In(take(p.keyHeight)))
		top += pen.Px(partGap / 2)
	}
}

// edges returns where a mark begins and ends in an area that shows some time.
func (m Mark) edges(area image.Rectangle, shown trace.Span) (left, right int) {
	x := func(t int64) int {
		part := float64(t-shown.From) / float64(shown.Duration())
		return area.Min.X + int(max(-1, min(2, part))*float64(area.Dx()-1))
	}
	return x(m.From), x(m.To)
}

// PaintMarkEdges draws a line through a plot at each end of some marks.
func PaintMarkEdges(pen ink.Pen, shown trace.Span, marks []Mark) {
	for _, m := range marks {
		left, right := m.edges(pen.Area, shown)
		for _, x := range []int{left, right} {
			pen.Fill(image.Rect(x-pen.Px(1), pen.Area.Min.Y, x+pen.Px(2), pen.Area.Max.Y), pen.Theme.Page)
			pen.Fill(image.Rect(x, pen.Area.Min.Y, x+pen.Px(1), pen.Area.Max.Y), pen.Theme.Text)
		}
	}
}

// PaintMarkLabels draws some marks, in the order of their times, as labelled bars above a plot.
func PaintMarkLabels(pen ink.Pen, shown trace.Span, marks []Mark) {
	area := pen.Area
	free := area.Min.X
	for i, m := range marks {
		left, right := m.edges(area, shown)
		bar := image.Rect(left, area.Min.Y+pen.Px(1), max(right+1, left+pen.Px(3)), area.Max.Y-pen.Px(1)).Intersect(area)
		pen.Fill(bar, ink.Mix(pen.Theme.Page, pen.Theme.Accent, 0.3))
		pen.Fill(image.Rect(left, bar.Min.Y, left+pen.Px(2), bar.Max.Y), pen.Theme.Accent)
		limit := area.Max.X
		if i+1 < len(marks) {
			limit, _ = marks[i+1].edges(area, shown)
		}
		x := bar.Min.X + pen.Px(6)
		if width := pen.Width(m.Label); x+width > limit && bar.Min.X-pen.Px(6)-width >= free {
			x = bar.Min.X - pen.Px(6) - width
		}
		free = pen.Text(x, pen.Middle(), pen.Theme.Text, pen.FitStart(m.Label, min(limit, area.Max.X)-x))
	}
}
