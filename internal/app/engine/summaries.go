package engine

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/app/engine/internal/shared"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

// keptSummaries is how many windows of a trace stay evaluated while unused.
const keptSummaries = 12

// A summaries is a cache that evaluates each window of a trace once, however many ask for it.
type summaries struct {
	mu      sync.Mutex
	entries []*entry // the most recently used last
	closed  bool
}

type summaryKey struct {
	Snapshot int64
	Mode     timeline.DrawMode
	Window   semantic.Window
}

// An entry is the evaluation of one window, which may still run.
type entry struct {
	key    summaryKey
	users  int
	cancel context.CancelFunc

	ready   chan struct{} // closed once these are set
	summary *timeline.Summary
	err     error
}

// withSummary calls use with the evaluated window of a view.
func withSummary[A any](ctx context.Context, l *localTrace, v *timeline.View, use func(*timeline.Summary) (A, error)) (none A, _ error) {
	key := summaryKey{Snapshot: l.number, Mode: v.Style.TimeMode, Window: *v.Drawn(l.info)}
	e, err := l.summaries.acquire(l, key)
	if err != nil {
		return none, err
	}
	defer l.summaries.release(e)
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-e.ready:
	}
	if e.err != nil {
		return none, e.err
	}
	return use(e.summary)
}

// acquire returns the entry of a key, which stays until it is released.
func (c *summaries) acquire(l *localTrace, key summaryKey) (*entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	var e *entry
	if i := slices.IndexFunc(c.entries, func(e *entry) bool { return reflect.DeepEqual(e.key, key) }); i >= 0 {
		e = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	} else {
		e = evaluate(l, key)
	}
	e.users++
	c.entries = append(c.entries, e)
	c.dropIf(func(old *entry) bool {
		isOutdated := old.key.Snapshot < key.Snapshot
		isLeastUsed := slices.Index(c.entries, old) < len(c.entries)-keptSummaries
		return isOutdated || isLeastUsed
	})
	return e, nil
}

func evaluate(l *localTrace, key summaryKey) *entry {
	ctx, cancel := context.WithCancel(context.Background())
	e := &entry{key: key, cancel: cancel, ready: make(chan struct{})}
	go func() {
		defer close(e.ready)
		defer panics.Catch(&e.err)
		rows, err := l.bind(ctx, &e.key.Window)
		if err != nil {
			e.err = err
			return
		}
		e.summary, e.err = timeline.Summarize(ctx, rows, l.info, key.Mode)
	}()
	return e
}

func (c *summaries) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
	if c.closed {
		c.dropIf(func(*entry) bool { return true })
	} else if !e.succeeded() {
		time.AfterFunc(shared.Grace, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.dropIf(func(other *entry) bool { return other == e && !e.succeeded() })
		})
	}
}

func (e *entry) succeeded() bool {
	select {
	case <-e.ready:
		return e.err == nil
	default:
		return false
	}
}

// dropIf frees the unused entries that satisfy unwanted.
func (c *summaries) dropIf(unwanted func(*entry) bool) {
	c.entries = slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool {
		if e.users > 0 || !unwanted(e) {
			return false
		}
		e.cancel()
		go func() { _ = panics.Call(e.free) }() // its files were scratch, and no question waits to hear
		return true
	})
}

// free waits for the evaluation to end, and then frees its result.
func (e *entry) free() error {
	<-e.ready
	if e.summary == nil {
		return nil
	}
	return e.summary.Close()
}

// close frees every entry, those in use as soon as they are released.
func (c *summaries) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	for _, e := range c.entries {
		e.cancel()
	}
	c.dropIf(func(*entry) bool { return true })
}
