package engine

import (
	"context"

	"github.com/prvlens/prvlens/internal/cubex"
)

// ReadProfile reads a Cube profile.
func ReadProfile(ctx context.Context, path string) (*cubex.File, error) { return cubex.Read(ctx, path) }
