package parser

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/trace"
)

// A loader is the state of one call of Open.
type loader struct {
	fsys   fs.FS
	path   string
	format *importer.Format
	opts   Options

	files []string
	input importer.Input
}

// A reading is what a pass over the records gives, and what an index keeps.
type reading struct {
	records  *store.Store
	info     trace.Info
	warnings []importer.Warning
	changed  bool // The files changed during the pass.
}

// indexAbove is the size of text from which an index file pays. Smaller traces
// parse in a few hundredths of a second. Tests lower it.
var indexAbove int64 = 8 << 20

// load returns the trace, from its index if it has one.
func (l *loader) load(ctx context.Context) (_ *trace.Trace, err error) {
	defer panics.Catch(&err)
	if err := l.open(ctx); err != nil {
		return nil, err
	}
	defer l.close()

	var r reading
	if l.needsIndex() {
		r, err = l.readIndexed(ctx)
	} else {
		r, err = l.read(ctx, new(store.Memory))
	}
	if err != nil {
		return nil, err
	}
	return l.newTrace(r), nil
}

func (l *loader) needsIndex() bool {
	source := l.input.Source()
	return source.OnDisk && source.TextSize >= indexAbove
}

// threads counts the threads that are described so far.
func (l *loader) threads() int {
	description := l.input.Describe()
	return threadsOf(&description.Info)
}

// open puts the input at its first record.
func (l *loader) open(ctx context.Context) error {
	l.close()
	if err := ctx.Err(); err != nil {
		return err
	}
	input, err := l.format.Open(ctx, l.fsys, l.path)
	if err != nil {
		return err
	}
	l.input = input
	l.files = l.format.Files(l.fsys, l.path)
	return nil
}

func (l *loader) close() {
	if l.input != nil {
		l.input.Close()
		l.input = nil
	}
}

// newTrace completes the description of every trace, whole or partial.
func (l *loader) newTrace(r reading) *trace.Trace {
	var warnings []string
	for _, w := range r.warnings {
		warnings = append(warnings, w.In(l.path))
	}
	info := r.info
	if info.Job != nil {
		for _, note := range info.Job.Notes {
			warnings = append(warnings, importer.Warning{Text: note}.In(l.path))
		}
	}
	info.Path = l.path
	info.Files = l.files
	info.Warnings = append(warnings, info.Warnings...)
	tr := trace.New(info, r.records)
	producer.Describe(&tr.Info)
	producer.DescribeForViews(tr)
	return tr
}

// read reads the records into blocks in file.
func (l *loader) read(ctx context.Context, file store.File) (_ reading, err error) {
	defer panics.Catch(&err) // The caller has a draft to remove.
	threads := l.threads()
	builder := store.NewBuilder(file, threads, store.StageSize(threads, l.input.Source().TextSize))
	defer context.AfterFunc(ctx, builder.Stop)()

	progress := newProgress(l, builder, threads)
	result, err := l.input.Read(ctx, importer.Output{Builder: builder, Advance: progress.advance})
	if err != nil {
		return reading{}, err
	}
	r, err := l.snapshot(builder)
	if err != nil {
		return reading{}, err
	}
	if r.records.Counts == (store.Counts{}) {
		return reading{}, l.noRecords(result.Warnings)
	}
	r.warnings = result.Warnings
	r.changed = result.Changed
	return r, nil
}

// snapshot returns the records that have been staged, with their description.
func (l *loader) snapshot(builder *store.Builder) (reading, error) {
	records, err := builder.Snapshot()
	if err != nil {
		return reading{}, err
	}
	// The description is taken second, so it has every thread of the records.
	description := l.input.Describe()
	if description.Rows != nil {
		if err := records.Arrange(description.Rows); err != nil {
			return reading{}, fmt.Errorf("%s: %w", l.path, err)
		}
	}
	if described := threadsOf(&description.Info); described != records.Threads() {
		return reading{}, fmt.Errorf("%s: %d threads were read, but %d described", l.path, records.Threads(), described)
	}
	return reading{records: records, info: description.Info}, nil
}

// threadsOf counts the threads of a description that may have no objects yet.
func threadsOf(info *trace.Info) int {
	if len(info.FirstThread) == 0 {
		return 0
	}
	return info.Count(trace.Thread)
}

// noRecords returns the error for an empty trace. The first warning may tell why it is empty.
func (l *loader) noRecords(warnings []importer.Warning) error {
	err := fmt.Errorf("%s: %s", l.path, l.format.NoRecords)
	if len(warnings) == 0 {
		return err
	}
	return errors.Join(err, errors.New(warnings[0].In(l.path)))
}
