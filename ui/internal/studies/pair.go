package studies

import (
	"errors"
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// labelWidth is the width of the row labels. It is fixed, so that the times of both traces line up.
const labelWidth = 130

// A pair shows the same timeline of two traces, under one scale of time and of
// values. The timelines are the main window's panes, on a model of the pair's own.
type pair struct {
	*fyne.Container
	window *window
	model  *model.Model
	env    *pane.Env
	remark *kit.Surface // shown while there are no timelines

	a, b    side
	opened  bool
	failure error
	syncing bool

	offers []view.Offer // the timelines that suit both traces
	offer  int          // the index of the offer on screen
	span   trace.Span   // the time in sight, in nanoseconds
}

// A side is one of the two runs.
type side struct {
	title string
	trace *model.Trace
	pane  *pane.Timeline // nil until both traces have loaded
	shown trace.Span     // the range that the pair last gave the timeline, in the trace's unit
}

func newPair(w *window) *pair {
	p := &pair{window: w, model: model.New("", fyne.Do)}
	p.remark = kit.NewSurface(p.paintRemark)
	p.Container = container.NewGridWithColumns(1, p.remark)
	p.model.OnChange = p.sync
	p.env = &pane.Env{
		Model:          p.model,
		Hint:           func(text string) { w.hint(text) },
		LabelWidth:     labelWidth,
		Restyle:        p.shareColors,
		PictureChanged: p.repaint,
	}
	return p
}

func (p *pair) sides() []*side { return []*side{&p.a, &p.b} }

// open starts to load two runs. Later calls do nothing.
func (p *pair) open(a, b *study.Run) {
	if p.opened {
		return
	}
	p.opened = true
	if cubex.Is(a.Path) || cubex.Is(b.Path) {
		p.failure = errors.New("a Cube profile has no timeline")
		return
	}
	p.a = side{title: "A: " + a.Name, trace: p.model.Open(a.Path)}
	p.b = side{title: "B: " + b.Name, trace: p.model.Open(b.Path)}
}

func (p *pair) close() {
	p.model.OnChange = func() {}
	p.stopPanes()
	for _, t := range p.model.Traces {
		p.model.Unload(t)
	}
}

func (p *pair) stopPanes() {
	for _, s := range p.sides() {
		if s.pane != nil {
			s.pane.Stop()
			s.pane = nil
		}
	}
}

// sync follows a change of the model.
func (p *pair) sync() {
	if p.syncing || p.failure != nil {
		return
	}
	p.syncing = true
	defer func() { p.syncing = false }()

	if p.a.pane == nil {
		p.startWhenLoaded()
		return
	}
	for _, s := range p.sides() {
		if now := s.trace.Range(s.trace.Timeline()); now != s.shown { // the user has moved this timeline
			p.showSpan(s.toNanoseconds(now))
			break
		}
	}
	p.a.pane.Sync()
	p.b.pane.Sync()
}

// startWhenLoaded shows the first view once both traces have loaded, or else why one has failed.
func (p *pair) startWhenLoaded() {
	for _, s := range p.sides() {
		if !slices.Contains(p.model.Traces, s.trace) { // the model drops a trace that cannot be read
			p.fail(errors.New(p.model.Notice.Text))
			return
		}
		if err := s.trace.Offline(); err != nil {
			p.fail(err)
			return
		}
	}
	if p.a.trace.Status.Loading() || p.b.trace.Status.Loading() {
		return
	}
	p.offers = commonOffers(p.a.trace.Info(), p.b.trace.Info())
	if len(p.offers) == 0 {
		p.fail(errors.New("no view suits both traces"))
		return
	}
	p.span = p.whole()
	for _, s := range p.sides() {
		s.trace.MinEnd = s.fromNanoseconds(p.span).To
	}
	preferred := slices.IndexFunc(p.offers, func(o view.Offer) bool { return o.Name == "useful-duration" })
	p.showOffer(max(0, preferred))
}

func (p *pair) fail(err error) {
	p.failure = err
	kit.SetObjects(p.Container, p.remark)
	p.remark.Refresh()
}

func (p *pair) paintRemark(pen ink.Pen) {
	if p.failure != nil {
		pen.Remark(pen.Theme.Warning, p.failure.Error())
	} else {
		pen.Remark(pen.Theme.Faint, "Opening both traces…")
	}
}

// commonOffers returns the timelines that suit both of two traces.
func commonOffers(a, b *trace.Info) []view.Offer {
	suitsB := map[string]bool{}
	for _, o := range view.Offers(b) {
		suitsB[o.Name] = true
	}
	return slices.DeleteFunc(view.Offers(a), func(o view.Offer) bool { return o.IsTable || !suitsB[o.Name] })
}

// showOffer replaces both timelines by those of an offer. The caller must have set p.syncing.
func (p *pair) showOffer(offer int) {
	p.offer = offer
	p.failure = nil
	p.stopPanes()
	defer p.window.sync()
	for _, s := range p.sides() {
		v, _, err := p.offers[offer].View(s.trace.Info())
		if err != nil {
			p.fail(err)
			return
		}
		v.Name = s.title
		v.Hidden = false
		v.Style.Messages = false
		v.Style.Flags = false
		if old := s.trace.Timeline(); old != nil {
			s.trace.Delete(old.ID)
		}
		s.trace.Add(v)
		s.pane = p.env.NewTimeline(s.trace, s.trace.Timeline().ID)
	}
	p.showSpan(p.span)
	p.a.pane.Sync()
	p.b.pane.Sync()
	kit.SetObjects(p.Container, p.a.pane.Object(), p.b.pane.Object())
}

// showSpan moves both timelines to a span of nanoseconds. The caller must have set p.syncing.
func (p *pair) showSpan(span trace.Span) {
	p.span = span
	for _, s := range p.sides() {
		s.trace.Zoom(s.trace.Timeline().ID, model.Zoom{Span: s.fromNanoseconds(span)})
		s.shown = s.trace.Range(s.trace.Timeline())
	}
}

// whole returns the span of the longer trace, in nanoseconds.
func (p *pair) whole() trace.Span {
	var end int64
	for _, s := range p.sides() {
		end = max(end, s.toNanoseconds(s.trace.Whole()).To)
	}
	return trace.Span{To: end}
}

func (s *side) toNanoseconds(span trace.Span) trace.Span {
	unit := int64(s.trace.Info().Unit)
	return trace.Span{From: span.From * unit, To: span.To * unit}
}

func (s *side) fromNanoseconds(span trace.Span) trace.Span {
	unit := int64(s.trace.Info().Unit)
	from := span.From / unit
	return trace.Span{From: from, To: max(from+1, span.To/unit)}
}

func (p *pair) fit() {
	for _, s := range p.sides() {
		s.trace.Zoom(s.trace.Timeline().ID, model.Zoom{Span: s.trace.Whole(), SetRows: true})
	}
}

// escape gives up a drag, or else clears the measured intervals.
func (p *pair) escape() {
	if p.env.Abandon() || p.b.pane == nil {
		return
	}
	p.a.trace.Measure(trace.Span{})
	p.b.trace.Measure(trace.Span{})
}

// repaint paints both timelines again, because the colours of each depend on the values of the other.
func (p *pair) repaint() {
	p.a.pane.Refresh()
	p.b.pane.Refresh()
}

// shareColors gives a timeline a scale that covers the values of both, and gives B the colours of A.
func (p *pair) shareColors(of *pane.Timeline, style *timeline.Style) {
	a, b := p.a.pane.Picture(), p.b.pane.Picture()
	low, high := math.Inf(1), math.Inf(-1)
	for _, legend := range []*timeline.Legend{a.Legend, b.Legend} {
		if legend != nil && len(legend.Values) > 0 {
			low, high = min(low, legend.Min), max(high, legend.Max)
		}
	}
	if low <= high {
		style.Min, style.Max = low, high
		style.Fit = false
	}
	if of == p.b.pane && style.Colors == timeline.Code && a.Legend != nil && b.Legend != nil {
		matchColors(a, b, style)
	}
}

// matchColors makes style give b's values the colours of a's values with the
// same names, since each trace numbers its functions in its own way.
func matchColors(a, b *timeline.Picture, style *timeline.Style) {
	theirs := a.Swatches(kit.Colors())
	for _, own := range b.Swatches(kit.Colors()) {
		i := slices.IndexFunc(theirs, func(s timeline.Swatch) bool { return s.Label == own.Label })
		if i >= 0 {
			style.Custom = model.With(style.Custom, own.Value, theirs[i].Color)
		}
	}
}
