package engine

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// PreparePart does one task's share of the evaluation of a view's windows, and keeps it.
// Whoever asks for the view later joins the parts, and evaluates those that are missing.
func (s *Snapshot) PreparePart(ctx context.Context, v *view.View, task, tasks int) error {
	_, err := askPart(s, ctx, partOfView{View: v, Part: summary.Part{Index: task, Count: tasks}})
	return err
}

type partOfView struct {
	View *view.View
	Part summary.Part
}

var askPart = aboutTrace("part", "Preparing a view", func(l *localTrace, ctx context.Context, q partOfView) (none struct{}, _ error) {
	for _, w := range l.summarized(q.View) {
		if err := l.evaluatePart(ctx, w, q.View.Style.TimeMode, q.Part); err != nil {
			return none, err
		}
	}
	return none, nil
})

func (l *localTrace) evaluatePart(ctx context.Context, w *semantic.Window, mode timeline.DrawMode, part summary.Part) error {
	// Derived records need the diagnosis, which each task would otherwise make for itself.
	if slices.ContainsFunc(listedTypes(w), l.isDerived) {
		return nil
	}
	return summary.EvaluatePart(ctx, l.trace, w, mode, part)
}

// summarized returns the windows whose summaries a view is made from.
func (l *localTrace) summarized(v *view.View) []*semantic.Window {
	switch {
	case v.Kind == view.Timeline:
		return []*semantic.Window{v.Drawn(l.info)}
	case v.Kind != view.Histogram:
		return nil
	case hasLogBins(v):
		return []*semantic.Window{&v.Window}
	}
	return v.Spec(l.info).Windows(l.info)
}

// evaluateOnWorkers has the workers, if there are any, keep the parts of a summary that are missing.
func (l *localTrace) evaluateOnWorkers(ctx context.Context, tr *trace.Trace, w *semantic.Window, mode timeline.DrawMode) error {
	count := workers.Count(ctx)
	if count == 0 {
		return nil
	}
	missing := summary.SlotFor(tr, w, mode).Missing(count)
	if len(missing) == 0 {
		return nil
	}
	_, err := evaluateParts(l, progress.Doing(ctx, "Computing a view"), partsOfSummary{Window: w, Mode: mode, Parts: missing})
	return err
}

type partsOfSummary struct {
	Window *semantic.Window
	Mode   timeline.DrawMode
	Parts  []summary.Part
}

var evaluateParts = workers.Declare("summary", func(l *localTrace, ctx context.Context, q partsOfSummary) ([]struct{}, error) {
	tr, err := l.records(ctx, listedTypes(q.Window)...)
	if err != nil {
		return nil, err
	}
	return workers.Split(ctx, "parts", len(q.Parts), func(ctx context.Context, s workers.Share) (none struct{}, _ error) {
		for _, part := range q.Parts[s.First:s.End] {
			if err := summary.EvaluatePart(ctx, tr, q.Window, q.Mode, part); err != nil {
				return none, err
			}
		}
		return none, nil
	})
})

// indexOnWorkers has the workers, if there are any, build the parts of a trace's index, and returns
// what they have to tell the user. Opening the trace then builds what is missing, and meets any error again.
func indexOnWorkers(ctx context.Context, path string) (notice string) {
	ctx = withWorkers(progress.Doing(ctx, "Reading "+tracefile.ShortName(path)), traceID{})
	count := workers.Count(ctx)
	if count == 0 || !isSameEverywhere(path) || sizeOf(inputFiles(path)) < pile.ShelfAbove {
		return ""
	}
	notices, _ := indexParts(process{}, ctx, indexing{Path: path, Tasks: count})
	return strings.Join(slices.Concat(notices...), "; ")
}

func sizeOf(files []string) (size int64) {
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	return size
}

// isSameEverywhere reports whether a path gives a worker what it gives this process. A pipe or /dev/stdin does not.
func isSameEverywhere(path string) bool {
	if path == DemoPath || strings.HasPrefix(path, "/dev/") || strings.HasPrefix(path, "/proc/") {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || info.IsDir() || info.Mode().IsRegular()
}

type indexing struct {
	Path  string
	Tasks int
}

var indexParts = workers.Declare("index", func(p process, ctx context.Context, q indexing) ([][]string, error) {
	return workers.Map(ctx, "tasks", q.Tasks, func(ctx context.Context, task int) (notices []string, _ error) {
		if !p.isWorker {
			return nil, nil
		}
		reading := progress.Start(ctx)
		defer reading.End()
		var reached float64
		follow := func(done, total int64) {
			part := float64(done) / float64(max(1, total))
			reading.Add(part - reached)
			reached = part
		}
		tell := func(notice string) { notices = append(notices, notice) }
		_ = parserhook.IndexShare(ctx, q.Path, parserhook.Task{Number: task, Count: q.Tasks, Progress: follow, Notice: tell}) // The engine tells of it.
		return notices, ctx.Err()
	})
})
