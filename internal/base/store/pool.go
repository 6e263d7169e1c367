package store

import "sync"

// A pool hands out the memory of stages.
//
// Stages are cut from slabs that can lie in huge pages, an odd number of cache
// lines apart, which keeps their ends from competing for the same lines.
type pool struct {
	mu       sync.Mutex
	size     int // of a stage, in words
	expected int // how many more stages are likely to be cut
	slab     []int64
	spare    [][]int64
}

const (
	lineWords = 8 // in a cache line
	slabWords = 2 << 20
)

func (p *pool) get() []int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.spare) - 1; last >= 0 {
		words := p.spare[last]
		p.spare = p.spare[:last]
		return words
	}
	lines := (p.size + lineWords - 1) / lineWords
	stride := (lines | 1) * lineWords // an odd number of lines
	if len(p.slab) < stride {
		stages := max(1, min(p.expected, slabWords/stride))
		p.slab = make([]int64, stride*stages)
		preferHugePages(p.slab)
	}
	p.expected--
	words := p.slab[:0:p.size]
	p.slab = p.slab[stride:]
	return words
}

func (p *pool) put(words []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cap(words) == p.size { // A stage that grew for one enormous line is dropped.
		p.spare = append(p.spare, words[:0])
	}
}

// resize sets the size of the stages that are handed out from now on.
func (p *pool) resize(size int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.size = size
	p.spare = nil
}
