package workbench

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// workersTool is the part of the status bar that counts the workers of the current trace's engine. A click lists them.
type workersTool struct {
	*kit.Tool
	bench *Workbench
	list  *widget.Label // nil until they are first listed
}

func newWorkersTool(w *Workbench) *workersTool {
	t := &workersTool{bench: w}
	t.Tool = kit.NewTool(nil, "", t.showList, func(bool) {})
	t.Hide()
	return t
}

func (t *workersTool) workers() []engine.Worker {
	if trace := t.bench.trace(); trace != nil {
		return trace.Status.Workers
	}
	return nil
}

// sync reports whether the tool has changed its size.
func (t *workersTool) sync() (hasChanged bool) {
	workers := t.workers()
	if t.list != nil {
		t.list.SetText(listWorkers(workers))
	}
	text := countWorkers(workers)
	if text == t.Text {
		return false
	}
	t.SetText(text)
	kit.SetVisible(t.Tool, text != "")
	return true
}

func (t *workersTool) showList() {
	w := t.bench
	w.canvas = w.window.Canvas()
	t.list = &widget.Label{Text: listWorkers(t.workers()), TextStyle: fyne.TextStyle{Monospace: true}}
	w.showText("Workers", container.NewScroll(t.list), fyne.NewSize(680, 380), t.list.Text)
}

// countWorkers returns a text like "8 workers" or "7 of 8 workers".
func countWorkers(workers []engine.Worker) string {
	if len(workers) == 0 {
		return ""
	}
	able := 0
	for _, w := range workers {
		if w.CanWork() {
			able++
		}
	}
	all := english.Plural(len(workers), "worker", "")
	if able < len(workers) {
		return fmt.Sprintf("%d of %s", able, all)
	}
	return all
}

// listWorkers returns a table of the workers, and then their troubles.
func listWorkers(workers []engine.Worker) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "Worker\tNode\tCores\tShares done\tState")
	for i, w := range workers {
		_, _ = fmt.Fprintf(table, "%d\t%s\t%d\t%d\t%s\n", i+1, w.Node, w.Cores, w.Jobs, w.Condition)
	}
	_ = table.Flush() // A builder takes all.
	for i, w := range workers {
		if w.Problem != "" {
			fmt.Fprintf(&text, "\nWorker %d: %s", i+1, w.Problem)
		}
	}
	return text.String()
}
