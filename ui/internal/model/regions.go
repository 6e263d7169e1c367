package model

import (
	"image/color"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/app/plots"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
)

// regionsTimeline returns the ID of the timeline of the regions of computation, or 0.
func (t *Trace) regionsTimeline() int {
	for _, v := range t.Views {
		if !v.IsTable() && !v.Hidden && slices.Equal(view.Types(&v.Window, t.Info()), []uint32{diagnosis.RegionType}) {
			return v.ID
		}
	}
	return 0
}

// ShowRegions shows that timeline, which it adds if there is none. The bursts of
// the region with the ID chosen stand out, unless that is 0.
func (t *Trace) ShowRegions(regions []diagnosis.Region, chosen int) {
	if t.regionsTimeline() == 0 {
		v, err := view.FromFormula(formula.Name(diagnosis.RegionType, t.Info()), t.Info(), nil)
		if err != nil {
			t.model.Report(err)
			return
		}
		v.Name = "Regions"
		v.Style.Colors = timeline.Code
		t.Add(v)
	}
	t.Edit(t.regionsTimeline(), func(v *View) {
		v.labelRegions(regions)
		v.Highlight = nil
		if chosen != 0 {
			v.Highlight = []float64{float64(chosen)}
		}
	})
	t.Select(t.regionsTimeline())
}

// RecolorRegions gives that timeline, if there is one, the colours of a new list.
func (t *Trace) RecolorRegions(regions []diagnosis.Region) {
	before := t.history
	t.Edit(t.regionsTimeline(), func(v *View) { v.labelRegions(regions) })
	t.history = before // The user did not make this change.
}

// labelRegions keeps the names of the regions that a list lacks, but not their colours.
func (v *View) labelRegions(regions []diagnosis.Region) {
	names := map[float64]string{}
	maps.Copy(names, v.Names)
	for _, region := range regions {
		names[float64(region.ID)] = region.Brief
	}
	colors := plots.ColorRegions(regions)
	v.Names = names
	v.Style.Custom = map[float64]color.RGBA{}
	for id := range names {
		v.Style.Custom[id] = colors.Of(int(id))
	}
}
