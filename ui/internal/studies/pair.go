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
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A pair shows the same timeline of two traces, under one scale of time and of values.
type pair struct {
	*kit.Surface
	window *window

	runs    [2]*study.Run
	handles [2]*engine.Handle
	traces  [2]*engine.Snapshot
	failure error

	offers   []view.Offer // the timelines that suit both
	offer    int
	span     model.Span // in nanoseconds
	plots    [2]image.Rectangle
	pictures kit.Future[pairQuestion, [2]timeline.Picture]
	pressed  model.Span
}

type pairQuestion struct {
	Traces [2]*engine.Snapshot
	Offer  int
	Span   model.Span
	Size   image.Point
}

func newPair(w *window) *pair {
	p := &pair{window: w}
	p.Surface = kit.NewSurface(p.paint)
	p.pictures.Compute, p.pictures.Done = p.compute, p.Refresh
	p.OnPress, p.OnDrag = func(image.Point) { p.pressed = p.span }, p.onDrag
	p.OnWheel = func(at image.Point, _, up float64) { p.zoom(p.span.Scaled(math.Pow(0.8, up), p.part(at.X))) }
	return p
}

// open starts to load two runs, unless it has begun.
func (p *pair) open(a, b *study.Run) {
	if p.runs[0] != nil {
		return
	}
	if p.runs = [2]*study.Run{a, b}; cubex.Is(a.Path) || cubex.Is(b.Path) {
		p.failure = errors.New("a Cube profile has no timeline")
		return
	}
	for i, r := range p.runs {
		p.handles[i] = engine.Open(context.Background(), r.Path, engine.Options{})
		go func() {
			s, err := p.handles[i].Wait()
			fyne.Do(func() { p.loaded(i, s, err) })
		}()
	}
}

func (p *pair) loaded(i int, s *engine.Snapshot, err error) {
	if p.traces[i], p.failure = s, errors.Join(p.failure, err); p.traces[0] != nil && p.traces[1] != nil {
		others := view.Offers(p.traces[1].Info)
		p.offers = slices.DeleteFunc(view.Offers(p.traces[0].Info), func(o view.Offer) bool {
			return o.IsTable || !slices.ContainsFunc(others, func(other view.Offer) bool { return other.Name == o.Name })
		})
		p.offer = max(0, slices.IndexFunc(p.offers, func(o view.Offer) bool { return o.Name == "useful-duration" }))
		if p.span = p.whole(); len(p.offers) == 0 {
			p.failure = errors.New("no view suits both traces")
		}
		p.window.sync()
	}
	p.Refresh()
}

func (p *pair) close() {
	p.pictures.Stop()
	for _, handle := range p.handles {
		if handle != nil {
			go func() { _ = handle.Close() }() // it was only read
		}
	}
}

func (p *pair) fields() []kit.Field {
	if len(p.offers) == 0 {
		return nil
	}
	return []kit.Field{
		kit.Button("View", p.offers[p.offer].Title, func() {
			var items []*kit.Item
			for i, o := range p.offers {
				items = append(items, &kit.Item{Text: o.Title, Detail: o.Description, Aside: o.Category, Checked: i == p.offer, Do: func() {
					p.offer = i
					p.Refresh()
					p.window.sync()
				}})
			}
			kit.Pick(p.window.Canvas(), "The view of both", items)
		}),
		kit.Button("", "Fit Time", func() { p.zoom(p.whole()) }),
	}
}

func (p *pair) whole() (s model.Span) {
	for _, t := range p.traces {
		s.To = max(s.To, t.Info.End*int64(t.Info.Unit))
	}
	return s
}

func (p *pair) part(x int) float64 {
	return max(0, min(1, float64(x-p.plots[0].Min.X)/float64(max(1, p.plots[0].Dx()))))
}

func (p *pair) zoom(s model.Span) {
	if len(p.offers) > 0 {
		p.span = s.Within(p.whole().To)
		p.Refresh()
	}
}

