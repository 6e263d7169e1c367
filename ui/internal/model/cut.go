package model

import "github.com/prvlens/prvlens/internal/app/view"

// OpenCut opens a part of this trace, with the same views over all of it.
func (t *Trace) OpenCut(path string) {
	views := t.Views
	info := t.Info()
	cut := t.model.Open(path)
	cut.whenComplete(func() {
		var ported []view.View
		var followsPick []bool
		for _, v := range views {
			v.SetRange(0, 0)
			// The warnings are dropped, because a short cut may well lack a view's events.
			p, _, err := v.Port(info, cut.Info())
			if err != nil {
				t.model.Report(err)
				continue
			}
			ported = append(ported, p)
			followsPick = append(followsPick, v.followsPick)
		}
		for i, v := range cut.regroup(ported) {
			cut.Add(v)
			cut.Views[len(cut.Views)-1].followsPick = followsPick[i]
		}
		cut.history = history{}
		cut.showTables()
	})
	t.model.OnChange()
}
