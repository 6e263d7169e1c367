package replay

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/prvlens/prvlens/semantic"
)

// A scene has the cues of the calls that end in a short time.
type scene struct {
	scripts [maxScripts]script
	order   []place // of the cues, by their exits and then by their threads
	spare   []place
}

// maxScripts is the number of jobs in which a scene is prepared.
const maxScripts = 16

// A script has the cues of some threads, one thread after another.
type script struct {
	cues    []cue
	exits   []int64
	moments []moment
}

// A place says where a cue is.
type place struct {
	exit             int64
	script, position int32
}

// prepare makes the scene that ends at a time.
func (s *scene) prepare(ctx context.Context, prompters []prompter, end int64) error {
	err := semantic.EachRow(ctx, maxScripts, func(_ context.Context, i int) error {
		// Neighbouring scripts share lines of the processor's cache, so this one is filled elsewhere.
		own := script{cues: s.scripts[i].cues[:0], exits: s.scripts[i].exits[:0], moments: s.scripts[i].moments[:0]}
		some := prompters[i*len(prompters)/maxScripts : (i+1)*len(prompters)/maxScripts]
		for j := range some {
			for p := &some[j]; p.call != nil && p.stay.To <= end; {
				p.addCue(&own)
			}
		}
		s.scripts[i] = own
		return nil
	})
	s.sort()
	return err
}

// sort orders the cues. A radix sort is stable, and several times quicker than one that compares.
func (s *scene) sort() {
	const digitBits = 11
	s.order = s.order[:0]
	first, last := int64(math.MaxInt64), int64(0)
	for i := range s.scripts {
		for position, exit := range s.scripts[i].exits {
			s.order = append(s.order, place{exit: exit, script: int32(i), position: int32(position)})
			first, last = min(first, exit), max(last, exit)
		}
	}
	if len(s.order) == 0 {
		return
	}
	s.spare = slices.Grow(s.spare[:0], len(s.order))[:len(s.order)]
	for shift := 0; shift < bits.Len64(uint64(last-first)); shift += digitBits {
		digit := func(p place) int64 { return (p.exit - first) >> shift & (1<<digitBits - 1) }
		var next [1<<digitBits + 1]int32
		for _, p := range s.order {
			next[digit(p)+1]++
		}
		for i := range 1 << digitBits {
			next[i+1] += next[i]
		}
		for _, p := range s.order {
			s.spare[next[digit(p)]] = p
			next[digit(p)]++
		}
		s.order, s.spare = s.spare, s.order
	}
}
