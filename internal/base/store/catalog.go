package store

import (
	"encoding/binary"
	"fmt"
	"math"
	"sync"
)

// A catalog numbers the event types of a trace, and the lists of types that its
// event lines have. It only grows, so a copy of it stays valid.
type catalog struct {
	Types []uint32  // by slot
	Lists [][]int32 // the slots of each list, in line order
}

// A typeMask has a bit for each slot, modulo 64: a clear bit proves absence.
type typeMask uint64

func maskOf(slot int32) typeMask { return 1 << (slot & 63) }

// A registry grows a catalog for several goroutines.
type registry struct {
	mu      sync.Mutex
	catalog catalog
	slots   map[uint32]int32
	lists   map[string]cachedList
	pairs   int // of all lists
}

// The catalog stays in memory, so it is bounded.
const (
	maxTypes = 1 << 18
	maxLists = 1 << 20
	maxPairs = 1 << 23
)

// A LimitError reports records that no store can hold.
type LimitError string

func (e LimitError) Error() string { return string(e) }

var errTooManyTypes = LimitError(fmt.Sprintf("the trace has more than %d event types", maxTypes))

// check fails once the catalog has outgrown its limits, which it does by one piece at most.
func (r *registry) check() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.catalog.Types) > maxTypes:
		return errTooManyTypes
	case len(r.catalog.Lists) > maxLists || r.pairs > maxPairs:
		return LimitError(fmt.Sprintf("the event lines combine their types in more than %d ways, or with more than %d types in all", maxLists, maxPairs))
	}
	return nil
}

func (r *registry) snapshot() catalog {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.catalog
}

// list returns the list of types in pairs.
func (r *registry) list(pairs []int64) cachedList {
	key := make([]byte, 0, 128)
	for i := 0; i < len(pairs); i += 2 {
		key = binary.LittleEndian.AppendUint32(key, uint32(pairs[i]))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if known, ok := r.lists[string(key)]; ok {
		return known
	}
	added := cachedList{types: make([]int64, len(pairs)/2), id: uint32(len(r.catalog.Lists))}
	list := make([]int32, len(pairs)/2)
	for i := range list {
		eventType := uint32(pairs[2*i])
		slot, ok := r.slots[eventType]
		if !ok {
			slot = int32(len(r.catalog.Types))
			r.slots[eventType] = slot
			r.catalog.Types = append(r.catalog.Types, eventType)
		}
		list[i] = slot
		added.types[i] = pairs[2*i]
	}
	r.lists[string(key)] = added
	r.pairs += len(list)
	r.catalog.Lists = append(r.catalog.Lists, list)
	return added
}

// A listCache spares one goroutine the registry's lock for the lists it has met.
type listCache struct {
	// Most lists differ from all others in their length or at an end, so a line
	// finds its entry here without a pass over its types.
	byEnds [1 << byEndsBits]cachedList
	byAll  [1 << byAllBits]cachedList
}

const (
	byEndsBits = 8
	byAllBits  = 10
)

type cachedList struct {
	types []int64
	id    uint32
}

// Multiplying by goldenRatio mixes a number into the top bits of the product.
const goldenRatio = 0x9e3779b97f4a7c15

// guess returns the list that pairs most likely has.
func (c *listCache) guess(pairs []int64) *cachedList {
	firstType, lastType := pairs[0], pairs[len(pairs)-2]
	hash := uint64(firstType<<32 + lastType + int64(len(pairs))<<24)
	return &c.byEnds[hash*goldenRatio>>(64-byEndsBits)]
}

// find returns the list that pairs has, unless a type is out of range.
func (c *listCache) find(r *registry, pairs []int64) (_ cachedList, ok bool) {
	var hash uint64
	for i := 0; i < len(pairs); i += 2 {
		if uint64(pairs[i]) > math.MaxUint32 {
			return cachedList{}, false
		}
		hash = hash*31 + uint64(pairs[i])
	}
	entry := &c.byAll[hash*goldenRatio>>(64-byAllBits)]
	if !sameTypes(entry.types, pairs) {
		*entry = r.list(pairs)
	}
	return *entry, true
}

func sameTypes(types, pairs []int64) bool {
	if 2*len(types) != len(pairs) {
		return false
	}
	for i, t := range types {
		if pairs[2*i] != t {
			return false
		}
	}
	return true
}

// A Selection is a set of event types, with the pairs that it picks from each list.
type Selection struct {
	parts []partSelection
}

// A partSelection is a selection in the numbers of one catalog.
type partSelection struct {
	mask   typeMask
	wanted []bool   // by slot
	picks  [][]pick // by list
}

// A pick is a wanted pair of a list.
type pick struct {
	slot            int32
	eventType, pair uint32
}

// Select prepares the reading of the event types that satisfy wanted.
func (s *Store) Select(wanted func(eventType uint32) bool) *Selection {
	if s.parts == nil {
		return &Selection{parts: []partSelection{s.catalog.selection(wanted)}}
	}
	sel := new(Selection)
	for _, p := range s.parts {
		sel.parts = append(sel.parts, p.catalog.selection(wanted))
	}
	return sel
}

func (c *catalog) selection(wanted func(eventType uint32) bool) partSelection {
	types := c.Types
	lists := c.Lists
	sel := partSelection{wanted: make([]bool, len(types)), picks: make([][]pick, len(lists))}
	for slot, eventType := range types {
		if wanted(eventType) {
			sel.wanted[slot] = true
			sel.mask |= maskOf(int32(slot))
		}
	}
	for id, list := range lists {
		for pair, slot := range list {
			if sel.wanted[slot] {
				sel.picks[id] = append(sel.picks[id], pick{slot: slot, eventType: types[slot], pair: uint32(pair)})
			}
		}
	}
	return sel
}
