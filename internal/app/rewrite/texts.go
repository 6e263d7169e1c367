package rewrite

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A profiler's trace keeps the arguments of its slices as strings in its index.
// Other formats have no such place, so the strings become the labels of their numbers.

// textTypes returns the types whose values are strings of the index.
func textTypes(tr *trace.Trace) []uint32 {
	if tracefile.IsPRV(tr.Path) {
		return nil
	}
	return slices.DeleteFunc(tr.TypesOf(trace.RoleArgument), func(t uint32) bool { return !producer.IsText(&tr.Info, t) })
}

// labelTexts labels the strings that the result has, and no others.
func (j *job) labelTexts(ctx context.Context) error {
	for _, eventType := range textTypes(j.source) {
		numbers, err := j.valuesOf(ctx, eventType)
		if err != nil {
			return err
		}
		texts, err := readTexts(ctx, j.source, numbers)
		if err != nil {
			return err
		}
		j.info.Labels.Types = maps.Clone(j.info.Labels.Types)
		j.info.Labels.Types[eventType] = trace.EventType{Label: j.info.Labels.Types[eventType].Label, Values: texts}
	}
	return nil
}

// These limits keep a .pcf within what prvlens reads of one.
const (
	maxTextSize  = 512 << 10
	maxTextsSize = 128 << 20
)

// textLeftOut stands for a string that goes beyond them.
const textLeftOut = "(left out: too much text)"

func readTexts(ctx context.Context, tr *trace.Trace, numbers []int64) (map[int64]string, error) {
	texts := make(map[int64]string, len(numbers))
	room := maxTextsSize
	for _, number := range numbers {
		text, err := tr.Text(number)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if len(text) > min(room, maxTextSize) {
			text = textLeftOut
		}
		room -= len(text)
		texts[number] = text
	}
	return texts, nil
}

// valuesOf returns the values other than 0 that a type has in the result, ascending.
func (j *job) valuesOf(ctx context.Context, eventType uint32) ([]int64, error) {
	types := j.source.Select(func(t uint32) bool { return t == eventType && j.types(t) })
	var mu sync.Mutex
	all := map[int64]bool{}
	err := semantic.EachRow(ctx, j.source.Count(trace.Thread), func(ctx context.Context, thread int) error {
		own := map[int64]bool{}
		l := j.lane(ctx, thread, types)
		for r := l.head(); r != nil; r = l.head() {
			for _, e := range r.pairs {
				if e.Type == eventType && e.Value != 0 {
					own[e.Value] = true
				}
			}
			l.pop()
		}
		mu.Lock()
		defer mu.Unlock()
		maps.Copy(all, own)
		return l.err
	})
	return slices.Sorted(maps.Keys(all)), err
}

// LabelsOf returns the .pcf and the .row that [Convert] would write or, unless opts is nil, [Cut].
func LabelsOf(ctx context.Context, tr *trace.Trace, opts *CutOptions) (_ []LabelFile, err error) {
	j := newJob(tr)
	if opts != nil && len(textTypes(tr)) > 0 {
		j, err = newCutJob(ctx, tr, *opts)
		if err != nil {
			return nil, err
		}
	}
	if err := j.labelTexts(ctx); err != nil {
		return nil, err
	}
	return Labels(&j.info), nil
}
