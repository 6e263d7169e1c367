package workbench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A recording is the window of a program that is being recorded. It shows what the program prints.
type recording struct {
	engine.Recording
	bench  *Workbench
	window fyne.Window
	list   *kit.List
	state  *widget.Label

	peek, stop *widget.Button
	lines      []string // The last is not whole yet.
	hasEnded   bool

	mu      sync.Mutex
	pending []byte // output that the window has not taken yet
}

const (
	maxLogLines = 5000
	maxLogLine  = 1000    // bytes
	maxPending  = 1 << 20 // bytes
)

func (w *Workbench) startRecording(request engine.Recording) {
	request.Folder = remote.ExpandHome(request.Folder)
	r := &recording{Recording: request, bench: w, lines: []string{""}}
	r.list = kit.NewList(r.paintLine)
	r.list.Empty = "The program has printed nothing yet."
	r.state = &widget.Label{Text: "Running: " + r.Command, Truncation: fyne.TextTruncateEllipsis}
	r.peek = kit.NewButton("Open the trace so far", r.openSoFar)
	kit.SetVisible(r.peek, engine.IsTrace(r.Output))
	r.stop = kit.NewButton("Stop", r.stopOrClose)
	copyLog := kit.NewButton("Copy", func() { w.app.Clipboard().SetContent(strings.Join(r.lines, "\n")) })
	bar := container.NewBorder(nil, nil, nil, container.NewHBox(r.peek, copyLog, r.stop), r.state)
	r.window = w.app.NewWindow("Recording " + r.Output + " – prvlens")
	r.window.SetContent(container.NewBorder(nil, bar, nil, nil, r.list.Surface))
	r.window.Resize(fyne.NewSize(1000, 480))
	r.window.Show()

	var status int
	var isWritten bool
	path := r.Path()
	w.startJob("Recording "+r.Output, func(ctx context.Context, _ func(string)) (err error) {
		before, _ := engine.Stat(ctx, path)
		status, err = engine.Record(ctx, request, r)
		after, statErr := engine.Stat(ctx, path)
		isWritten = statErr == nil && (after.IsFolder && status == 0 || !after.IsFolder && after != before)
		if ctx.Err() != nil {
			fyne.Do(func() { r.end("Cancelled. The program was told to stop.") })
		}
		return err
	}, func(err error) { r.finish(status, isWritten, err) })
}

// Write takes the job's output, on any goroutine.
func (r *recording) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pending) == 0 {
		fyne.Do(r.takeOutput)
	}
	r.pending = append(r.pending, data...)
	r.pending = r.pending[max(0, len(r.pending)-maxPending):]
	return len(data), nil
}

func (r *recording) takeOutput() {
	r.mu.Lock()
	text := string(r.pending)
	r.pending = nil
	r.mu.Unlock()

	last := len(r.lines) - 1
	text = r.lines[last] + text
	r.lines = r.lines[:last]
	for line := range strings.SplitSeq(text, "\n") {
		r.lines = append(r.lines, line[:min(len(line), maxLogLine)])
	}
	r.lines = r.lines[max(0, len(r.lines)-maxLogLines):]
	r.list.Length = len(r.lines)
	r.list.ScrollTo(len(r.lines))
	r.list.Refresh()
}

func (r *recording) paintLine(pen ink.Pen, i int) {
	pen.Font = r.list.Monospace()
	line := export.Printable(strings.ReplaceAll(strings.ToValidUTF8(r.lines[i], "?"), "\t", "    "))
	pen.Text(pen.Px(8), pen.Middle(), pen.Theme.Text, pen.FitStart(line, pen.Area.Max.X-pen.Px(16)))
}

// rawTrace returns the open trace of the job's raw files, or nil.
func (r *recording) rawTrace() *model.Trace {
	traces := r.bench.model.Traces
	path := model.Absolute(record.RawFolder(r.Path()))
	if i := slices.IndexFunc(traces, func(t *model.Trace) bool { return t.Path == path }); i >= 0 {
		return traces[i]
	}
	return nil
}

func (r *recording) openSoFar() {
	if t := r.rawTrace(); t != nil {
		t.Reload()
	} else {
		r.bench.model.OpenFiles([]string{record.RawFolder(r.Path())})
	}
}

func (r *recording) stopOrClose() {
	if r.hasEnded {
		r.window.Close()
		return
	}
	r.state.SetText("Stopping. The trace will have the run up to here.")
	stop := func(ctx context.Context, _ func(string)) error { return engine.StopRecording(ctx, r.Recording) }
	r.bench.startJob("Stopping "+r.Output, stop, r.bench.model.Report)
}

func (r *recording) end(state string) {
	r.hasEnded = true
	r.state.SetText(state)
	r.peek.Hide()
	r.stop.SetText(kit.Padded("Close"))
}

// finish opens what has been recorded: a trace with its diagnosis in front, or a study of several.
func (r *recording) finish(status int, isWritten bool, err error) {
	m := r.bench.model
	switch {
	case err != nil:
		text, _ := explain(err)
		r.end(text)
		m.Report(err)
		return
	case !isWritten:
		r.end("The recording has failed. The lines above say why.")
		return
	case status != 0:
		r.end(fmt.Sprintf("The program has ended with status %d.", status))
	default:
		r.end("The program has ended.")
	}
	if !engine.IsTrace(r.Output) {
		r.bench.studies.OpenScaling([]string{r.Path()})
		return
	}
	if t := r.rawTrace(); t != nil {
		t.ReloadFrom(r.Path())
		return
	}
	m.OpenFiles([]string{r.Path()})
	m.Current.Panel = model.DiagnosisPanel
	m.OnChange()
}
