package otf2

import (
	"math"
	"sort"
)

// The kinds of id that a location may number in its own way.
const (
	regionIDs       = 3
	metricIDs       = 5
	communicatorIDs = 6
	parameterIDs    = 7
	windowIDs       = 8
	contextIDs      = 10
)

// The types of the local definitions that are read.
const (
	mappingRecord     = 5
	clockOffsetRecord = 6
)

// local holds the definitions of one location.
type local struct {
	mappings [contextIDs + 1]*mapping
	offsets  []clockOffset
}

// A mapping has the global id for each of a location's own.
type mapping struct {
	dense  []uint32
	sparse map[uint32]uint32
}

// A clockOffset is how far the global clock is ahead of a location's at a time.
type clockOffset struct {
	time   uint64
	offset int64
}

func (l *local) add(kind byte, f *fields) {
	switch kind {
	case mappingRecord:
		l.addMapping(f)
	case clockOffsetRecord:
		o := clockOffset{time: f.fixed(8), offset: int64(f.uint64())}
		if n := len(l.offsets); n == 0 || l.offsets[n-1].time < o.time {
			l.offsets = append(l.offsets, o)
		}
	}
}

func (l *local) addMapping(f *fields) {
	kind := f.byte()
	n := f.count(f.uint64())
	isSparse := f.byte() != 0
	if int(kind) >= len(l.mappings) || kind < regionIDs {
		return
	}
	m := new(mapping)
	l.mappings[kind] = m
	if isSparse {
		m.sparse = map[uint32]uint32{}
		for range n {
			id := uint32(f.uint64())
			m.sparse[id] = uint32(f.uint64())
		}
		return
	}
	m.dense = make([]uint32, n)
	for i := range m.dense {
		m.dense[i] = uint32(f.uint64())
	}
}

// global translates an id.
func (l *local) global(kind int, id uint32) uint32 {
	m := l.mappings[kind]
	if m == nil {
		return id
	}
	if uint64(id) < uint64(len(m.dense)) {
		return m.dense[id]
	}
	if global, found := m.sparse[id]; found {
		return global
	}
	return id
}

// IsCorrected reports whether the location says how its clock relates to the global one.
func (l *local) IsCorrected() bool { return len(l.offsets) >= 2 }

// correct moves a time to the global clock, along the line through the nearest two offsets.
func (l *local) correct(time uint64) uint64 {
	if !l.IsCorrected() {
		return time
	}
	i := sort.Search(len(l.offsets)-2, func(i int) bool { return time <= l.offsets[i+1].time })
	a, b := l.offsets[i], l.offsets[i+1]
	slope := float64(b.offset-a.offset) / float64(b.time-a.time)
	elapsed := int64(time - a.time) // elapsed is negative before the first offset.
	drift := int64(math.RoundToEven(slope * float64(elapsed)))
	return time + uint64(a.offset+drift)
}
