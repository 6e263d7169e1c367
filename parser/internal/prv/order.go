package prv

import (
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// An order tells whether the states and events of some text are sorted by time.
//
// Extrae sorts its traces, but it writes a burst's statistics a little late, and
// a few records at the very end. Neither slows anything down, so both are tolerated.
type order struct {
	latest    int64 // time so far
	late      int64 // lines
	firstLate int64 // line
}

const (
	// A record is late if it lies before the latest time by more than one part in timeTolerance.
	timeTolerance = 8
	// A trace is unsorted if more than one line in lineTolerance is late.
	lineTolerance = 50
)

// add takes the time of the record that follows some lines.
func (o *order) add(time, linesBefore int64) {
	if time >= o.latest {
		o.latest = time
	} else if o.isLate(time) {
		o.addLate(1, linesBefore+1)
	}
}

func (o *order) isLate(time int64) bool { return time < o.latest-o.latest/timeTolerance }

func (o *order) addLate(count, firstLine int64) {
	if o.late == 0 {
		o.firstLate = firstLine
	}
	o.late += count
}

// merge adds the order of a later piece, which follows the given number of lines.
func (o *order) merge(piece order, pieceLines, linesBefore int64) {
	if piece.latest > 0 && o.isLate(piece.latest) {
		o.addLate(pieceLines, linesBefore+1)
	} else if piece.late > 0 {
		o.addLate(piece.late, linesBefore+piece.firstLate)
	}
	o.latest = max(o.latest, piece.latest)
}

// warnings returns a warning if a text of so many lines is unsorted. A text that
// gives its threads one after another gets none: each is in order, so it is fast.
func (o *order) warnings(lines int64, records *store.Store) []importer.Warning {
	if o.late*lineTolerance <= lines || !records.Unsorted() {
		return nil
	}
	return []importer.Warning{{
		Line: o.firstLate,
		Text: "the records are not sorted by time, which can make a large trace slow; prvlens convert writes a sorted copy that is fast",
	}}
}
