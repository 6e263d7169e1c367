package pile

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/prvlens/prvlens/internal/base/room"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/internal/base/wire"
)

// A Shelf is where the results of one trace are kept: beside its index. A nil
// Shelf keeps nothing.
type Shelf struct {
	folder   cache.Folder
	trace    string // the key of the index
	identity string // changes with all that a result depends on, apart from its question

	handedOver *sync.Map // has as its keys the cache keys that HandOver has filled
}

// ShelfAbove is the size of text from which a trace's results are worth keeping. Tests lower it.
var ShelfAbove int64 = 64 << 20

// NewShelf returns the shelf beside an index. The identity must change whenever
// one of the trace's files does.
func NewShelf(folder cache.Folder, trace, identity string) *Shelf {
	return &Shelf{folder: folder, trace: trace, identity: identity + " " + program(), handedOver: new(sync.Map)}
}

// An Owner is embedded in a trace. It has no exported method, so the shelf stays out of the public API.
type Owner struct{ shelf *Shelf }

// NewOwner returns the owner of a shelf, which may be nil.
func NewOwner(s *Shelf) Owner { return Owner{shelf: s} }

func (o *Owner) ownShelf() *Shelf { return o.shelf }

// ShelfOf returns the shelf of a trace. It is nil for one that is small or has no index file.
func ShelfOf(trace interface{ ownShelf() *Shelf }) *Shelf { return trace.ownShelf() }

// program tells this build of prvlens from others, which may compute other results.
var program = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Sprint("process ", os.Getpid())
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// Under returns a shelf in the same place for a trace that is derived from this one.
func (s *Shelf) Under(name string) *Shelf {
	if s == nil {
		return nil
	}
	derived := *s
	derived.identity += " " + name
	return &derived
}

// Identity returns a text that is the same in two processes if each can use the other's results.
func (s *Shelf) Identity() string { return s.folder.Path + " " + s.identity }

// folders returns the folders for a pile's files, best first.
func (s *Shelf) folders() []cache.Folder {
	if s == nil {
		return cache.Folders()
	}
	return append([]cache.Folder{s.folder}, cache.Folders()...)
}

// FreeDisk returns the room in the emptiest folder that a pile may go to.
func (s *Shelf) FreeDisk() (free int64) {
	for _, folder := range s.folders() {
		free = max(free, room.FreeDisk(folder.Path))
	}
	return free
}

// NewPile returns an empty pile, which may be kept on the shelf.
func (s *Shelf) NewPile() *Pile { return &Pile{shelf: s} }

// A Slot is the place on a shelf for the answer to one question, of which D is the directory.
type Slot[D any] struct {
	shelf *Shelf
	key   cache.Key
}

// SlotFor returns the slot of a question, which is a plain value.
func SlotFor[D, Q any](s *Shelf, name string, question Q) Slot[D] {
	if s == nil {
		return Slot[D]{}
	}
	encoded, err := wire.Encode(question)
	if err != nil {
		return Slot[D]{}
	}
	return Slot[D]{shelf: s, key: cache.Key{Trace: s.trace, Result: s.identity + " " + name + " " + string(encoded)}}
}

// A footer ends a kept pile, whose last block is the directory.
type footer struct {
	Directory Ref
	Key       [sha256.Size]byte
}

func (s Slot[D]) digest() [sha256.Size]byte { return sha256.Sum256([]byte(s.key.Result)) }

// IsFilled reports whether something is kept in the slot.
func (s Slot[D]) IsFilled() bool { return s.shelf != nil && s.shelf.folder.Has(s.key) }

// Open returns the pile that is kept in the slot, if there is a sound one.
func (s Slot[D]) Open() (_ *Pile, directory D, ok bool) {
	if s.shelf == nil {
		return nil, directory, false
	}
	file, err := s.shelf.folder.Open(s.key)
	if err != nil {
		return nil, directory, false
	}
	p := &Pile{segments: []segment{{file: file}}, onDamage: s.Remove}
	directory, err = s.readDirectory(p, file)
	if err != nil {
		_ = p.Close() // It was only read.
		return nil, directory, false
	}
	return p, directory, true
}

