package engine

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/cubex"
)

// ReadProfile reads a Cube profile. Nothing closes a profile, and no output is
// one, so its file stays protected for as long as the program runs.
func ReadProfile(ctx context.Context, path string) (*cubex.File, error) {
	release, err := Protect(ctx, path)
	if err != nil {
		return nil, err
	}
	file, err := askCube(ctx, path, struct{}{})
	if err != nil {
		release()
	}
	return file, err
}

var askCube = aboutFile("cube", func(ctx context.Context, path string, _ struct{}) (*cubex.File, error) {
	return cubex.Read(ctx, path)
})
