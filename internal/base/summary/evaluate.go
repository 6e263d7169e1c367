package summary

import (
	"context"
	"fmt"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Evaluate returns the summary of a window at once. Its rows fill in until [Summary.Wait] returns,
// or ctx ends. If the trace has a shelf, the summary is kept there, and is complete from the start the next time.
func Evaluate(ctx context.Context, tr *trace.Trace, w *semantic.Window, mode drawmode.Mode) (*Summary, error) {
	recipe, err := recipeOf(tr, w, mode)
	if err != nil {
		return nil, err
	}
	return SlotFor(tr, w, mode).Start(ctx, recipe), nil
}

// EvaluatePart does a part of the work of [Evaluate], and keeps it on the trace's shelf.
// Evaluate then joins the parts, and does those that are missing.
func EvaluatePart(ctx context.Context, tr *trace.Trace, w *semantic.Window, mode drawmode.Mode, part Part) error {
	if part.Index < 0 || part.Index >= part.Count {
		return fmt.Errorf("there is no part %d of %d", part.Index, part.Count)
	}
	recipe, err := recipeOf(tr, w, mode)
	if err != nil {
		return err
	}
	return SlotFor(tr, w, mode).keepPart(ctx, recipe, part)
}

func recipeOf(tr *trace.Trace, w *semantic.Window, mode drawmode.Mode) (*Recipe, error) {
	src, err := semantic.Bind(w, tr)
	if err != nil {
		return nil, err
	}
	// The first empty burst past the end is wanted too, since the fit of a table's scale sees it.
	return &Recipe{Source: src, Rows: tr.Count(w.Level), To: tr.End + 1, Mode: mode}, nil
}