// Remove empties the slot.
func (s Slot[D]) Remove() {
	if s.shelf != nil {
		_ = s.shelf.folder.Remove(s.key) // Another program may have been faster.
	}
}

func (s Slot[D]) readDirectory(p *Pile, file *os.File) (none D, _ error) {
	var f footer
	info, err := file.Stat()
	if err != nil {
		return none, err
	}
	p.written = info.Size() - int64(binary.Size(f))
	err = binary.Read(io.NewSectionReader(file, p.written, int64(binary.Size(f))), binary.LittleEndian, &f)
	if err != nil || f.Key != s.digest() || f.Directory.Offset < 0 || f.Directory.Offset+int64(f.Directory.Size) != p.written {
		return none, ErrDamaged
	}
	data, err := p.Append(nil, f.Directory)
	if err != nil {
		return none, err
	}
	return wire.Decode[D](data)
}

// Keep puts a finished pile of the same shelf in the slot. The pile stays open.
// Keeping only saves time, so where it fails, the result is computed again next time.
func (s Slot[D]) Keep(p *Pile, directory D) {
	if s.shelf == nil {
		return
	}
	draft, size, err := s.complete(p, directory)
	if err != nil || draft == nil {
		return
	}
	folder := s.shelf.folder
	limit, err := folder.LimitBeside(s.shelf.trace)
	if err != nil || size > limit.Bytes || draft.Publish(s.key) != nil {
		return
	}
	folder.Trim(limit.Bytes, s.shelf.trace)
}

// HandOver is like Keep for a pile that another process is about to take. That is scratch, so it evicts nothing.
func (s Slot[D]) HandOver(p *Pile, directory D) {
	if draft, _, err := s.complete(p, directory); err == nil && draft != nil {
		s.shelf.handedOver.Store(s.key, nil)
		_ = draft.Publish(s.key) // The other process then does the work itself.
	}
}

// RemoveHandedOver removes what this process has handed over and nobody has taken, such as after the other was killed.
func (s *Shelf) RemoveHandedOver() {
	if s == nil {
		return
	}
	for key := range s.handedOver.Range {
		_ = s.folder.Remove(key.(cache.Key)) // Most have been taken.
	}
}

// Take is like Open, and empties the slot.
func (s Slot[D]) Take() (_ *Pile, directory D, ok bool) {
	defer s.Remove()
	return s.Open()
}

// complete writes the directory and the footer. It returns the draft that has
// the whole pile, or nil if the shelf's folder has no such draft.
func (s Slot[D]) complete(p *Pile, directory D) (_ *cache.Draft, size int64, _ error) {
	data, err := wire.Encode(directory)
	if err != nil {
		return nil, 0, err
	}
	ref, err := p.Add(data)
	if err != nil {
		return nil, 0, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tail, err = binary.Append(p.tail, binary.LittleEndian, footer{Directory: ref, Key: s.digest()})
	if err != nil {
		return nil, 0, err
	}
	if err := p.flush(); err != nil {
		return nil, 0, err
	}
	draft := p.segments[0].draft
	if len(p.segments) > 1 || filepath.Dir(draft.Name()) != filepath.Clean(s.shelf.folder.Path) {
		return nil, 0, nil
	}
	return draft, p.written, nil
}

// Load returns a value that [Slot.Save] has kept.
func (s Slot[D]) Load() (value D, ok bool) {
	p, value, ok := s.Open()
	if ok {
		_ = p.Close() // It was only read.
	}
	return value, ok
}

// Save keeps a value that needs no blocks.
func (s Slot[D]) Save(value D) {
	p := s.shelf.NewPile()
	s.Keep(p, value)
	_ = p.Close() // The file is published, or was scratch.
}
