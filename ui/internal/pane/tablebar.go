package pane

import (
	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// fields lists the settings that are changed most while reading a table.
func (p *Table) fields() []kit.Field {
	v := p.shown.view
	look := v.Table.Look
	bars := p.check("Bars", look.Bars, func(t *view.Table, on bool) { t.Look.Bars = on })
	fields := []kit.Field{p.scopeField()}
	if v.Kind != view.Histogram {
		return append(fields, bars)
	}
	if p.Chart != nil && v.Table.Plane.Window != nil {
		fields = append(fields, p.planeField())
	}
	fields = append(fields, p.check("Heat map", look.PixelMap, func(t *view.Table, on bool) { t.Look.PixelMap = on }))
	if !look.PixelMap {
		fields = append(fields, bars)
	}
	statistic, _ := analyzer.LookupStatistic(v.Table.Statistic)
	if statistic.Messages || view.HasCodes(&v.Window, p.trace.Info()) || v.Table.Columns.Codes && v.Names != nil {
		return fields
	}
	return append(fields, p.binFields()...)
}

// binFields lists the settings of a table whose columns are ranges of a quantity.
func (p *Table) binFields() []kit.Field {
	table := p.shown.view.Table
	fields := []kit.Field{p.check("Log bins", table.LogBins, func(t *view.Table, on bool) { t.LogBins = on })}
	if table.Look.PixelMap {
		fields = append(fields, kit.Check("Drag selects", p.dragSelects, func(on bool) {
			p.dragSelects = on
			p.update()
		}))
	}
	if !table.Columns.Fit {
		fields = append(fields, kit.Button("", "Fit columns", func() {
			p.edit(func(t *view.Table) {
				t.Columns.Fit = true
				t.Columns.KeepDelta = false
			})
		}))
	}
	return fields
}

func (p *Table) planeField() kit.Field {
	planes := p.Chart.Table.Planes
	names := make([]string, len(planes))
	for i, plane := range planes {
		names[i] = plane.Label
	}
	return kit.Choice("Plane", names, p.Chart.Plane, func(i int) {
		p.edit(func(t *view.Table) {
			t.Look.Plane = (planes[i].Low + planes[i].High) / 2
			t.Look.HasPlane = true
		})
	})
}

// scopeField offers "its own range" only to a table that has one.
func (p *Table) scopeField() kit.Field {
	scopes := model.CommonScopes()
	current := p.shown.view.Scope()
	if current == model.OwnRange {
		scopes = append(scopes, current)
	}
	return kit.OneOf("Over", scopes, model.Scope.String, current, p.setScope)
}

func (p *Table) check(label string, on bool, set func(*view.Table, bool)) kit.Field {
	return kit.Check(label, on, func(on bool) {
		p.edit(func(t *view.Table) { set(t, on) })
	})
}

func (p *Table) edit(change func(*view.Table)) {
	p.trace.Edit(p.id, func(v *model.View) { change(&v.Table) })
}

func (p *Table) setScope(scope model.Scope) {
	p.trace.SetScope(p.id, scope)
	if scope == model.MeasuredRegion && model.IsEmpty(p.trace.Region) {
		p.env.Arm(Measure)
	}
}
