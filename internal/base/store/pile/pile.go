// Package pile holds what is computed from a trace and may be too large for
// memory, and keeps it on a [Shelf] for the next time.
//
// A [Pile] is a sequence of checksummed blocks. It starts in memory, and moves to
// a draft in the cache folder when it outgrows a few megabytes. Keeping it adds a
// directory, which says what the blocks are, and publishes that draft.
package pile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// ErrDamaged reports a kept result that no longer holds what was written to it.
// The result has been removed, so computing it again mends the damage.
var ErrDamaged = errors.New("a result in the cache folder is damaged")

// MaxInMemory is the size above which a pile moves to a file. Tests lower it.
var MaxInMemory = 4 << 20

// writeSize is how much a pile in a file gathers before it writes.
const writeSize = 1 << 20

// A Pile takes blocks and gives them back, for several goroutines at once.
type Pile struct {
	shelf     *Shelf // nil if the trace has none
	isScratch bool

	mu       sync.RWMutex
	segments []segment // more than one only if a folder has filled up
	written  int64
	tail     []byte // the blocks after those in the segments

	onDamage func() // nil unless the pile is kept
}

// A segment is the part of a pile that is in one file.
type segment struct {
	begin int64
	file  *os.File
	draft *cache.Draft // nil if the file was opened from the shelf
}

// A Ref says where a block is.
type Ref struct {
	Offset         int64
	Size, Checksum uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Scratch returns an empty pile in the same place, which cannot be kept.
func (p *Pile) Scratch() *Pile { return &Pile{shelf: p.shelf, isScratch: true} }

// Add copies a block to the pile.
func (p *Pile) Add(block []byte) (Ref, error) {
	ref := Ref{Size: uint32(len(block)), Checksum: crc32.Checksum(block, castagnoli)}
	p.mu.Lock()
	defer p.mu.Unlock()
	limit := MaxInMemory
	if len(p.segments) > 0 {
		limit = min(limit, writeSize)
	}
	if len(p.tail)+len(block) > limit {
		if err := p.flush(); err != nil {
			return Ref{}, err
		}
	}
	ref.Offset = p.written + int64(len(p.tail))
	if len(p.tail)+len(block) > cap(p.tail) && cap(p.tail) >= smallTail && cap(p.tail) < limit {
		p.tail = append(largeTail(), p.tail...)
	}
	p.tail = append(p.tail, block...)
	return ref, nil
}

// flush writes the tail to the last file, or to a new one in the first folder that takes it.
func (p *Pile) flush() error {
	if !p.extendLast() {
		if err := p.addSegment(); err != nil {
			return err
		}
	}
	p.written += int64(len(p.tail))
	p.tail = p.tail[:0]
	return nil
}

// smallTail is the size up to which a tail grows by itself. A large one is reused,
// since a scratch pile may last for only one of thousands of threads.
const smallTail = 64 << 10

var largeTails sync.Pool

func largeTail() []byte {
	if tail, ok := largeTails.Get().(*[]byte); ok && cap(*tail) >= MaxInMemory {
		return (*tail)[:0]
	}
	return make([]byte, 0, MaxInMemory)
}

func (p *Pile) extendLast() (ok bool) {
	if len(p.segments) == 0 {
		return false
	}
	last := p.segments[len(p.segments)-1]
	_, err := last.file.WriteAt(p.tail, p.written-last.begin)
	return err == nil
}

func (p *Pile) addSegment() error {
	var failures error
	for _, folder := range p.shelf.folders() {
		draft, err := folder.Create()
		if err != nil {
			failures = errors.Join(failures, err)
			continue
		}
		if p.shelf == nil || p.isScratch {
			draft.Detach()
		}
		if _, err := draft.Write(p.tail); err != nil {
			failures = errors.Join(failures, err, draft.Close())
			continue
		}
		p.segments = append(p.segments, segment{begin: p.written, file: draft.File, draft: draft})
		return nil
	}
	return fmt.Errorf("no folder takes what is computed from the trace; set PRVLENS_CACHE to one that has room: %w", failures)
}

// Append appends a block of the pile to dst.
func (p *Pile) Append(dst []byte, ref Ref) ([]byte, error) {
	start := len(dst)
	dst = slices.Grow(dst, int(ref.Size))[:start+int(ref.Size)]
	block := dst[start:]
	err := p.read(block, ref.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("reading from the cache folder: %w", err)
	}
	if err != nil || crc32.Checksum(block, castagnoli) != ref.Checksum {
		if p.onDamage != nil {
			p.onDamage()
		}
		return nil, ErrDamaged
	}
	return dst, nil
}

func (p *Pile) read(block []byte, offset int64) error {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if offset >= p.written {
		if offset-p.written+int64(len(block)) > int64(len(p.tail)) {
			return os.ErrClosed
		}
		copy(block, p.tail[offset-p.written:])
		return nil
	}
	for _, s := range slices.Backward(p.segments) {
		if s.begin <= offset {
			_, err := s.file.ReadAt(block, offset-s.begin)
			return err
		}
	}
	return os.ErrClosed
}

// Close frees the pile's memory, and its files unless they are kept.
func (p *Pile) Close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.segments {
		if s.draft != nil {
			err = errors.Join(err, s.draft.Close())
		} else {
			err = errors.Join(err, s.file.Close())
		}
	}
	if cap(p.tail) >= MaxInMemory {
		largeTails.Put(new(p.tail))
	}
	p.segments = nil
	p.tail = nil
	return err
}
