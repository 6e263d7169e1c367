package studies

import (
	"context"
	"errors"
	"io"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

func (p *pair) fields() []kit.Field {
	if len(p.offers) == 0 {
		return nil
	}
	return []kit.Field{
		kit.Button("View", p.offers[p.offer].Title, p.pickView),
		kit.Button("", "Fit Time and Rows", p.fit).If(p.failure == nil),
	}
}

func (p *pair) pickView() {
	var items []*kit.Item
	for i, o := range p.offers {
		choose := func() {
			p.syncing = true
			p.showOffer(i)
			p.syncing = false
		}
		items = append(items, &kit.Item{Text: o.Title, Detail: o.Description, Aside: o.Category, Checked: i == p.offer, Do: choose})
	}
	loadCfg := &kit.Item{Text: "A cfg…", Detail: "Its last timeline.", Do: func() { p.window.host.AskForCfg(p.window.Canvas(), p.loadCfg) }}
	kit.Pick(p.window.Canvas(), "The view of both", append([]*kit.Item{loadCfg}, items...))
}

func (p *pair) loadCfg(path string) {
	go func() {
		file, err := engine.LoadCfg(context.Background(), path)
		fyne.Do(func() { p.showCfg(file, err) })
	}()
}

func (p *pair) showCfg(file *cfg.File, err error) {
	if err == nil && len(file.Timelines) == 0 {
		err = errors.New("that cfg has no timeline")
	}
	if err != nil {
		p.window.report(err)
		return
	}
	p.offers = append(p.offers, view.LastTimeline(file))
	p.syncing = true
	p.showOffer(len(p.offers) - 1)
	p.syncing = false
}

// exports returns both timelines as one figure, in the colours that they have on screen.
func (p *pair) exports() []figure.Export {
	if p.b.pane == nil || p.a.pane.Picture().View == nil || p.b.pane.Picture().View == nil {
		return nil
	}
	title := p.offers[p.offer].Title
	var parts []figure.Export
	for _, s := range p.sides() {
		v := s.trace.Timeline().View
		v.View = *s.pane.Picture().View
		parts = append(parts, figure.OfView(s.trace.Snapshot(), v, nil))
	}
	both := figure.Export{Name: title, WriteNumbers: func(context.Context, io.Writer) error {
		return errors.New("a CSV file holds one timeline: choose A or B")
	}}
	both.Make = func(ctx context.Context) (*figure.Document, error) {
		d := &figure.Document{Title: title}
		for _, part := range parts {
			one, err := part.Make(ctx)
			if err != nil {
				return nil, err
			}
			d.Add(one.Blocks...)
		}
		return d, nil
	}
	return append([]figure.Export{both}, parts...)
}
