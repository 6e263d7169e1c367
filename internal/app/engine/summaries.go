package engine

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

const (
	// keptSummaries is how many windows of a trace stay evaluated while unused.
	keptSummaries = 12
	// grace is how long an evaluation goes on with nobody waiting for it. A zoom
	// cancels one question and asks the next, which must not start it all again.
	grace = 40 * time.Millisecond
)

// summaries evaluates each window of a trace once, however many ask for it.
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

type entry struct {
	key    summaryKey
	users  int
	cancel context.CancelFunc

	ready   chan struct{} // closed once these are set
	summary *timeline.Summary
	err     error
}

// withSummary calls use with the evaluated window of a view.
func withSummary[A any](ctx context.Context, s *Snapshot, v *timeline.View, use func(*timeline.Summary) (A, error)) (none A, _ error) {
	e, err := s.summaries.acquire(s, summaryKey{s.Number, v.Style.TimeMode, *v.Drawn(s.Info)})
	if err != nil {
		return none, err
	}
	defer s.summaries.release(e)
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

func (c *summaries) acquire(s *Snapshot, key summaryKey) (*entry, error) {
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
		e = evaluate(s, key)
	}
	e.users++
	c.entries = append(c.entries, e)
	c.dropIf(func(old *entry) bool {
		return old.key.Snapshot < key.Snapshot || slices.Index(c.entries, old) < len(c.entries)-keptSummaries
	})
	return e, nil
}

func evaluate(s *Snapshot, key summaryKey) *entry {
	ctx, cancel := context.WithCancel(context.Background())
	e := &entry{key: key, cancel: cancel, ready: make(chan struct{})}
	go func() {
		defer close(e.ready)
		defer panics.Catch(&e.err)
		var rows *semantic.Rows
		if rows, e.err = s.bind(ctx, &e.key.Window); e.err == nil {
			e.summary, e.err = timeline.Summarize(ctx, rows, s.Info, key.Mode)
		}
	}()
	return e
}

func (c *summaries) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.users--; c.closed {
		c.dropIf(func(*entry) bool { return true })
	} else if !e.succeeded() {
		time.AfterFunc(grace, func() {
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
		go func() {
			if <-e.ready; e.summary != nil {
				_ = e.summary.Close() // its files were scratch
			}
		}()
		return true
	})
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
