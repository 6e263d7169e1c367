package panics

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// A Group is an [errgroup.Group] in which a worker's panic is that worker's
// error. A recover in the caller cannot catch the panic of another goroutine.
type Group struct{ *errgroup.Group }

// WithContext returns a group, and a context that ends at the group's first error.
func WithContext(ctx context.Context) (Group, context.Context) {
	workers, ctx := errgroup.WithContext(ctx)
	return Group{workers}, ctx
}

// Go runs work in a new goroutine of the group.
func (g Group) Go(work func() error) {
	g.Group.Go(func() error { return Call(work) })
}

// Call runs work, and returns its error or its panic.
func Call(work func() error) (err error) {
	defer Catch(&err)
	return work()
}
