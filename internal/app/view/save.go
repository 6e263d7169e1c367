package view

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// ToCfg returns the cfg that gives these views on a trace.
func ToCfg(views []View, info *trace.Info) *cfg.File {
	s := &saver{file: new(cfg.File), info: info}
	for i := range views {
		v := &views[i]
		var dotColors *cfg.Timeline
		if c := v.DotColors; c != nil {
			dotColors = s.timeline(c.Name, &c.Window)
			dotColors.Style = c.Style
		}
		t := s.timeline(cmp.Or(v.Table.ControlName, v.Name), &v.Window)
		t.Style = v.Style
		t.DotColors = dotColors
		if v.Rows != nil {
			t.Select(&info.Objects, v.Rows)
		}
		if span := v.Span(info); v.From < v.To {
			end := float64(info.End)
			t.Begin.Value = (float64(span.From) + span.Late) / end
			t.End.Value = (float64(span.To) - span.Early) / end
		}
		own := &t.View
		if v.Kind == Timeline {
			t.Open = !v.Hidden
		} else {
			own = &s.histogram(v, t).View
		}
		own.Group = v.Group
		own.Exposed = v.exposed
		own.Other = append(slices.Clone(v.other), v.writeExtras(info)...)
		// Paraver gives each view a window, and these should not hide one another.
		offset := 40 + 30*(i%16)
		own.X, own.Y = offset, offset
	}
	return s.file
}

// A saver adds views to a cfg.
type saver struct {
	file *cfg.File
	info *trace.Info
}

// timeline adds a closed timeline for a window, after those of its operands.
func (s *saver) timeline(name string, w *semantic.Window) *cfg.Timeline {
	t := cfg.NewTimeline(name, *w)
	t.Open = false
	t.Style = New(name, *w, s.info).Style
	if !loadsInParaver(w.Top) {
		// The last composes go on a derived window, whose values are those of the window with the first.
		first := *w
		n := plainTops
		for !loadsInParaver(w.Top[n:]) {
			n++
		}
		first.Top = w.Top[:n]
		inner := &s.timeline(name+".A", &first).Window
		t.Window = *formula.Derive("maximum", inner, inner)
		t.Window.Top = w.Top[n:]
	} else if w.Derived == nil {
		t.LabelEvents(s.info)
	} else {
		d := *w.Derived
		d.A.Window, d.B.Window = &s.timeline(name+".A", d.A.Window).Window, &s.timeline(name+".B", d.B.Window).Window
		t.Window.Derived = &d
	}
	s.file.Timelines = append(s.file.Timelines, t)
	return t
}

// plainTops is how many top composes have a slot of their own in a cfg.
const plainTops = 2

// loadsInParaver reports whether Paraver would give each top compose its own
// parameters. Of the extra ones, it gives the k-th parameter to the k-th function.
func loadsInParaver(top []semantic.Call) bool {
	given := 0
	for k, call := range top[min(len(top), plainTops):] {
		f, _ := semantic.Lookup(semantic.ComposeSlot, call.Name) // Writing the file reports an unknown function.
		for range f.Params {
			if given != k {
				return false
			}
			given++
		}
	}
	return true
}

// colorsFor returns the colours of a window that has a scale, since a cfg tells
// by them whether the values are codes.
func colorsFor(scale analyzer.Scale, colors timeline.ColorMode) timeline.ColorMode {
	if scale.Codes {
		return timeline.Code
	}
	if colors == timeline.Code {
		return timeline.NotNullGradient
	}
	return colors
}

func (s *saver) histogram(v *View, control *cfg.Timeline) *cfg.Histogram {
	t := &v.Table
	h := cfg.NewHistogram(v.Name, control)
	h.Statistic = t.Statistic
	h.Columns = t.Columns
	h.Planes = t.Planes
	if v.Kind == Histogram {
		control.Style.Colors = colorsFor(t.Columns, control.Style.Colors)
	}
	h.WindowRange = v.From < v.To
	h.ShortLabels = t.ShortLabels
	h.Look = t.Look.Look
	if t.Data.Window != nil {
		h.Data = s.timeline(t.Data.Name, t.Data.Window)
	}
	if t.Plane.Window != nil {
		h.Plane = s.timeline(t.Plane.Name, t.Plane.Window)
		h.Plane.Style.Colors = colorsFor(t.Planes, h.Plane.Style.Colors)
	}
	s.file.Histograms = append(s.file.Histograms, h)
	return h
}
