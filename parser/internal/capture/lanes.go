package capture

import (
	"math"

	"github.com/prvlens/prvlens/internal/base/extrae"
)

// maxLanes bounds the rows that one thread or stream becomes.
const maxLanes = 256

// droppedLane marks a slice for which no lane was left.
const droppedLane = math.MaxUint16

// The lanes of a row share its slices so that none crosses another. The first is the row itself.
type lanes []lane

type lane struct {
	open      []openSlice // the outermost first
	lastBegin int64
}

type openSlice struct {
	end      int64
	position int // among the file's items
}

// closeUntil forgets the slices that have ended at a time.
func (l *lane) closeUntil(time int64) {
	for len(l.open) > 0 && l.open[len(l.open)-1].end <= time {
		l.open = l.open[:len(l.open)-1]
	}
}

// crossed returns the open slices that end inside an interval.
func (l *lane) crossed(begin, end int64) []openSlice {
	l.closeUntil(begin)
	first := len(l.open)
	for first > 0 && l.open[first-1].end < end {
		first--
	}
	return l.open[first:]
}

// at returns a lane, which it adds if need be.
func (ls *lanes) at(number int) *lane {
	for len(*ls) <= number {
		*ls = append(*ls, lane{lastBegin: math.MinInt64})
	}
	return &(*ls)[number]
}

// nest puts a slice on the first lane from some on where it crosses none, and returns that.
func (ls *lanes) nest(it *item, position, first int) uint16 {
	for number := first; number < maxLanes; number++ {
		l := ls.at(number)
		if l.lastBegin > it.begin {
			continue
		}
		l.closeUntil(it.begin)
		if len(l.open) == 0 || l.open[len(l.open)-1].end >= it.end {
			l.open = append(l.open, openSlice{end: it.end, position: position})
			l.lastBegin = it.begin
			return uint16(number)
		}
	}
	return droppedLane
}

// queue puts a work on the first lane that is free, and returns that.
func (ls *lanes) queue(w *work) uint16 {
	for number := range maxLanes {
		l := ls.at(number)
		l.closeUntil(w.begin)
		if len(l.open) == 0 {
			l.open = append(l.open, openSlice{end: w.end})
			return uint16(number)
		}
	}
	return droppedLane
}

// depthOf orders the types of slices from the outside in, for slices with equal times.
func depthOf(it *item) int {
	switch {
	case !it.isSlice():
		return 5
	case it.kind == stepSlice:
		return 0
	case it.eventType == extrae.UserFunction:
		return 1
	case isRange(it.eventType):
		return 2
	case it.eventType == extrae.Operator:
		return 3
	}
	return 4
}

// displaces reports whether a slice has the better claim to its thread than one that it crosses.
// A Python frame such as __enter__ crosses the range that it begins, and the range matters more.
func displaces(it, crossed *item) bool {
	return crossed.kind != stepSlice && (it.kind == stepSlice || depthOf(it) > depthOf(crossed))
}
