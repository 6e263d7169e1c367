package model

import "github.com/prvlens/prvlens/internal/app/view"

// OpenCut opens a part of this trace, with the same views over all of it.
func (t *Trace) OpenCut(path string) {
	views := t.Views
	info := t.Info()
	cut := t.model.Open(path)
	cut.whenComplete(func() {
		var ported []view.View
		for _, v := range views {
			v.SetRange(0, 0)
			// The warnings are dropped, because a short cut may well lack a view's events.
			p, _, err := v.Port(info, cut.Info())
			if err != nil {
				t.model.Report(err)
				continue
			}
			ported = append(ported, p)
		}
		cut.Add(cut.regroup(ported)...)
		cut.history = history{}
		cut.showTables()
	})
	t.model.OnChange()
}
