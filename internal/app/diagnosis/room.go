package diagnosis

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/room"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/trace"
)

// These sizes are low estimates, so that no trace is refused that would have fitted.
const (
	baseMemory      = 64 << 20
	memoryPerThread = 6 << 10
	diskPerState    = 40
	diskPerMessage  = 20
)

// checkRoom refuses at once a trace whose analysis would run out of memory or disk.
func checkRoom(tr *trace.Trace) error {
	threads := int64(tr.Count(trace.Thread))
	if needed := baseMemory + memoryPerThread*threads; needed > room.Memory() {
		return fmt.Errorf("cannot diagnose %s threads: %w", humanize.Comma(threads), room.MemoryError{Needed: needed})
	}
	needed := diskPerState*tr.Counts.States + diskPerMessage*tr.Counts.Messages
	if needed < baseMemory {
		return nil
	}
	if free := pile.ShelfOf(tr).FreeDisk(); needed > free {
		return fmt.Errorf("the diagnosis needs about %s in the cache folder, which has %s free; set PRVLENS_CACHE to one that has room",
			humanize.Bytes(uint64(needed)), humanize.Bytes(uint64(free)))
	}
	return nil
}
