package engine

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/cubex"
)

// ReadProfile reads a Cube profile.
func ReadProfile(ctx context.Context, path string) (*cubex.File, error) {
	return askCube(ctx, path, struct{}{})
}

var askCube = aboutFile("cube", func(ctx context.Context, path string, _ struct{}) (*cubex.File, error) {
	return cubex.Read(ctx, path)
})
