package capture

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// Each host has its own clock, but all ranks leave a collective at nearly the same moment.
// So a file is moved by the median distance of its ends from the first rank's, if both have
// equally many. The spread is that of the middle half of those distances. These numbers say
// when the median is evidence enough.
const (
	minCollectives = 3
	maxCollectives = 1 << 10 // that are compared
	// minShift is more than the ends of one collective differ under a common clock.
	minShift = 50 * time.Microsecond
	// A shift must be so many times the spread of the differences.
	shiftInSpreads = 10
	// The usual time from one collective to the next must be so many times that spread too,
	// unless the spread is below minShift. Otherwise the ranks may be in different collectives.
	gapInSpreads = 4
)

// collectiveEnds has the ends of a process's first collectives, and the number of all.
type collectiveEnds struct {
	times []int64
	count int
}

func (f *File) noteCollective(row *Row, operation Name, end int64) {
	if !producer.CollectiveKindOf(f.names.text(operation)).EndsTogether() {
		return
	}
	ends := f.ends[row.Process]
	if ends == nil {
		ends = new(collectiveEnds)
		f.ends[row.Process] = ends
	}
	ends.count++
	if len(ends.times) < maxCollectives {
		ends.times = append(ends.times, end)
	}
}

// firstEnds returns the ends of the first process that has enough, on the trace's clock. It returns nil if none has.
func (f *File) firstEnds() *collectiveEnds {
	for _, p := range f.processes {
		own := f.ends[p]
		if own == nil || own.count < minCollectives {
			continue
		}
		shifted := &collectiveEnds{count: own.count}
		for _, end := range own.times {
			shifted.times = append(shifted.times, end+f.shift)
		}
		slices.Sort(shifted.times)
		return shifted
	}
	return nil
}

// alignClocks gives each file its shift, so that the trace begins at 0.
func (r *run) alignClocks() error {
	for _, f := range r.files {
		if f.ClockBase < -MaxTime || f.ClockBase > MaxTime {
			return fmt.Errorf("%s: the base of its clock is out of range", f.member.path)
		}
		f.shift = f.ClockBase
	}
	r.lendClockBase()
	if err := r.moveToZero(); err != nil {
		return err
	}
	r.alignByCollectives()
	if err := r.moveToZero(); err != nil {
		return err
	}
	r.checkOverlap()
	return nil
}

// lendClockBase gives a base to the files that lack one, if that brings them nearer
// to a file that has one. A file that was cut short may have lost its base with its end.
func (r *run) lendClockBase() {
	i := slices.IndexFunc(r.files, func(f *File) bool { return f.ClockBase != 0 })
	if i < 0 {
		return
	}
	lender := r.files[i]
	for _, f := range r.files {
		distance := float64(f.firstTime - lender.firstTime)
		if f.ClockBase == 0 && math.Abs(distance) < math.Abs(distance-float64(lender.ClockBase)) {
			f.shift = lender.ClockBase
		}
	}
}

// moveToZero shifts all files alike, and finds the end of the trace.
func (r *run) moveToZero() error {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, f := range r.files {
		first = min(first, f.firstTime+f.shift)
		last = max(last, f.lastTime+f.shift)
	}
	if uint64(last-first) >= store.LatestTime {
		return fmt.Errorf("%s: its events lie more than 70 years apart", r.path)
	}
	for _, f := range r.files {
		f.shift -= first
	}
	r.origin += first
	r.end = last - first
	return nil
}

func (r *run) alignByCollectives() {
	var reference *collectiveEnds
	var referenceFile *File
	var moved int
	var largest int64
	for _, f := range r.files {
		ends := f.firstEnds()
		if reference == nil {
			reference = ends
			referenceFile = f
			continue
		}
		if offset := clockOffset(ends, reference); offset != 0 {
			f.shift -= offset
			moved++
			largest = max(largest, offset, -offset)
		}
	}
	if moved > 0 {
		r.warn("the clocks of %d of %d files were moved by up to %s, so that their collectives end with those of %s",
			moved, len(r.files), duration.Format(largest, trace.Nanoseconds), referenceFile.member.name)
	}
}

// clockOffset returns how far a clock is ahead of the reference, or 0 if the collectives do not show that clearly.
func clockOffset(own, reference *collectiveEnds) int64 {
	if own == nil || own.count != reference.count {
		return 0
	}
	var differences, gaps []int64
	for i, end := range own.times {
		differences = append(differences, end-reference.times[i])
		if i > 0 {
			gaps = append(gaps, end-own.times[i-1])
		}
	}
	slices.Sort(differences)
	slices.Sort(gaps)
	median := differences[len(differences)/2]
	outliers := len(differences) / 4 // on each side
	spread := differences[len(differences)-1-outliers] - differences[outliers]

	size := max(median, -median)
	isSteady := spread < int64(minShift) || spread < gaps[len(gaps)/2]/gapInSpreads
	if !isSteady || size < int64(minShift) || size/shiftInSpreads < spread {
		return 0
	}
	return median
}

// checkOverlap warns if some file ends before another begins.
func (r *run) checkOverlap() {
	endsFirst, beginsLast := r.files[0], r.files[0]
	for _, f := range r.files {
		if f.lastTime+f.shift < endsFirst.lastTime+endsFirst.shift {
			endsFirst = f
		}
		if f.firstTime+f.shift > beginsLast.firstTime+beginsLast.shift {
			beginsLast = f
		}
	}
	gap := (beginsLast.firstTime + beginsLast.shift) - (endsFirst.lastTime + endsFirst.shift)
	if gap > 0 {
		r.warn("%s ends %s before %s begins: they are of different runs or steps, or their clocks differ",
			endsFirst.member.name, duration.Format(gap, trace.Nanoseconds), beginsLast.member.name)
	}
}
