package room

import (
	"context"
	"errors"
	"runtime"
	"testing"
)

func TestGuardStopsWorkBeforeMemoryEnds(t *testing.T) {
	const limit = 64 << 20
	Memory = func() int64 { return limit }
	ctx, release := Guard(t.Context())
	defer release()
	var held [][]byte
	for ctx.Err() == nil && len(held) < 4*limit>>20 {
		held = append(held, make([]byte, 1<<20))
		runtime.GC()
	}
	if _, isShort := errors.AsType[MemoryError](context.Cause(ctx)); !isShort || len(held) < limit>>21 {
		t.Errorf("with %d MB held, the work ends with %v", len(held), context.Cause(ctx))
	}
}
