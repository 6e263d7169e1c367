package workbench

import (
	"fmt"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/studies"
)

func newStudies(w *Workbench) *studies.Host {
	return &studies.Host{
		App:          w.app,
		MovedFocuses: w.model.MovedFocuses,
		Copy:         w.copyText,
		Export: func(c fyne.Canvas, exports []figure.Export, tell func(string, error)) {
			w.canvas = c
			w.askToExport(exports, w.lastExport.suffix, tell)
		},
		AskForCfg: func(c fyne.Canvas, use func(path string)) {
			w.canvas = c
			w.showPicker(&filePicker{title: "Load a cfg", verb: "Open", wanted: view.IsCfg, accept: exists, then: use}, "")
		},
	}
}

// openPaths returns those of the open traces.
func (w *Workbench) openPaths() (paths []string) {
	for _, t := range w.model.Traces {
		paths = append(paths, t.Path)
	}
	return paths
}

func (w *Workbench) studyScaling() {
	pickFolder := func() {
		w.pickRuns("Scaling study: the folder of the runs", "Study", func(path string) { w.studies.OpenScaling([]string{path}) })
	}
	if !w.hasOtherTrace() {
		pickFolder()
		return
	}
	paths := w.openPaths()
	kit.Pick(w.canvas, "Scaling study", []*kit.Item{
		{Text: fmt.Sprintf("The %d open traces", len(paths)), Detail: "each over its focus", Do: func() { w.studies.OpenScaling(paths) }},
		{Text: "A folder of runs…", Do: pickFolder},
	})
}

func (w *Workbench) compare() {
	w.pickRuns("Compare: the first run, or a folder of runs", "Next", func(a string) {
		w.pickRuns("Compare: the second run, or a folder of runs", "Compare", func(b string) { w.studies.OpenComparison(a, b) })
	})
}

// pickRuns asks for a run or a folder of them.
func (w *Workbench) pickRuns(title, verb string, use func(path string)) {
	w.showPicker(&filePicker{title: title, verb: verb, wanted: study.IsRun, open: w.openPaths(), takesFolders: true, accept: exists, then: use}, "")
}
