// Package spill keeps blocks of bytes in memory while one budget, shared by the
// whole program, allows it, and in the cache folder after that.
package spill

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// Budget is the memory that all piles together may take, in bytes.
var Budget int64 = 96 << 20

var inMemory atomic.Int64

const pageSize = 256 << 10

// A Pile takes blocks from several goroutines and, once the last is in, gives
// them back to several.
type Pile struct {
	mu    sync.Mutex
	pages []page // the last is being filled
	held  int64  // its share of the budget
	files []*cache.Draft
	size  int64 // of the last file
}

type page struct {
	data []byte // nil if it is in a file

	file   *cache.Draft
	offset int64
}

// A Ref says where a block is.
type Ref struct{ page, offset, size int32 }

// Add copies a block to the pile.
func (p *Pile) Add(block []byte) (Ref, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.pages) == 0 {
		p.pages = append(p.pages, page{})
	} else if len(p.pages[len(p.pages)-1].data)+len(block) > pageSize {
		if err := p.turnPage(); err != nil {
			return Ref{}, err
		}
	}
	last := &p.pages[len(p.pages)-1]
	ref := Ref{page: int32(len(p.pages) - 1), offset: int32(len(last.data)), size: int32(len(block))}
	last.data = append(last.data, block...)
	return ref, nil
}

// turnPage starts a new page. If the budget is spent, the full one goes to a file.
func (p *Pile) turnPage() error {
	if inMemory.Add(pageSize) <= Budget {
		p.held += pageSize
		p.pages = append(p.pages, page{data: make([]byte, 0, pageSize)})
		return nil
	}
	inMemory.Add(-pageSize)
	full := &p.pages[len(p.pages)-1]
	data := full.data
	if err := p.write(data); err != nil {
		return err
	}
	*full = page{file: p.files[len(p.files)-1], offset: p.size - int64(len(data))}
	p.pages = append(p.pages, page{data: data[:0]})
	return nil
}

// write appends to the last file, or to a new one in the first folder that takes it.
func (p *Pile) write(data []byte) error {
	if len(p.files) > 0 {
		if _, err := p.files[len(p.files)-1].WriteAt(data, p.size); err == nil {
			p.size += int64(len(data))
			return nil
		}
	}
	var failures error
	for _, folder := range cache.Folders() {
		file, err := folder.Create()
		if err == nil {
			file.Detach()
			_, err = file.Write(data)
			if err == nil {
				p.files = append(p.files, file)
				p.size = int64(len(data))
				return nil
			}
			err = errors.Join(err, file.Close())
		}
		failures = errors.Join(failures, err)
	}
	return fmt.Errorf("no folder takes the evaluated window; set PRVLENS_CACHE to one that has room: %w", failures)
}

// Append appends a block of the pile to dst.
func (p *Pile) Append(dst []byte, ref Ref) ([]byte, error) {
	page := &p.pages[ref.page]
	if page.file == nil {
		return append(dst, page.data[ref.offset:][:ref.size]...), nil
	}
	start := len(dst)
	dst = slices.Grow(dst, int(ref.size))[:start+int(ref.size)]
	_, err := page.file.ReadAt(dst[start:], page.offset+int64(ref.offset))
	return dst, err
}

// Close gives back the pile's share of the budget and removes its files.
func (p *Pile) Close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	inMemory.Add(-p.held)
	for _, file := range p.files {
		err = errors.Join(err, file.Close())
	}
	p.held = 0
	p.files = nil
	return err
}
