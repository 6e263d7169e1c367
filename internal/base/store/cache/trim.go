package cache

import (
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/room"
)

// expiry is how long an entry stays without being used.
const expiry = 30 * 24 * time.Hour

// A Limit is the most bytes that a folder keeps.
type Limit struct {
	Bytes  int64
	Chosen bool // set by $PRVLENS_CACHE_SIZE
}

// Limit returns $PRVLENS_CACHE_SIZE, or else half of what would be free on the
// folder's disk without the folder.
func (f Folder) Limit() (Limit, error) {
	text := os.Getenv("PRVLENS_CACHE_SIZE")
	if text == "" {
		return Limit{Bytes: f.Room() / 2}, nil
	}
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return Limit{}, fmt.Errorf("PRVLENS_CACHE_SIZE is %q: want a size such as 500MB or 20GB", text)
	}
	return Limit{Bytes: int64(min(size, 1<<62)), Chosen: true}, nil
}

// LimitBeside is like Limit while a trace is in use. Its index stays whatever its size, so the
// default leaves the other entries half of the room beside it. Else a large index would evict its own results.
func (f Folder) LimitBeside(trace string) (Limit, error) {
	limit, err := f.Limit()
	if err != nil || limit.Chosen {
		return limit, err
	}
	entries, _ := f.Entries()
	for _, e := range entries {
		if e.holdsRecordsOf(trace) {
			limit.Bytes += e.Size / 2
		}
	}
	return limit, nil
}

// Room returns the bytes that would be free on the folder's disk without the folder.
func (f Folder) Room() int64 {
	free := room.FreeDisk(f.Path)
	entries, _ := f.Entries()
	for _, e := range entries {
		free += e.Size
	}
	return free
}

// Trim removes abandoned drafts, expired entries, and then the least recently
// used entries until the rest fit in limit bytes. The index of the trace in use
// always stays, and parts and results go with their index. Trim returns the size of
// the indexes that it removed for room. What it cannot remove waits for the next time.
func (f Folder) Trim(limit int64, inUse string) (evicted int64) {
	entries, _ := f.Entries()
	hasIndex := map[string]bool{}
	var size int64
	for _, e := range entries {
		if e.holdsRecordsOf(inUse) {
			size += e.Size
			hasIndex[e.trace] = true
		}
	}
	var results []Entry
	for _, e := range entries {
		switch {
		case e.holdsRecordsOf(inUse):
		case e.Draft:
			if e.abandoned(trimDraftAfter) {
				_ = remove(e.Path)
			}
		case time.Since(e.Used) > expiry:
			_ = remove(e.Path)
		case size+e.Size > limit:
			if remove(e.Path) == nil && e.holdsRecords() {
				evicted += e.Size
			}
		case e.IsIndex():
			size += e.Size
			hasIndex[e.trace] = true
		default:
			size += e.Size
			results = append(results, e)
		}
	}
	for _, e := range results {
		if !hasIndex[e.trace] {
			_ = remove(e.Path)
		}
	}
	return evicted
}
