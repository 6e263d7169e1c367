package recording

import (
	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/raw"
)

// Past the size limit a thread has only totals, for a window of time after another. A window is
// written as its computation, shared among its samples, and then one visit for each site with
// all its time. So every table and call tree over whole windows has the true times.

func (r *row) startSumming() {
	r.leaveAll()
	r.sampledUntil = 0
	r.isSumming = true
	r.hasSummed = true
	r.totals = r.totals[:0]
	r.addLine([]int64{extrae.Summing, extrae.Begin})
	if r.summedSince < 0 || r.now < r.summedSince {
		r.summedSince = r.now
	}
}

func (r *row) stopSumming() {
	if r.isSumming {
		r.isSumming = false
		r.addLine([]int64{extrae.Summing, 0})
	}
}

// isComputation reports whether the time of a class is the program's own.
func isComputation(class raw.Class) bool { return stateOfClass[class] == extrae.StateRunning }

func (r *row) addWindow(end int64) {
	var samples, stays []raw.Record
	var inShares, inStays, sampleCount int64
	length := max(0, end-r.now)
	for _, total := range r.totals {
		class := r.thread.Nodes[total.Node].Class
		time := min(total.Numbers[1], length-inShares-inStays)
		total.Numbers[1] = time
		switch {
		case class == raw.Frame && !r.siteOf(total.Node, true).inRuntime, class == raw.Sleep && r.role != helper:
			total.Numbers[0] = min(total.Numbers[0], 1<<32)
			samples = append(samples, total)
			sampleCount += total.Numbers[0]
		case class == raw.Frame || class == raw.Sleep:
		case isComputation(class):
			r.takeRole(class)
			inShares += time
		default:
			stays = append(stays, total)
			inStays += time
		}
	}
	r.totals = r.totals[:0]

	computing := length - inStays
	switch r.role {
	case worker:
		computing = inShares
	case helper:
		computing = int64(min(float64(computing), float64(sampleCount)*float64(r.rank.Period)))
	}
	r.addComputation(computing, samples, sampleCount)
	for _, stay := range stays {
		r.addStay(stay)
	}
	r.updateState()
	r.now = max(r.now, end)
}

// addComputation gives each stack a sample at both ends of its share, since a sample stands for the time nearest to it.
func (r *row) addComputation(length int64, samples []raw.Record, count int64) {
	begin := r.now
	r.setState(begin, extrae.StateRunning)
	var before int64
	for _, sample := range samples {
		from := begin + int64(float64(length)*float64(before)/float64(max(1, count)))
		before += sample.Numbers[0]
		to := min(begin+length, begin+int64(float64(length)*float64(before)/float64(max(1, count))))
		for _, time := range []int64{from, to - 1} {
			if time >= r.now && from < to {
				r.now = time
				r.addLine(r.siteOf(sample.Node, true).entry)
			}
		}
	}
	r.now = begin + length
}

// addStay writes the total of a site. Of those of threads, the totals do not tell waiting from overhead.
func (r *row) addStay(total raw.Record) {
	count, time := total.Numbers[0], total.Numbers[1]
	class := r.thread.Nodes[total.Node].Class
	if class != raw.MPI && class != raw.File {
		r.setState(r.now, extrae.StateOthers)
		r.now += time
		return
	}
	r.enter(total.Node)
	r.AddPairs(r.now, extrae.CallCount, count)
	if class == raw.MPI {
		r.AddPairs(r.now, extrae.Partners, extrae.UnknownPartners)
	}
	r.now += time
	r.leave()
}
