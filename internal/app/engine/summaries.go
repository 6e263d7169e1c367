package engine

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prvlens/prvlens/internal/app/engine/internal/shared"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/summary"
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

	started chan struct{} // closed once these are set
	summary *summary.Summary
	err     error

	isComplete  atomic.Bool
	isForgotten bool // no new question may use it
}

// acquire returns the entry of a key, which stays until it is released.
func (c *summaries) acquire(ctx context.Context, l *localTrace, key summaryKey) (*entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	var e *entry
	if i := slices.IndexFunc(c.entries, func(e *entry) bool { return !e.isForgotten && reflect.DeepEqual(e.key, key) }); i >= 0 {
		e = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	} else {
		e = evaluate(ctx, l, key)
	}
	e.users++
	c.entries = append(c.entries, e)
	c.dropIf(func(old *entry) bool {
		isOutdated := old.key.Snapshot < key.Snapshot
		isLeastUsed := slices.Index(c.entries, old) < len(c.entries)-keptSummaries
		return isOutdated || isLeastUsed || old.isForgotten
	})
	return e, nil
}

func evaluate(ctx context.Context, l *localTrace, key summaryKey) *entry {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	e := &entry{key: key, cancel: cancel, started: make(chan struct{})}
	go func() {
		e.err = panics.Call(func() error {
			tr, err := l.records(ctx, listedTypes(&e.key.Window)...)
			if err != nil {
				return err
			}
			if err := l.evaluateOnWorkers(ctx, tr, &e.key.Window, key.Mode); err != nil {
				return err
			}
			e.summary, err = summary.Evaluate(ctx, tr, &e.key.Window, key.Mode)
			return err
		})
		close(e.started)
		e.isComplete.Store(e.err == nil && e.summary.Wait(ctx) == nil)
	}()
	return e
}

// forget makes the next questions evaluate some windows again.
func (c *summaries) forget(entries []*entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range entries {
		e.isForgotten = true
	}
}

func (c *summaries) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
	if c.closed {
		c.dropIf(func(*entry) bool { return true })
	} else if !e.isComplete.Load() {
		time.AfterFunc(shared.Grace, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.dropIf(func(other *entry) bool { return other == e && !e.isComplete.Load() })
		})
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

// free stops the evaluation, and frees its result.
func (e *entry) free() error {
	<-e.started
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
