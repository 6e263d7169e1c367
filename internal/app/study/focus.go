package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/trace"
)

// A Part says what is studied of each run.
type Part int

// The parts.
const (
	// FocusIfAlike is the focus, unless the focuses may not be the same work.
	FocusIfAlike Part = iota
	Focus
	Whole
)

// readFocus measures the run again, over its focus. moved is empty unless the user chose that.
func (r *Run) readFocus(ctx context.Context, s *engine.Snapshot, moved trace.Span) error {
	found, err := s.Focus(ctx)
	if err != nil {
		return err
	}
	focus := *r
	r.focus = &focus
	span := found.Span
	if moved.Duration() > 0 {
		span = moved
		focus.moved = true
	}
	focus.iterations = found.IterationsIn(span)
	if span == r.Span {
		return nil
	}
	return focus.measureSpan(ctx, s, span)
}

// focusesOf returns the focus of each run, or nil if one has none.
func focusesOf(runs []*Run) []*Run {
	var focuses []*Run
	for _, r := range runs {
		if r.focus == nil {
			return nil
		}
		focuses = append(focuses, r.focus)
	}
	return focuses
}

// A chosenPart is what a [Part] comes to for some runs.
type chosenPart struct {
	isFocus  bool
	sentence string // says what the focus is
	warnings []string
}

func (p Part) of(runs []*Run) chosenPart {
	focuses := focusesOf(runs)
	switch {
	case p == Focus && focuses == nil:
		return chosenPart{warnings: []string{"A Cube profile has no focus, so the whole runs are studied."}}
	case p == Whole || focuses == nil:
		return chosenPart{}
	}
	var counts []int
	for _, focus := range focuses {
		counts = append(counts, focus.iterations)
	}
	fewest, most := slices.Min(counts), slices.Max(counts)
	isMoved := slices.ContainsFunc(focuses, func(r *Run) bool { return r.moved })

	chosen := chosenPart{isFocus: true, sentence: "That is over each run's focus."}
	differ := fmt.Sprintf("The focuses have %d to %d iterations", fewest, most)
	switch {
	case fewest != most && p == FocusIfAlike && !isMoved:
		return chosenPart{warnings: []string{differ + ", so the whole traces are studied, with their start-up."}}
	case fewest != most:
		chosen.warnings = []string{differ + ", so they may not be the same work."}
	case most > 0:
		chosen.sentence = fmt.Sprintf("That is over each run's focus, of %d iterations.", most)
	case !isMoved:
		chosen.sentence = "That is over each run's focus, which leaves out its set-up; no main loop was found."
	}
	return chosen
}

// perIteration continues a verdict on two sides whose main loops differ in length, since their times then say little.
func (p pair) perIteration() string {
	if focusesOf(p.a) == nil || focusesOf(p.b) == nil {
		return ""
	}
	a := sideOf(focusesOf(p.a)).Typical()
	b := sideOf(focusesOf(p.b)).Typical()
	if a.iterations == b.iterations || a.iterations == 0 || b.iterations == 0 {
		return ""
	}
	return fmt.Sprintf(" But B has %s and A has %d; one takes %s against %s.", english.Plural(b.iterations, "iteration", ""), a.iterations,
		seconds(b.Seconds/float64(b.iterations)), seconds(a.Seconds/float64(a.iterations)))
}
