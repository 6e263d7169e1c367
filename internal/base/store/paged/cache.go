package paged

import (
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/room"
)

// CacheSize returns the most bytes of unpacked pages that all lists together hold. Tests lower it.
var CacheSize = sync.OnceValue(func() int { return int(min(160<<20, room.Memory()/8)) })

// A pageSlot points to the first word of a page while that is in the cache.
type pageSlot = atomic.Pointer[uint32]

// cache drops the pages in the order in which they came. Unlike dropping the least
// recently used, that costs nothing when a page is read again.
var cache struct {
	sync.Mutex
	pages []cachedPage // the oldest first
	size  int
}

type cachedPage struct {
	slot *pageSlot
	size int
}

func addToCache(slot *pageSlot, words []uint32) {
	cache.Lock()
	defer cache.Unlock()
	if !slot.CompareAndSwap(nil, &words[0]) {
		return // Another goroutine has loaded the page too.
	}
	cache.pages = append(cache.pages, cachedPage{slot: slot, size: len(words) * wordSize})
	cache.size += len(words) * wordSize
	for cache.size > CacheSize() {
		oldest := &cache.pages[0]
		oldest.slot.Store(nil)
		cache.size -= oldest.size
		*oldest = cachedPage{}
		cache.pages = cache.pages[1:]
	}
}
