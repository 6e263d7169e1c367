package diagnosis

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/app/diagnosis/focus"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/trace"
)

// An Analysis answers questions about one trace. It is safe for concurrent use.
// Its methods may fail through [panics.Fail], as they read paged lists.
type Analysis struct {
	*waits.Analysis
	Focus focus.Focus

	trace         *trace.Trace
	notes         []string
	regionNumbers []int // by region
	paths         func() *pathOrder
	focusReport   atomic.Pointer[FocusReport] // made for the first report

	mu    sync.Mutex
	files []io.Closer
}

// A directory is all of an analysis but its pages.
type directory struct {
	Waits *waits.Analysis
	Focus focus.Focus
	Lists paged.Catalog
}

func slotOf(tr *trace.Trace) pile.Slot[directory] {
	return pile.SlotFor[directory](pile.ShelfOf(tr), "analysis", struct{}{})
}

// IsKept reports whether the analysis of a trace lies beside its index.
func IsKept(tr *trace.Trace) bool { return slotOf(tr).IsFilled() }

// Analyze reads a trace, and finds its waits and its focus. It keeps them beside
// the trace's index, and takes them from there the next time.
func Analyze(ctx context.Context, tr *trace.Trace) (*Analysis, error) {
	slot := slotOf(tr)
	if pages, d, ok := slot.Open(); ok {
		d.Waits.Attach(tr)
		return newAnalysis(tr, d, paged.Open(pages, d.Lists)), nil
	}
	if err := checkRoom(tr); err != nil {
		return nil, err
	}
	pages := pile.ShelfOf(tr).NewPile()
	kept := paged.NewStore(ctx, pages, paged.PageSize(tr.Count(trace.Thread)))
	d, err := analyze(ctx, tr, kept)
	if err != nil {
		return nil, errors.Join(err, kept.Close())
	}
	slot.Keep(pages, d)
	return newAnalysis(tr, d, kept), nil
}

func analyze(ctx context.Context, tr *trace.Trace, kept *paged.Store) (d directory, err error) {
	defer panics.Catch(&err)
	stores := run.Stores{Kept: kept, Scratch: kept.Scratch()}
	defer stores.Scratch.Close()
	r, err := run.Read(ctx, tr, stores)
	if err != nil {
		return d, err
	}
	d.Waits, err = waits.Analyze(ctx, r, stores)
	if err != nil {
		return d, err
	}
	d.Focus, err = focus.Find(ctx, r)
	d.Lists = kept.Catalog()
	return d, err
}

func newAnalysis(tr *trace.Trace, d directory, lists *paged.Store) *Analysis {
	r := d.Waits.Run
	return &Analysis{
		Analysis: d.Waits, Focus: d.Focus, trace: tr, files: []io.Closer{lists},
		paths: sync.OnceValue(func() *pathOrder { return orderPaths(&r.Tree) }),
		notes: r.Notes(), regionNumbers: numberRegions(r.Regions),
	}
}

func (a *Analysis) closeLater(file io.Closer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.files = append(a.files, file)
}

// Close frees the memory and the files of the analysis.
func (a *Analysis) Close() (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, file := range a.files {
		err = errors.Join(err, file.Close())
	}
	a.files = nil
	return err
}
