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
	edit := func(change func(*view.Table)) { p.trace.Edit(p.id, func(v *model.View) { change(&v.Table) }) }
	bars := kit.Check("Bars", v.Table.Look.Bars, func(on bool) { edit(func(t *view.Table) { t.Look.Bars = on }) })
	fields := []kit.Field{kit.Choice("Over", model.ScopeNames[:max(model.OwnRange, v.Scope()+1)], v.Scope(), p.setScope)}
	if v.Kind == view.Statistics {
		return append(fields, bars)
	}
	if p.Chart != nil && v.Table.Plane.Window != nil {
		planes := p.Chart.Table.Planes
		names := make([]string, len(planes))
		for i, plane := range planes {
			names[i] = plane.Label
		}
		fields = append(fields, kit.Choice("Plane", names, p.Chart.Plane, func(i int) {
			edit(func(t *view.Table) { t.Look.Plane, t.Look.HasPlane = (planes[i].Low+planes[i].High)/2, true })
		}))
	}
	fields = append(fields, kit.Check("Heat map", v.Table.Look.PixelMap, func(on bool) { edit(func(t *view.Table) { t.Look.PixelMap = on }) }))
	if !v.Table.Look.PixelMap {
		fields = append(fields, bars)
	}
	if statistic, _ := analyzer.LookupStatistic(v.Table.Statistic); statistic.Messages || view.HasCodes(&v.Window, p.trace.Info()) {
		return fields
	}
	fields = append(fields, kit.Check("Log bins", v.Table.LogBins, func(on bool) { edit(func(t *view.Table) { t.LogBins = on }) }))
	if v.Table.Look.PixelMap {
		fields = append(fields, kit.Check("Drag selects", p.dragSelects, func(on bool) { p.dragSelects = on; p.update() }))
	}
	if !v.Table.Columns.Fit {
		fields = append(fields, kit.Button("", "Fit columns", func() {
			edit(func(t *view.Table) { t.Columns.Fit, t.Columns.KeepDelta = true, false })
		}))
	}
	return fields
}

func (p *Table) setScope(scope model.Scope) {
	if p.trace.SetScope(p.id, scope); scope == model.MeasuredRegion && p.trace.Region.Empty() {
		p.env.Arm(Measure)
	}
}
