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

// typeOf returns the event type of a domain, which gets the next if it is new.
func (t *domainTable) typeOf(domain string) uint32 {
	if t.types == nil {
		t.types = map[string]uint32{}
	}
	next := extrae.Range + extrae.RangeStep*uint32(len(t.types)+1)
	if t.types[domain] == 0 && isRange(next) {
		t.types[domain] = next
	}
	return max(extrae.Range, t.types[domain])
}

// RangeTypes returns the event types of some named domains, and labels them. Domains that
// are new to the capture are numbered in alphabetical order. Those beyond the last type share extrae.Range.
func (f *File) RangeTypes(domains []string) map[string]uint32 {
	table := &f.run.domains
	table.mu.Lock()
	defer table.mu.Unlock()
	types := map[string]uint32{}
	for _, domain := range slices.Sorted(slices.Values(domains)) {
		types[domain] = table.typeOf(domain)
		if types[domain] != extrae.Range {
			f.Label(types[domain], "NVTX ranges of "+domain)
		}
	}
	return types
}
