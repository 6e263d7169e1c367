package workbench

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/hardware"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

func (w *Workbench) traceInformation() {
	t := w.trace()
	snapshot := t.Snapshot()
	if !snapshot.HasDeviceWork() {
		w.showFacts(t, snapshot.Facts())
		return
	}
	var facts *engine.Facts
	count := func(ctx context.Context) (err error) {
		facts, err = snapshot.CountedFacts(ctx)
		return err
	}
	w.inBackground("Counting kernels", count, func() { w.showFacts(t, facts) })
}

func (w *Workbench) showFacts(t *model.Trace, facts *engine.Facts) {
	var lines [][]string
	for _, warning := range t.Snapshot().Remarks() {
		lines = append(lines, []string{"Warning", warning})
	}
	if t.Status.Loading() {
		lines = append(lines, []string{"Note", "The trace is still loading, so the counts are not final."})
	}
	lines = append(lines, facts.Lines()...)
	var text strings.Builder
	grid := container.New(layout.NewFormLayout())
	for _, line := range lines {
		name, value := line[0], line[1]
		nameLabel := &widget.Label{Text: name, TextStyle: fyne.TextStyle{Bold: true}}
		if name == "Warning" || name == hardware.CautionTitle {
			nameLabel.Importance = widget.WarningImportance
		}
		grid.Objects = append(grid.Objects, nameLabel, &widget.Label{Text: value, Wrapping: fyne.TextWrapWord})
		fmt.Fprintf(&text, "%s\t%s\n", name, value)
	}
	w.showText(t.Name(), container.NewVScroll(grid), fyne.NewSize(720, 440), text.String())
}

// showText shows something to read, and offers to copy its text.
func (w *Workbench) showText(title string, content fyne.CanvasObject, size fyne.Size, text string) {
	kit.NewDialog(w.canvas, title, content, size,
		kit.Answer{Text: "Copy", Do: func() { w.app.Clipboard().SetContent(text) }}, kit.Answer{Text: "Close"})
}
