package model

import (
	"cmp"
	"context"
	"slices"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/panics"
)

// AddOffer adds a ready-made view.
func (t *Trace) AddOffer(o view.Offer) { t.WithOffer(o, func(v view.View) { t.Add(v) }) }

// WithOffer makes a ready-made view and passes it to use, or reports why it cannot.
func (t *Trace) WithOffer(o view.Offer, use func(view.View)) {
	v, warnings, err := o.View(t.Info())
	if err != nil {
		t.model.Report(err)
		return
	}
	use(v)
	t.model.warn(warnings)
}

// FromFormula returns the timeline of a formula, which may name the open timelines.
func (t *Trace) FromFormula(text string) (view.View, error) {
	var others []view.View
	for _, v := range t.Views {
		others = append(others, v.View)
	}
	return view.FromFormula(text, t.Info(), others)
}

// AddEventType adds the timeline of the values of one type.
func (t *Trace) AddEventType(eventType uint32) {
	v, err := view.FromFormula(formula.Name(eventType, t.Info()), t.Info(), nil)
	if err != nil {
		t.model.Report(err)
		return
	}
	v.Name = cmp.Or(t.Info().Labels.Types[eventType].Label, v.Name)
	t.Add(v)
}

// LoadCfg adds the views of a cfg.
func (t *Trace) LoadCfg(path string) {
	if remote.Host(path) == "" {
		t.addCfg(cfg.Load(path))
		return
	}
	t.whenReady(func() { // a trace with a snapshot has a link to its host
		go func() {
			var file *cfg.File
			err := panics.Call(func() (err error) {
				file, err = engine.LoadCfg(context.Background(), path)
				return err
			})
			t.model.post(func() { t.addCfg(file, err) })
		}()
	})
}

func (t *Trace) addCfg(file *cfg.File, err error) {
	if err != nil {
		t.model.Report(err)
		return
	}
	t.whenReady(func() {
		views, _, err := view.FromCfg(file, t.Info())
		if err != nil {
			t.model.Report(err)
			return
		}
		t.Add(t.regroup(views)...)
		// Only the whole trace tells which events it lacks.
		t.whenComplete(func() {
			_, warnings, _ := view.FromCfg(file, t.Info()) // the cfg has applied once already
			t.model.warn(warnings)
		})
	})
}

// SaveCfg saves some views.
func (t *Trace) SaveCfg(path, description string, ids []int) error {
	var views []view.View
	for _, v := range t.Views {
		if slices.Contains(ids, v.ID) {
			views = append(views, v.View)
		}
	}
	file := view.ToCfg(views, t.Info())
	file.Description = description
	return file.Save(path)
}

// ApplyTo adds a view to another trace.
func (t *Trace) ApplyTo(other *Trace, id int) {
	v := t.View(id).View
	v.Group = 0
	info := t.Info()
	other.whenReady(func() {
		ported, warnings, err := v.Port(info, other.Info())
		if err != nil {
			t.model.Report(err)
			return
		}
		t.model.Current = other
		other.Add(other.regroup([]view.View{ported})...)
		t.model.warn(warnings)
	})
}
