package efficiency

import (
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// Extrae's types for PAPI_TOT_INS and PAPI_TOT_CYC.
const instructionsType, cyclesType = 42000050, 42000059

func selectCounters(tr *trace.Trace) trace.Selection {
	return tr.Select(func(t uint32) bool { return t == instructionsType || t == cyclesType })
}

// counts are a thread's, of the useful time in which both counters ran.
type counts struct{ instructions, cycles, time float64 }

// count spreads each reading evenly over the time since the one before, and keeps the useful part.
func count(cursor *trace.Cursor[trace.Event], t *run.Thread, s run.Span) (c counts, _ error) {
	previous := t.Life().From
	for events := cursor.Next(); events != nil && previous < s.To; events = cursor.Next() {
		for len(events) > 0 {
			interval := run.Span{From: previous, To: events[0].Time}
			var instructions, cycles int64
			for ; len(events) > 0 && events[0].Time == interval.To; events = events[1:] {
				if events[0].Type == instructionsType {
					instructions += events[0].Value
				} else {
					cycles += events[0].Value
				}
			}
			if previous = interval.To; instructions > 0 && cycles > 0 && interval.Clip(s).Length() > 0 {
				useful := float64(t.Time(interval.Clip(s), isUseful))
				part := useful / float64(interval.Length())
				c = counts{c.instructions + part*float64(instructions), c.cycles + part*float64(cycles), c.time + useful}
			}
		}
	}
	return c, cursor.Err()
}

func (e *Result) addCounts(r *run.Run, counted []counts) {
	var time float64
	for _, c := range counted {
		e.Instructions, e.Cycles, time = e.Instructions+c.instructions, e.Cycles+c.cycles, time+c.time
	}
	e.IPC, e.GHz = ratio(e.Instructions, e.Cycles), ratio(e.Cycles, r.Seconds(time)*1e9)
}
