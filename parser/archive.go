package parser

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/parser/internal/translate"
	"github.com/prvlens/prvlens/trace"
)

// An archiveLoader is the state of one call of Open for an OTF2 archive.
type archiveLoader struct {
	plan *translate.Plan
	opts Options

	eventBytes int64
	stamped    bool
	stamp      string // of all its files, from before the events were read
}

func openArchive(ctx context.Context, fsys fs.FS, anchor string, opts Options) (*trace.Trace, error) {
	archive, err := otf2.Open(ctx, fsys, anchor)
	if err != nil {
		return nil, err
	}
	l := &archiveLoader{opts: opts}
	if l.plan, err = translate.NewPlan(archive); err != nil {
		return nil, err
	}
	l.plan.Info.Files = filesOf(fsys, anchor)
	if err := l.survey(ctx, fsys, archive); err != nil {
		return nil, err
	}
	records, warnings, err := load(ctx, anchor, l)
	if err != nil {
		return nil, err
	}
	info := l.plan.Info
	info.Warnings = locate(anchor, warnings)
	return trace.New(info, records), nil
}

// survey measures and stamps the files. Any that cannot be read gives its error later.
func (l *archiveLoader) survey(ctx context.Context, fsys fs.FS, archive *otf2.Archive) error {
	stamps := sha256.New()
	add := func(name string) (size int64) {
		stat, err := fs.Stat(fsys, name)
		if err != nil || !stat.Mode().IsRegular() {
			return 0
		}
		file, err := fsys.Open(name)
		if err != nil {
			return 0
		}
		defer file.Close()
		if onDisk, ok := file.(*os.File); ok {
			identity, err := cache.Identity(onDisk)
			fmt.Fprintln(stamps, identity, err)
			l.stamped = err == nil
		}
		return stat.Size()
	}
	add(archive.Path)
	add(archive.DefinitionsFile())
	for i := 0; i < len(archive.Locations) && ctx.Err() == nil; i++ {
		events, definitions := archive.Files(&archive.Locations[i])
		add(definitions)
		l.eventBytes += add(events)
	}
	l.stamp = fmt.Sprintf("otf2 %d %x", translate.Version, stamps.Sum(nil))
	return ctx.Err()
}

func (l *archiveLoader) onDisk() bool                  { return l.stamped }
func (l *archiveLoader) textSize() int64               { return 4 * l.eventBytes }
func (l *archiveLoader) identity() string              { return l.stamp }
func (l *archiveLoader) rereadable() bool              { return true }
func (l *archiveLoader) unchanged() bool               { return true } // or else the stamp no longer matches
func (l *archiveLoader) restart(context.Context) error { return nil }

func (l *archiveLoader) parse(ctx context.Context, file store.File) (*store.Store, []string, error) {
	threads := l.plan.Info.Count(trace.Thread)
	builder := store.NewBuilder(file, threads, store.StageSize(threads, l.textSize()))
	defer context.AfterFunc(ctx, builder.Stop)()
	nextPartial := max(2<<20, firstPartial*int64(threads))
	notes, err := l.plan.Run(ctx, builder, func(read int64) error {
		if l.opts.Progress != nil {
			l.opts.Progress(read, l.eventBytes)
		}
		if l.opts.Partial == nil || read < nextPartial {
			return nil
		}
		nextPartial = read + max(read/2, laterPartial*int64(threads))
		records, err := builder.Snapshot()
		if err == nil {
			l.opts.Partial(trace.New(l.plan.Info, records))
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	records, err := builder.Snapshot()
	if err == nil && records.Counts == (store.Counts{}) {
		err = errors.New(l.plan.Info.Path + ": the archive has definitions but no events")
	}
	return records, (&damage{notes: notes}).warnings(), err
}
