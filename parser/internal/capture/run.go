package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/room"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/trace"
)

const (
	// firstPassShare is about the share of the time that the first pass takes.
	firstPassShare = 0.75
	// memoryPerFile is several times what the sorters of one file can take, which leaves room for all else.
	memoryPerFile = 256 << 20
	// maxFilesAtOnce keeps the memory small on a large node. So many read faster than most file systems give.
	maxFilesAtOnce = 16
	// pageSize is that of the scratch lists. A sorter has a page of each of its runs in memory.
	pageSize = 16 << 10
	// maxFileWarnings bounds the warnings of all files together.
	maxFileWarnings = 20
)

// A run is the reading of a capture. It is an [importer.Input].
type run struct {
	fsys          fs.FS
	path          string
	members       []member
	cycleNotice   string // says which of several cycles the members are, or is empty
	source        importer.Source
	communication *regexp.Regexp // the user's pattern, or nil

	out      importer.Output
	lists    *paged.Store
	names    *nameTable
	domains  domainTable
	warnings []importer.Warning

	// These fields are set between the passes.
	files       []*File // those that have records
	processes   []*Process
	placed      map[string]map[int32]*Process // by a group's key, and the rank within it
	onlySlices  bool
	origin, end int64
	info        trace.Info
	records     int

	// turn lets one goroutine at a time stage records or report progress.
	turn    sync.Mutex
	read    float64 // bytes, in the first pass
	written int     // records, in the second
}

func (r *run) Source() importer.Source        { return r.source }
func (r *run) Describe() importer.Description { return importer.Description{Info: r.info} }
func (r *run) Close()                         {} // No file stays open.

func (r *run) warn(format string, args ...any) {
	r.warnings = append(r.warnings, importer.Warning{Text: fmt.Sprintf(format, args...)})
}

func (r *run) Read(ctx context.Context, out importer.Output) (importer.Result, error) {
	r.out = out
	r.names = newNameTable()
	r.lists = newLists(ctx)
	defer r.lists.Close()

	files, err := r.readFiles(ctx, r.members)
	if err != nil {
		return importer.Result{}, err
	}
	r.choose(files)
	if len(r.files) == 0 {
		return importer.Result{Warnings: r.warnings}, nil
	}
	if err := r.plan(); err != nil {
		return importer.Result{}, err
	}
	if err := r.addThreads(); err != nil {
		return importer.Result{}, err
	}
	if err := r.writeFiles(ctx, r.files); err != nil {
		return importer.Result{}, err
	}
	if err := r.writeMessages(ctx); err != nil {
		return importer.Result{}, err
	}
	after, err := r.survey(ctx)
	return importer.Result{Warnings: r.warnings, Changed: after.Identity != r.source.Identity}, err
}

func newLists(ctx context.Context) *paged.Store {
	var noShelf *pile.Shelf
	return paged.NewStore(ctx, noShelf.NewPile(), pageSize)
}

