package studies

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

const (
	// wheelZoom scales the span for each step of the wheel.
	wheelZoom = 0.8
	// minZoomDrag is the fraction of the plot's width below which a drag counts as a slip.
	minZoomDrag = 0.004
)

// A pair shows the same timeline of two traces, under one scale of time and of values.
type pair struct {
	*kit.Surface
	window *window

	runs    [2]*study.Run
	handles [2]*engine.Handle
	traces  [2]*engine.Snapshot
	failure error

	offers      []view.Offer // the timelines that suit both
	offer       int          // the index of the one on screen
	span        trace.Span   // in nanoseconds
	plots       [2]image.Rectangle
	pictures    kit.Future[pairQuestion, [2]timeline.Picture]
	spanAtPress trace.Span
}

type pairQuestion struct {
	Traces [2]*engine.Snapshot
	Offer  int
	Span   trace.Span
	Size   image.Point
}

func newPair(w *window) *pair {
	p := &pair{window: w}
	p.Surface = kit.NewSurface(p.paint)
	p.pictures.Compute = p.compute
	p.pictures.Done = p.Refresh
	p.OnPress = func(image.Point) { p.spanAtPress = p.span }
	p.OnDrag = p.onDrag
	p.OnWheel = func(at image.Point, _, up float64) {
		p.zoom(model.Scaled(p.span, math.Pow(wheelZoom, up), p.fractionAt(at.X)))
	}
	return p
}

// open starts to load two runs. Later calls do nothing.
func (p *pair) open(a, b *study.Run) {
	if p.runs[0] != nil {
		return
	}
	p.runs = [2]*study.Run{a, b}
	if cubex.Is(a.Path) || cubex.Is(b.Path) {
		p.failure = errors.New("a Cube profile has no timeline")
		return
	}
	for i, r := range p.runs {
		p.handles[i] = engine.Open(context.Background(), r.Path, engine.Options{})
		go func() {
			var snapshot *engine.Snapshot
			err := panics.Call(func() (err error) {
				snapshot, err = p.handles[i].Wait()
				return err
			})
			fyne.Do(func() { p.loaded(i, snapshot, err) })
		}()
	}
}

// loaded takes the result of loading trace i.
func (p *pair) loaded(i int, s *engine.Snapshot, err error) {
	p.traces[i] = s
	p.failure = errors.Join(p.failure, err)
	if p.bothLoaded() {
		p.chooseView()
		p.span = p.whole()
		p.window.sync()
	}
	p.Refresh()
}

func (p *pair) bothLoaded() bool { return p.traces[0] != nil && p.traces[1] != nil }

// chooseView finds the timelines that suit both traces, and picks the first to show.
func (p *pair) chooseView() {
	suitsSecond := map[string]bool{}
	for _, o := range view.Offers(p.traces[1].Info) {
		suitsSecond[o.Name] = true
	}
	p.offers = slices.DeleteFunc(view.Offers(p.traces[0].Info), func(o view.Offer) bool {
		return o.IsTable || !suitsSecond[o.Name]
	})
	if len(p.offers) == 0 {
		p.failure = errors.New("no view suits both traces")
	}
	preferred := slices.IndexFunc(p.offers, func(o view.Offer) bool { return o.Name == "useful-duration" })
	p.offer = max(0, preferred)
}

func (p *pair) close() {
	p.pictures.Stop()
	for _, handle := range p.handles {
		if handle != nil {
			// The trace was only read, so a failure to close it loses nothing.
			go func() { _ = panics.Call(handle.Close) }()
		}
	}
}

func (p *pair) fields() []kit.Field {
	if len(p.offers) == 0 {
		return nil
	}
	return []kit.Field{
		kit.Button("View", p.offers[p.offer].Title, p.pickView),
		kit.Button("", "Fit Time", func() { p.zoom(p.whole()) }),
	}
}

func (p *pair) pickView() {
	var items []*kit.Item
	for i, o := range p.offers {
		choose := func() {
			p.offer = i
			p.Refresh()
			p.window.sync()
		}
		items = append(items, &kit.Item{Text: o.Title, Detail: o.Description, Aside: o.Category, Checked: i == p.offer, Do: choose})
	}
	kit.Pick(p.window.Canvas(), "The view of both", items)
}

// whole returns the span of the longer trace.
func (p *pair) whole() (s trace.Span) {
	for _, t := range p.traces {
		s.To = max(s.To, t.Info.End*int64(t.Info.Unit))
	}
	return s
}

// fractionAt returns how far across the plots pixel x lies, from 0 to 1.
func (p *pair) fractionAt(x int) float64 {
	plot := p.plots[0]
	fraction := float64(x-plot.Min.X) / float64(max(1, plot.Dx()))
	return max(0, min(1, fraction))
}

func (p *pair) zoom(s trace.Span) {
	if len(p.offers) > 0 {
		p.span = model.Within(s, p.whole().To)
		p.Refresh()
	}
}

