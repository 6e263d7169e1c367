package workbench

import (
	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/ui/internal/studies"
)

func newStudies(w *Workbench) *studies.Host {
	return &studies.Host{App: w.app, AskWhere: func(c fyne.Canvas, title, name string, suffixes []string, save func(string) error) {
		w.canvas = c
		w.askWhere(title, name, suffixes, nil, save)
	}}
}

func (w *Workbench) studyScaling() {
	w.pickRuns("Scaling study: the folder of the runs", "Study", func(path string) { w.studies.OpenScaling([]string{path}) })
}

func (w *Workbench) compare() {
	w.pickRuns("Compare: the first run, or a folder of its repeats", "Next", func(a string) {
		w.pickRuns("Compare: the second run, or a folder of its repeats", "Compare", func(b string) { w.studies.OpenComparison(a, b) })
	})
}

// pickRuns asks for a run or a folder of them.
func (w *Workbench) pickRuns(title, verb string, use func(path string)) {
	w.showPicker(&filePicker{title: title, verb: verb, wanted: study.IsRun, takesFolders: true, accept: exists, then: use}, "")
}