// inParallel calls work for each number below count. Each goroutine gets its function from newWorker.
func inParallel(ctx context.Context, count int, newWorker func(context.Context) func(number int) error) error {
	var next atomic.Int64
	group, ctx := panics.WithContext(ctx)
	for range filesAtOnce(count) {
		group.Go(func() error {
			work := newWorker(ctx)
			for ctx.Err() == nil {
				number := int(next.Add(1)) - 1
				if number >= count {
					return nil
				}
				if err := work(number); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func filesAtOnce(files int) int {
	return max(1, min(files, maxFilesAtOnce, runtime.GOMAXPROCS(0), int(room.Memory()/memoryPerFile)))
}

// readFiles is the first pass. It leaves out the members that prove to be unrelated.
func (r *run) readFiles(ctx context.Context, members []member) ([]*File, error) {
	files := make([]*File, len(members))
	err := inParallel(ctx, len(files), func(ctx context.Context) func(int) error {
		s := newSorters()
		return func(i int) (err error) {
			files[i], err = r.readFile(ctx, members[i], s)
			if _, isUnrelated := errors.AsType[Unrelated](err); isUnrelated && members[i].name != "" {
				s = newSorters() // They may hold some of its records.
				return nil
			}
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f *File) bool { return f == nil })
	for _, f := range files {
		f.argumentsShift, err = f.arguments.Publish()
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (r *run) readFile(ctx context.Context, m member, s *sorters) (*File, error) {
	scratch := r.lists.Scratch()
	defer scratch.Close()
	s.use(scratch)
	f := newFile(r, m, s)
	if m.damage != nil {
		f.warnOfDamage(m.damage)
		return f, nil
	}
	progress := r.progressOf(m)
	workers := max(1, runtime.GOMAXPROCS(0)/filesAtOnce(len(r.members)))
	err := m.reader.Read(ctx, &Input{FS: r.fsys, Path: m.path, Size: m.size, Workers: workers, Progress: progress}, f)
	if unrelated, is := errors.AsType[Unrelated](err); is {
		return nil, fmt.Errorf("%s: %w", m.path, unrelated)
	}
	if err != nil {
		return nil, err
	}
	f.finish()
	progress(1)
	return f, f.arguments.Finish()
}

// warnOfDamage says why a file of a folder is left out.
func (f *File) warnOfDamage(err error) {
	var line int64
	if damage, is := errors.AsType[*LineError](err); is {
		line = damage.Line
		err = damage.Err
	}
	f.Warn(line, "%v; file left out", err)
}

// progressOf returns the function that takes the share of a file that has been read.
func (r *run) progressOf(m member) func(share float64) {
	var reported float64
	return func(share float64) {
		r.turn.Lock()
		defer r.turn.Unlock()
		share = min(share, 1)
		if share > reported {
			r.read += (share - reported) * float64(m.size)
			reported = share
			// Only a partial trace can fail, and there is none while no text is written.
			_ = r.out.Advance(importer.Position{Read: int64(firstPassShare * r.read)}, nil)
		}
	}
}

// choose keeps the files that make the trace, and the warnings of all.
func (r *run) choose(files []*File) {
	r.onlySlices = !slices.ContainsFunc(files, func(f *File) bool { return len(f.processes) > 0 && !f.OnlySlices })
	var warnings []importer.Warning
	if r.cycleNotice != "" {
		warnings = append(warnings, importer.Warning{Text: r.cycleNotice})
	}
	for _, f := range files {
		switch {
		case len(f.processes) == 0 && len(f.warnings) == 0 && f.member.name != "":
			f.Warn(0, "has no events")
		case len(f.processes) == 0:
		case f.OnlySlices && !r.onlySlices:
			f.Warn(0, "is left out, since it is no profiler's capture like the others; it can be opened by itself")
		default:
			r.files = append(r.files, f)
		}
		warnings = append(warnings, f.warnings...)
	}
	r.warnings = warnings[:min(len(warnings), maxFileWarnings)]
	if more := len(warnings) - maxFileWarnings; more > 0 {
		r.warn("further warnings about its files: %d", more)
	}
}

// plan does all that lies between the passes.
func (r *run) plan() error {
	if err := r.listProcesses(); err != nil {
		return err
	}
	if err := r.alignClocks(); err != nil {
		return err
	}
	r.placed = r.placeMembers()
	r.info = r.describe()
	return nil
}

func (r *run) addThreads() error {
	for range r.info.Count(trace.Thread) {
		if _, err := r.out.Builder.AddThread(); err != nil {
			return err
		}
	}
	return nil
}

// writeFiles is the second pass.
func (r *run) writeFiles(ctx context.Context, files []*File) error {
	for _, f := range files {
		r.records += f.records()
	}
	return inParallel(ctx, len(files), func(context.Context) func(int) error {
		out := r.out.Builder.NewWriter()
		return func(i int) error { return files[i].write(out) }
	})
}

// takeTurn hands what a writer has collected to the builder. That stands for some records of the files' lists.
func (r *run) takeTurn(out *store.Writer, records int) error {
	err := r.stage(out, records)
	// A snapshot in another's turn waits for what this writer has sealed, so it is flushed in any case.
	return errors.Join(err, out.Flush())
}

func (r *run) stage(out *store.Writer, records int) error {
	r.turn.Lock()
	defer r.turn.Unlock()
	out.Stage()
	r.written += records
	share := float64(r.written) / float64(max(1, r.records))
	return r.out.Advance(importer.Position{
		Read: int64((firstPassShare + (1-firstPassShare)*share) * float64(r.source.Size)),
		Text: int64(share * float64(r.source.TextSize)),
	}, out)
}
