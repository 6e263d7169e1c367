package translate

import (
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// A callingContext is a frame of an unwound stack.
type callingContext struct {
	region *region
	// function and line are the values of the frame's events.
	function, line int64
	parent         *callingContext
}

// stackLevels is how many frames of a stack become events.
const stackLevels = 32

func (p *Plan) addContexts() {
	a := p.archive
	p.contexts = map[uint32]*callingContext{}
	for _, id := range slices.Sorted(maps.Keys(a.Contexts)) {
		defined := a.Contexts[id]
		if r := p.regions[defined.Region]; r != nil {
			p.contexts[id] = &callingContext{region: r, function: p.functions.Of(r.name), line: p.line(a.Sources[defined.Source])}
		}
	}
	for id, c := range p.contexts {
		c.parent = p.contexts[a.Contexts[id].Parent]
	}
	levels := 0
	for _, c := range p.contexts {
		levels = max(levels, c.levels())
	}
	emit.LabelCode(&p.Info.Labels, levels, p.functions.Labels, p.lines.Labels)
}

// levels returns how many frames of the stack that ends in c become events.
func (c *callingContext) levels() int {
	count := 0
	for ; c != nil && count < stackLevels; c = c.parent {
		count++
	}
	return count
}

// applyContext translates an entry, an exit or a sample of a trace whose stacks were unwound.
func (l *location) applyContext() error {
	c := l.contexts[l.ID]
	if l.Kind == otf2.ContextSample {
		l.writeStack(c, extrae.Sample, extrae.SampleLine) // writeStack writes nothing if the unwinder failed.
		return nil
	}
	if c == nil {
		return l.Damaged("an event names calling context %d, which is not defined", l.ID)
	}
	enters := l.Kind == otf2.ContextEnter
	beginsCall := enters && c.region.kind == mpiRegion && !l.inCall
	if err := l.visit(c.region, enters); err != nil {
		return err
	}
	if beginsCall {
		l.writeStack(c.parent, extrae.Caller, extrae.CallerLine)
	}
	return nil
}

// writeStack writes a stack from its innermost frame, as the event types that follow the given ones.
func (l *location) writeStack(c *callingContext, functionType, lineType int64) {
	for level := range int64(c.levels()) {
		l.AddEvent(l.now, functionType+level, c.function)
		if c.line != 0 {
			l.AddEvent(l.now, lineType+level, c.line)
		}
		c = c.parent
	}
}