// onDrag zooms, or with Shift pans.
func (p *pair) onDrag(d kit.Drag) {
	from, to := p.part(min(d.From.X, d.To.X)), p.part(max(d.From.X, d.To.X))
	var box kit.Box
	switch {
	case d.Mods&fyne.KeyModifierShift != 0:
		p.zoom(p.pressed.Shifted(p.part(d.From.X) - p.part(d.To.X)))
	case !d.Ended:
		area := image.Rect(d.From.X, p.plots[0].Min.Y, d.To.X, p.plots[1].Max.Y).Intersect(p.plots[0].Union(p.plots[1]))
		box = kit.Box{Area: area, Fill: kit.Veil(kit.Colors().Accent, 0.3)}
	case to-from > 0.004:
		p.zoom(model.Span{From: p.pressed.At(from), To: p.pressed.At(to)})
	}
	p.SetBoxes([]kit.Box{box})
}

// over gives a view a span of nanoseconds.
func over(v *timeline.View, s model.Span, unit trace.Unit) {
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
		v.Style.Messages, v.Style.Flags = false, false
		over(&v.View, q.Span, s.Info.Unit)
		exact, err := s.Exact(ctx, &v.View, q.Size)
		if err != nil {
			return pictures, err
		}
		pictures[i] = timeline.Picture{Info: s.Info, View: &v.View, Legend: exact.Legend, Frame: exact.Frame, Stack: exact.Stack}
		if len(exact.Legend.Values) > 0 {
			low, high = min(low, exact.Legend.Min), max(high, exact.Legend.Max)
		}
	}
	for _, picture := range pictures {
		if style := &picture.View.Style; low <= high {
			style.Min, style.Max, style.Fit = low, high, false
		}
	}
	matchColors(&pictures[0], &pictures[1])
	return pictures, nil
}

// matchColors gives b's values the colours of a's with the same names, since each trace numbers its functions in its own way.
func matchColors(a, b *timeline.Picture) {
	theirs := a.Swatches(&ink.Dark)
	for _, own := range b.Swatches(&ink.Dark) {
		if i := slices.IndexFunc(theirs, func(s timeline.Swatch) bool { return s.Label == own.Label }); i >= 0 && theirs[i].Value != own.Value {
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
	area, head := pen.Area, pen.LineHeight()+pen.Px(8)
	left, right, top := pen.Px(130), area.Max.X-pen.Px(12), pen.AxisHeight()
	height := (area.Dy()-top)/2 - head
	for i := range p.plots {
		y := top + head + i*(height+head)
		p.plots[i] = image.Rectangle{image.Pt(left, y), image.Pt(right, y+height)}
	}
	if p.plots[0].Empty() {
		return
	}
	if p.pictures.Ask(pairQuestion{p.traces, p.offer, p.span, p.plots[0].Size()}); !p.pictures.Ready {
		return
	} else if p.pictures.Err != nil {
		pen.Remark(pen.Theme.Warning, p.pictures.Err.Error())
		return
	}
	for i, picture := range p.pictures.Answer {
		plot := p.plots[i]
		picture.View = new(*picture.View)
		if over(picture.View, p.span, picture.Info.Unit); i == 0 {
			picture.Ruler(pen.In(image.Rect(left, 0, right, top)), timeline.Clock{Unit: picture.Info.Unit})
		}
		header := pen.In(image.Rect(0, plot.Min.Y-head, right, plot.Min.Y))
		x := header.Text(pen.Px(8), header.Middle(), pen.Theme.Text, pen.Fit("AB"[i:i+1]+": "+p.runs[i].Name, right/3)) + pen.Px(18)
		end := header.TextBefore(right, header.Middle(), pen.Theme.Faint, picture.Caption()) - pen.Px(12)
		picture.Key(pen.In(image.Rectangle{image.Pt(x, header.Area.Min.Y), image.Pt(end, header.Area.Max.Y)}))
		picture.Labels(pen.In(image.Rect(0, plot.Min.Y, left, plot.Max.Y)))
		picture.Plot(pen.In(plot))
	}
}
