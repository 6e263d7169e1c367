package capture

import (
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/extrae"
)

// A domainTable gives each domain of ranges one event type in all files.
type domainTable struct {
	mu    sync.Mutex
	types map[string]uint32
}

// RangeTypes returns the event types of some named domains, and labels them. Domains that
// are new to the capture are numbered in alphabetical order. Those beyond the last type share extrae.Range.
func (f *File) RangeTypes(domains []string) map[string]uint32 {
	table := &f.run.domains
	table.mu.Lock()
	defer table.mu.Unlock()
	if table.types == nil {
		table.types = map[string]uint32{}
	}
	types := map[string]uint32{}
	for _, domain := range slices.Sorted(slices.Values(domains)) {
		next := extrae.Range + extrae.RangeStep*uint32(len(table.types)+1)
		if table.types[domain] == 0 && isRange(next) {
			table.types[domain] = next
		}
		types[domain] = max(extrae.Range, table.types[domain])
		if types[domain] != extrae.Range {
			f.Label(types[domain], "NVTX ranges of "+domain)
		}
	}
	return types
}
