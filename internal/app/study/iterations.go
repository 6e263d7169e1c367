package study

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// Iterations choose the part of each trace to study by an event whose value is
// the number of the iteration that it begins. The zero value is the whole trace.
type Iterations struct {
	Event       uint32
	First, Last int64 // A bound of 0 means the first or the last that there is.
}

// ParseRange reads a range such as 3-10, 3- or 5.
func (it *Iterations) ParseRange(text string) error {
	firstText, lastText, isRange := strings.Cut(strings.ReplaceAll(text, " ", ""), "-")
	if !isRange {
		lastText = firstText
	}
	first, firstErr := parseBound(firstText)
	last, lastErr := parseBound(lastText)
	inOrder := last == 0 || first <= last
	if firstErr != nil || lastErr != nil || last < 0 || last == math.MaxInt64 || !inOrder {
		return fmt.Errorf("%q is not a range of iterations like 3-10", text)
	}
	it.First, it.Last = first, last
	return nil
}

// parseBound reads the number of an iteration, which is 0 if it is left out.
func parseBound(text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	return strconv.ParseInt(text, 10, 64)
}

// Span returns the time from the first iteration's earliest event to the last's end.
func (it Iterations) Span(ctx context.Context, s *engine.Snapshot) (span trace.Span, _ error) {
	if it.Event == 0 {
		return trace.Span{To: s.Info.End}, nil
	}
	if !slices.Contains(s.Info.EventTypes, it.Event) {
		return span, fmt.Errorf("there are no events of type %d", it.Event)
	}
	find := func(value int64, backward bool) (*timeline.Place, error) {
		start := timeline.Place{Position: -1}
		if backward {
			start.Time = s.Info.End + 1
		}
		return s.Find(ctx, new(timeline.View), timeline.Target{IsEvent: true, Type: it.Event, Value: value, AnyValue: value == 0}, start, backward)
	}
	begin, err := find(it.First, false)
	if err != nil {
		return span, err
	}
	if begin == nil {
		return span, fmt.Errorf("there is no iteration %d", it.First)
	}
	var end *timeline.Place
	if it.Last != 0 { // An iteration ends as the next begins.
		end, err = find(it.Last+1, false)
	}
	if end == nil && err == nil {
		end, err = find(0, true)
	}
	if err != nil {
		return span, err
	}
	if end == nil || end.Time <= begin.Time {
		return span, fmt.Errorf("the events of type %d span no time", it.Event)
	}
	return trace.Span{From: begin.Time, To: end.Time}, nil
}
