// Package parser opens Paraver traces: a .prv file, plain or compressed with
// gzip or zstd, and the .pcf and .row files beside it. It opens OTF2 archives
// too, as the trace that Extrae would have written of the same run.
//
// The text is never held. It is cut at line ends into pieces that all cores
// parse at once, with no allocation per record, into the blocks of an index.
// The index of a large trace is a file in the cache folder ($PRVLENS_CACHE, or
// the user's cache directory), so the trace need not fit in memory and opens at
// once the next time.
package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/trace"
)

// Options let a caller follow the loading of a trace. The functions are called
// one at a time, from any goroutine, and hold the loading up while they run.
type Options struct {
	// Progress is told how many of the file's bytes have been read.
	Progress func(done, total int64)

	// Partial is given the records read so far, at growing intervals. These
	// traces need no closing. They stop working when Open fails, when its result
	// is closed, or when it starts over because the cache folder is full.
	Partial func(*trace.Trace)
}

// Open opens the trace in a .prv file, or that of an .otf2 anchor file. The
// path may also be that of a folder with one trace, or of a file that comes with
// one, such as its .pcf; the trace's Path tells which file it led to.
//
// Damaged lines are skipped and reported in the trace's Warnings. A header that
// cannot be used, or a damaged archive, is an error.
func Open(ctx context.Context, path string, opts Options) (*trace.Trace, error) {
	return OpenFS(ctx, disk{}, path, opts)
}

// OpenFS is like [Open] for a trace in a file system such as an embedded one.
func OpenFS(ctx context.Context, fsys fs.FS, name string, opts Options) (*trace.Trace, error) {
	path, err := find(fsys, name)
	if err != nil {
		return nil, err
	}
	open := openPRV
	if isArchive(path) {
		open = openArchive
	}
	tr, err := open(ctx, fsys, path, opts)
	if limit, ok := errors.AsType[store.LimitError](err); ok {
		err = fmt.Errorf("%s: %w", path, limit)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return tr, nil
}

// Files returns the files that [Open] would read for a path, as the trace's
// Files lists them. It opens none of them.
func Files(path string) ([]string, error) {
	path, err := find(disk{}, path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	return filesOf(disk{}, path), nil
}

func filesOf(fsys fs.FS, path string) []string {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	choices := [][]string{{stem + ".def"}, {stem}}
	if !isArchive(path) {
		choices = [][]string{tracefile.Companions(path, ".pcf"), tracefile.Companions(path, ".row")}
	}
	files := []string{path}
	for _, names := range choices {
		for _, name := range names {
			if _, err := fs.Stat(fsys, name); err == nil {
				files = append(files, name)
				break
			}
		}
	}
	return files
}

func openPRV(ctx context.Context, fsys fs.FS, path string, opts Options) (*trace.Trace, error) {
	l := &loader{path: path, fsys: fsys, opts: opts}
	if err := l.start(ctx); err != nil {
		return nil, err
	}
	defer func() { l.source.close() }()

	records, warnings, err := load(ctx, path, l)
	if err != nil {
		return nil, err
	}
	l.info.Warnings = append(locate(path, warnings), l.info.Warnings...)
	return trace.New(l.info, records), nil
}

// A loader is the state of one call of Open for a .prv file.
type loader struct {
	path string
	fsys fs.FS
	opts Options

	source *source
	info   trace.Info
	damage damage // in the lines before the records

	changed bool // whether the file changed during the parse
}

func (l *loader) onDisk() bool {
	_, is := l.source.file.(*os.File)
	return is
}

func (l *loader) textSize() int64  { return l.source.textSize() }
func (l *loader) identity() string { return l.source.identity() }
func (l *loader) rereadable() bool { return l.source.size >= 0 }
func (l *loader) unchanged() bool  { return !l.changed }

// start reads all but the records, and leaves the source at the first of them.
func (l *loader) start(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	src, err := openSource(ctx, l.fsys, l.path)
	if err != nil {
		return err
	}
	l.info, l.damage = trace.Info{Path: l.path, Files: filesOf(l.fsys, l.path)}, damage{}
	if err := readPreamble(ctx, src, &l.info, &l.damage); err != nil {
		src.close()
		return err
	}
	readCompanions(ctx, l.fsys, &l.info)
	l.source = src
	return nil
}

// restart goes back to the first record.
func (l *loader) restart(ctx context.Context) error {
	l.source.close()
	return l.start(ctx)
}

// parse reads the records into blocks in file.
func (l *loader) parse(ctx context.Context, file store.File) (*store.Store, []string, error) {
	threads := l.info.Count(trace.Thread)
	b := &body{
		source: l.source, info: l.info, opts: l.opts, damage: l.damage,
		builder: store.NewBuilder(file, threads, store.StageSize(threads, l.source.textSize())),
	}
	records, err := b.parse(ctx)
	// A change comes before an error that it may explain.
	changed, changeErr := l.source.changed()
	if err := cmp.Or(ctx.Err(), changeErr, err); err != nil {
		return nil, nil, err
	}
	if l.changed = changed; changed {
		b.damage.note("the file changed while it was being read; open it again when it is complete")
	}
	warnings := b.damage.warnings()
	if records.Counts == (store.Counts{}) {
		err := fmt.Errorf("%s: the trace has a header but no usable record", l.path)
		for _, w := range locate(l.path, warnings[:min(len(warnings), 1)]) {
			err = errors.Join(err, errors.New(w))
		}
		return nil, nil, err
	}
	return records, warnings, nil
}

// locate puts the path before warnings, which the index keeps without it: the
// same file may be opened by another name.
func locate(path string, warnings []string) []string {
	located := make([]string, len(warnings))
	for i, w := range warnings {
		located[i] = path + w
	}
	return located
}
