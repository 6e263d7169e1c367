package view

import (
	"cmp"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// WholeName returns the name of a value if [timeline.View.Describer] gives a short form of it, or else "".
func (v *View) WholeName(info *trace.Info, value float64) string {
	name, _ := semantic.NewLabeler(v.Drawn(info), info).Strict().Name(value)
	if _, isLong := info.Labels.ShortNames[name]; !isLong {
		return ""
	}
	return name
}

// Describe writes the value of the burst that [timeline.Inspect] found. Unlike
// [timeline.View.Describer], it has every digit of a 64-bit value without a name.
func (v *View) Describe(info *trace.Info, d *timeline.Details) string {
	if _, renamed := v.Names[d.Burst.Value]; d.Exact != nil && !renamed && !wideint.IsCode(d.Burst.Value) {
		return cmp.Or(info.Labels.Short(d.Exact.Name), humanize.Comma(d.Exact.Number))
	}
	return v.Describer(info)(d.Burst.Value)
}
