package engine

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// AboutHost declares a question that is answered on a host, or here if its name is empty. It lets a
// package that the engine does not know use the link. The result must be a package variable.
func AboutHost[Q, A any](name string, answer func(context.Context, Q) (A, error)) func(ctx context.Context, host string, q Q) (A, error) {
	c := declare(name, func(ctx context.Context, _ *server, q Q, _ partFunc) (A, error) { return answer(ctx, q) })
	return func(ctx context.Context, host string, q Q) (none A, err error) {
		defer panics.Catch(&err)
		if host == "" {
			return answer(ctx, q)
		}
		link, err := HostNamed(host).Link(ctx, nil)
		if err != nil {
			return none, err
		}
		return c.send(ctx, link, q, noParts)
	}
}
