package store

import "sync"

// A pool hands out the memory of stages.
//
// Stages are cut from slabs that can lie in huge pages, an odd number of cache
// lines apart, which keeps their ends from competing for the same lines.
type pool struct {
	size int // of a stage, in words

	mu       sync.Mutex
	expected int // how many more stages are likely to be cut
	slab     []int64
	spare    [][]int64
}

const (
	lineWords = 8
	slabWords = 2 << 20
)

func (p *pool) get() (words []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.spare) - 1; last >= 0 {
		words, p.spare = p.spare[last], p.spare[:last]
		return words
	}
	stride := ((p.size+lineWords-1)/lineWords | 1) * lineWords
	if len(p.slab) < stride {
		p.slab = make([]int64, stride*max(1, min(p.expected, slabWords/stride)))
		preferHugePages(p.slab)
	}
	p.expected--
	words, p.slab = p.slab[:0:p.size], p.slab[stride:]
	return words
}

func (p *pool) put(words []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cap(words) == p.size { // not grown for one enormous line
		p.spare = append(p.spare, words[:0])
	}
}
