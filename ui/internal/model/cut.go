package model

import "github.com/prvlens/prvlens/internal/app/view"

// OpenCut opens a part of this trace, with the same views over all of it.
func (t *Trace) OpenCut(path string) {
	views := t.Views
	info := t.Info()
	tab, aside := t.Tab, t.Aside
	cut := t.model.Open(path)
	cut.whenComplete(func() {
		var ported []view.View
		var originals []View
		for _, v := range views {
			v.SetRange(0, 0)
			// The warnings are dropped, because a short cut may well lack a view's events.
			p, _, err := v.Port(info, cut.Info())
			if err != nil {
				t.model.Report(err)
				continue
			}
			ported = append(ported, p)
			originals = append(originals, v)
		}
		newIDs := map[int]int{}
		for i, v := range cut.regroup(ported) {
			cut.Add(v)
			added := &cut.Views[len(cut.Views)-1]
			added.followsPick = originals[i].followsPick
			newIDs[originals[i].ID] = added.ID
		}
		cut.history = history{}
		cut.showTables()
		if cut.isDockedTable(newIDs[tab]) {
			cut.Tab = newIDs[tab]
			cut.Aside = newIDs[aside]
		}
	})
	t.model.OnChange()
}
