package parser

import (
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// A partial trace ends a block of each kind on every thread. The first comes when
// threads have a few records each; the others wait until they are worth their
// blocks. These sizes are in bytes of text.
const (
	firstPartialPerThread = 128
	laterPartialPerThread = 1024
)

// minFirstPartial is the text below which a trace loads too fast to need one. Tests lower it.
var minFirstPartial int64 = 4 << 20

// A progress tells the caller of Open how one pass over the records goes.
type progress struct {
	loader      *loader
	builder     *store.Builder
	total       int64
	nextPartial int64 // the position in the text at which one is due
}

func newProgress(l *loader, builder *store.Builder, threads int) *progress {
	return &progress{
		loader:      l,
		builder:     builder,
		total:       l.input.Source().Size,
		nextPartial: max(minFirstPartial, firstPartialPerThread*int64(threads)),
	}
}

func (p *progress) isPartialDue(at importer.Position) bool {
	return p.loader.opts.Partial != nil && at.Text >= p.nextPartial
}

// advance is an [importer.Output]'s Advance. It offers the records so far each
// time they have grown by half, so that drawing them all again costs a fixed
// multiple of drawing them once.
func (p *progress) advance(at importer.Position, unflushed *store.Writer) error {
	opts := p.loader.opts
	if opts.Progress != nil {
		opts.Progress(at.Read, p.total)
	}
	if !p.isPartialDue(at) {
		return nil
	}
	if unflushed != nil {
		if err := unflushed.Flush(); err != nil {
			return err
		}
	}
	r, err := p.loader.snapshot(p.builder)
	if err != nil {
		return err
	}
	threads := int64(r.records.Threads())
	p.nextPartial = at.Text + max(at.Text/2, laterPartialPerThread*threads)
	if threads > 0 {
		opts.Partial(p.loader.newTrace(r))
	}
	return nil
}