// onDrag zooms, or with Shift pans.
func (p *pair) onDrag(d kit.Drag) {
	from := p.fractionAt(min(d.From.X, d.To.X))
	to := p.fractionAt(max(d.From.X, d.To.X))
	var box kit.Box
	switch {
	case d.Mods&fyne.KeyModifierShift != 0:
		p.zoom(model.Shifted(p.spanAtPress, p.fractionAt(d.From.X)-p.fractionAt(d.To.X)))
	case !d.Ended:
		both := p.plots[0].Union(p.plots[1])
		area := image.Rect(d.From.X, both.Min.Y, d.To.X, both.Max.Y).Intersect(both)
		box = kit.Box{Area: area, Fill: kit.Veil(kit.Colors().Accent, 0.3)}
	case to-from > minZoomDrag:
		p.zoom(trace.Span{From: model.TimeAt(p.spanAtPress, from), To: model.TimeAt(p.spanAtPress, to)})
	}
	p.SetBoxes([]kit.Box{box})
}

// setSpan gives a view a span of nanoseconds, in its trace's unit.
func setSpan(v *timeline.View, s trace.Span, unit trace.Unit) {
	v.From = s.From / int64(unit)
	v.To = max(v.From+1, s.To/int64(unit))
}

func (p *pair) compute(ctx context.Context, q pairQuestion) (pictures [2]timeline.Picture, _ error) {
	low, high := math.Inf(1), math.Inf(-1)
	for i, s := range q.Traces {
		v, _, err := p.offers[q.Offer].View(s.Info)
		if err != nil {
			return pictures, err
		}
		v.Style.Messages = false
		v.Style.Flags = false
		setSpan(&v.View, q.Span, s.Info.Unit)
		exact, err := s.Exact(ctx, &v.View, q.Size)
		if err != nil {
			return pictures, err
		}
		pictures[i] = timeline.Picture{Info: s.Info, View: &v.View, Legend: exact.Legend, Frame: exact.Frame, Stack: exact.Stack}
		if len(exact.Legend.Values) > 0 {
			low, high = min(low, exact.Legend.Min), max(high, exact.Legend.Max)
		}
	}
	if low <= high {
		for _, picture := range pictures {
			style := &picture.View.Style
			style.Min, style.Max = low, high
			style.Fit = false
		}
	}
	matchColors(&pictures[0], &pictures[1])
	return pictures, nil
}

// matchColors gives b's values the colours of a's values with the same names,
// since each trace numbers its functions in its own way.
func matchColors(a, b *timeline.Picture) {
	theirs := a.Swatches(&ink.Dark)
	for _, own := range b.Swatches(&ink.Dark) {
		i := slices.IndexFunc(theirs, func(s timeline.Swatch) bool { return s.Label == own.Label })
		if i >= 0 && theirs[i].Value != own.Value {
			b.View.Style.Custom = model.With(b.View.Style.Custom, own.Value, theirs[i].Color)
		}
	}
}

func (p *pair) paint(pen ink.Pen) {
	switch {
	case p.failure != nil:
		pen.Remark(pen.Theme.Warning, p.failure.Error())
		return
	case len(p.offers) == 0:
		pen.Remark(pen.Theme.Faint, "Opening both traces…")
		return
	}
	p.layOut(pen)
	if p.plots[0].Empty() {
		return
	}
	p.pictures.Ask(pairQuestion{Traces: p.traces, Offer: p.offer, Span: p.span, Size: p.plots[0].Size()})
	if !p.pictures.Ready {
		return
	}
	if p.pictures.Err != nil {
		pen.Remark(pen.Theme.Warning, p.pictures.Err.Error())
		return
	}
	for i, picture := range p.pictures.Answer {
		// The last answer is stretched to the present span until the next has come.
		picture.View = new(*picture.View)
		setSpan(picture.View, p.span, picture.Info.Unit)
		plot := p.plots[i]
		if i == 0 {
			ruler := image.Rect(plot.Min.X, 0, plot.Max.X, pen.AxisHeight())
			picture.Ruler(pen.In(ruler), timeline.Clock{Unit: picture.Info.Unit})
		}
		header := image.Rect(0, plot.Min.Y-headerHeight(pen), plot.Max.X, plot.Min.Y)
		paintHeader(pen.In(header), runLetters[i]+": "+p.runs[i].Name, &picture)
		picture.Labels(pen.In(image.Rect(0, plot.Min.Y, plot.Min.X, plot.Max.Y)))
		picture.Plot(pen.In(plot))
	}
}

var runLetters = [2]string{"A", "B"}

func headerHeight(pen ink.Pen) int { return pen.LineHeight() + pen.Px(8) }

// layOut places the two plots below the ruler, each under its header.
func (p *pair) layOut(pen ink.Pen) {
	left, right := pen.Px(130), pen.Area.Max.X-pen.Px(12)
	top := pen.AxisHeight()
	header := headerHeight(pen)
	height := (pen.Area.Dy()-top)/2 - header
	for i := range p.plots {
		y := top + header + i*(height+header)
		p.plots[i] = image.Rectangle{Min: image.Pt(left, y), Max: image.Pt(right, y+height)}
	}
}

// paintHeader paints a run's name, its legend and its caption in one line.
func paintHeader(pen ink.Pen, name string, picture *timeline.Picture) {
	right := pen.Area.Max.X
	legend := pen.Area
	legend.Min.X = pen.Text(pen.Px(8), pen.Middle(), pen.Theme.Text, pen.Fit(name, right/3)) + pen.Px(18)
	legend.Max.X = pen.TextBefore(right, pen.Middle(), pen.Theme.Faint, picture.Caption()) - pen.Px(12)
	picture.Key(pen.In(legend))
}
