package model

import "slices"

// Reload reads the trace's files again, as a running job adds to them. It keeps the views,
// and one that showed the whole trace shows the whole of the new one.
func (t *Trace) Reload() { t.ReloadFrom(t.Path) }

// ReloadFrom is like [Trace.Reload] for the same run under another path.
func (t *Trace) ReloadFrom(path string) {
	m := t.model
	saved, err := t.save()
	if err != nil {
		m.Report(err)
		return
	}
	saved.Path = path
	if t.saved == nil {
		saved.Views = slices.Clone(saved.Views)
		for i, v := range saved.Views {
			if v.Range == [2]int64{0, t.Info().End} {
				saved.Views[i].Range = [2]int64{-1, -1} // The range of its cfg is relative to the trace's end.
			}
		}
		if !t.IsEdited() && t.addedDefaults != nil {
			saved.savedViews = savedViews{} // What has come since may call for other first views.
		}
	}
	place := slices.Index(m.Traces, t)
	m.Unload(t)
	reloaded := m.openSaved(saved)
	m.Traces = slices.Insert(slices.Clone(m.Traces[:len(m.Traces)-1]), place, reloaded)
	m.OnChange()
}
