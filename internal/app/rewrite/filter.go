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
	DropTypes bool       // drop the events in Types instead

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
	if f.NoEvents {
		return false
	}
	if len(f.Types) == 0 {
		return true
	}
	for _, rule := range f.Types {
		if !rule.has(int64(eventType)) {
			continue
		}
		if !f.DropTypes {
			return true
		}
		if len(rule.Values) == 0 { // the rule drops every value
			return false
		}
	}
	return f.DropTypes
}

// keep reports whether a record passes. It also takes the unwanted pairs out of an event record.
func (f *Filter) keep(r *record) bool {
	switch r.kind {
	case stateKind:
		isListed := len(f.States) == 0 || f.States.Has(int64(r.state))
		return !f.NoStates && isListed && r.end-r.time >= f.MinDuration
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
		if rule.has(int64(e.Type)) && (len(rule.Values) == 0 || slices.Contains(rule.Values, e.Value)) {
			return true
		}
	}
	return false
}
