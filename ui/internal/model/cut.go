package model

import "github.com/prvlens/prvlens/internal/app/view"

// OpenCut opens a part of this trace, with the same views over all of it.
func (t *Trace) OpenCut(path string) {
	views, info, cut := t.Views, t.Info(), t.model.open(path)
	cut.finally = append(cut.finally, func() {
		var ported []view.View
		for _, v := range views {
			v.SetRange(0, 0)
			// A short cut may lack a view's events, which is no trouble.
			p, _, err := v.Port(info, cut.Info())
			if t.model.Report(err); err == nil {
				ported = append(ported, p)
			}
		}
		cut.Add(cut.regroup(ported)...)
		cut.history = history{}
		cut.showTables()
	})
	t.model.OnChange()
}
