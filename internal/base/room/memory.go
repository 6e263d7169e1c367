package room

import (
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// Memory returns the most bytes that the program can take: the least of the machine's
// memory, the limit of its control group, its limit on address space, and $GOMEMLIMIT.
var Memory = sync.OnceValue(func() int64 {
	limit := uint64(min(addressSpace(), debug.SetMemoryLimit(-1)))
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil {
			limit = min(limit, bytes)
		}
	}
	return int64(limit)
})

// A MemoryError says that some work does not fit in memory.
type MemoryError struct {
	Needed int64 // 0 if that is not known
}

func (e MemoryError) Error() string {
	have := humanize.Bytes(uint64(Memory()))
	if e.Needed > 0 {
		return fmt.Sprintf("this needs about %s of memory, and prvlens may take %s here", humanize.Bytes(uint64(e.Needed)), have)
	}
	return fmt.Sprintf("this needs more than the %s of memory that prvlens may take here; ask for fewer rows or a shorter time", have)
}

// guarded has the work that is stopped when memory runs short.
var guarded struct {
	sync.Mutex
	cancels map[context.Context]context.CancelCauseFunc
}

// Guard returns a context that ends with a [MemoryError] as its cause if memory is
// about to run out. Go cannot recover once it has.
func Guard(ctx context.Context) (_ context.Context, release func()) {
	startWatching()
	ctx, cancel := context.WithCancelCause(ctx)
	guarded.Lock()
	defer guarded.Unlock()
	guarded.cancels[ctx] = cancel
	return ctx, func() {
		cancel(nil)
		guarded.Lock()
		defer guarded.Unlock()
		delete(guarded.cancels, ctx)
	}
}

var startWatching = sync.OnceFunc(func() {
	guarded.cancels = map[context.Context]context.CancelCauseFunc{}
	if Memory() < math.MaxInt64 {
		debug.SetMemoryLimit(Memory() / 100 * 80)
	}
	watchNextCollection()
})

// watchNextCollection looks at the heap after each garbage collection, so an idle program never wakes.
func watchNextCollection() {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		lookAtHeap()
		watchNextCollection()
	}, struct{}{})
}

func lookAtHeap() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	if os.Getenv("GOGC") == "" {
		// Go lets as much garbage gather as there is live data, which a large heap cannot afford.
		const garbage, leastPercent = 200 << 20, 30
		debug.SetGCPercent(int(max(leastPercent, min(100, 100*garbage/max(1, live)))))
	}
	if live < Memory()/100*65 {
		return
	}
	guarded.Lock()
	defer guarded.Unlock()
	for _, cancel := range guarded.cancels {
		cancel(MemoryError{})
	}
}
