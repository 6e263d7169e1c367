package rewrite

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// A Filter says which records to keep. Its zero value keeps all.
type Filter struct {
	NoStates, NoEvents, NoMessages bool

	States      Ranges // the states to keep; none means all
	MinDuration int64  // of a state

	Types     []TypeRule // the events to keep; none means all
	DropTypes bool       // drop those instead

	MinSize int64 // of a message, in bytes
}

// A TypeRule matches the events of some types.
type TypeRule struct {
	Range
	Values []int64 // none means all
}

// Write writes the records that pass, with their times unchanged.
func (f Filter) Write(ctx context.Context, tr *trace.Trace, path string) error {
	j := newToolJob(tr)
	j.types = f.mayKeep
	j.editor = func(int) editor { return editFunc(f.keep) }
	return j.write(ctx, path)
}

// mayKeep reports whether some events of a type could pass.
func (f *Filter) mayKeep(eventType uint32) bool {
	decides := func(rule TypeRule) bool {
		return Ranges{rule.Range}.Has(int64(eventType)) && (!f.DropTypes || len(rule.Values) == 0)
	}
	return !f.NoEvents && (len(f.Types) == 0 || slices.ContainsFunc(f.Types, decides) != f.DropTypes)
}

// keep also takes the unwanted pairs out of an event record.
func (f *Filter) keep(r *record) bool {
	switch r.kind {
	case stateKind:
		return !f.NoStates && r.end-r.time >= f.MinDuration && (len(f.States) == 0 || f.States.Has(int64(r.state)))
	case messageKind:
		return !f.NoMessages && (f.MinSize == 0 || r.message.Size >= f.MinSize)
	}
	if len(f.Types) > 0 {
		r.pairs = slices.DeleteFunc(r.pairs, func(e trace.Event) bool { return matches(f.Types, &e) == f.DropTypes })
	}
	return !f.NoEvents && len(r.pairs) > 0
}

func matches(rules []TypeRule, e *trace.Event) bool {
	for i := range rules {
		rule := &rules[i]
		if id := int64(e.Type); rule.Low <= id && id <= rule.High && (len(rule.Values) == 0 || slices.Contains(rule.Values, e.Value)) {
			return true
		}
	}
	return false
}
