package translate

import (
	"cmp"
	"context"
	"sort"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// Several readers can share an archive, each with the files of some processes. They go through these rounds.
const (
	findingOrigin = iota // Time 0 is that of the earliest event in any file.
	translating          // States and events are written, and the ends of messages are packed.
	matching             // Each reader pairs the ends of the messages to some processes.
	Rounds
)

// notes hold what one round of a reader leaves for the later ones.
type notes struct {
	origin   uint64
	parcels  [][]store.Attachment // by the share that is to match them
	warnings warnings
}

// RunShare is like [Plan.Run] for one round of one share. It returns notes in place of warnings.
func (p *Plan) RunShare(ctx context.Context, share importer.Share, b *store.Builder, progress func(bytes int64) error) ([]byte, error) {
	t := p.newTranslation()
	var n notes
	var err error
	switch share.Round {
	case findingOrigin:
		n.origin, err = t.findOrigin(ctx, share)
	case translating:
		n.parcels, err = t.translateShare(ctx, share, b, progress)
	case matching:
		err = t.matchShare(ctx, share, b)
	}
	if err != nil {
		return nil, err
	}
	n.warnings = t.warnings
	return wire.Encode(n)
}

// tasksOf returns a share's range of the tasks. The shares have about equal numbers of events.
func (p *Plan) tasksOf(share importer.Share) (first, end int) {
	const maxEvents = 1 << 36 // The definitions may say anything.
	tasks := p.Info.Count(trace.Task)
	before := make([]int64, tasks+1) // the events before each task
	for _, at := range p.places {
		before[at.task+1] += int64(min(at.Events, maxEvents))
	}
	for task := range tasks {
		before[task+1] += before[task] + 1
	}
	// A task belongs to the share that has its middle.
	taskAt := func(shares int) int {
		bound := float64(before[tasks]) * float64(shares) / float64(share.Count)
		return sort.Search(tasks, func(task int) bool { return float64(before[task]+before[task+1])/2 > bound })
	}
	if share.Index == share.Count-1 {
		return taskAt(share.Index), tasks
	}
	return taskAt(share.Index), taskAt(share.Index + 1)
}

func (t *translation) findOrigin(ctx context.Context, share importer.Share) (uint64, error) {
	first, end := t.tasksOf(share)
	for _, at := range t.places {
		if at.task < first || at.task >= end {
			continue
		}
		stream, err := t.archive.Stream(ctx, at.Location)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		if stream.Kind != otf2.End {
			t.origin = min(t.origin, stream.Time)
		}
	}
	return t.origin, nil
}

func (t *translation) translateShare(ctx context.Context, share importer.Share, b *store.Builder, progress func(bytes int64) error) ([][]store.Attachment, error) {
	for _, part := range share.Before {
		n, err := wire.Decode[notes](part.Notes)
		if err != nil {
			return nil, err
		}
		t.origin = min(t.origin, n.origin)
	}
	outbox := emit.NewOutbox(b, share.Count)
	tasks := t.Info.Count(trace.Task)
	t.matcher.Divert = func(e *emit.Endpoint) {
		// Outside MPI, a receiver is a row, of which there may be more than tasks.
		outbox.Add(int(e.To)%tasks*share.Count/tasks, e)
	}
	first, end := t.tasksOf(share)
	if err := t.translate(ctx, first, end, b, progress); err != nil {
		return nil, err
	}
	return outbox.Close()
}

func (t *translation) matchShare(ctx context.Context, share importer.Share, b *store.Builder) error {
	const endpointsPerBatch = 4096
	var inbox emit.Inbox
	for _, part := range share.Before {
		n, err := wire.Decode[notes](part.Notes)
		if err != nil {
			return err
		}
		inbox.Add(part.Records, n.parcels[share.Index])
	}
	batch := func() (bool, error) { return inbox.Match(&t.matcher, endpointsPerBatch) }
	err := t.out.Fill(ctx, b, batch, func() error { return nil })
	t.warnings.loneSends, t.warnings.loneReceives = t.matcher.Unmatched()
	return err
}

// Warnings returns those of the archive, given the notes of all rounds and shares.
func (p *Plan) Warnings(encoded [][]byte) ([]string, error) {
	var all warnings
	for _, data := range encoded {
		n, err := wire.Decode[notes](data)
		if err != nil {
			return nil, err
		}
		all.add(&n.warnings)
	}
	return all.texts(p.archive), nil
}
