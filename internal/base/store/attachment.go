package store

import (
	"hash/crc32"

	"github.com/prvlens/prvlens/internal/base/store/column"
)

// An Attachment is the place of some bytes that an importer keeps among the blocks of a part.
type Attachment struct {
	offset         int64
	size, checksum uint32
}

// Attach writes some bytes. Any goroutine may call it.
func (b *Builder) Attach(data []byte) (Attachment, error) {
	a := Attachment{size: uint32(len(data)), checksum: crc32.Checksum(data, castagnoli)}
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	a.offset, err = b.appendToFile(data)
	return a, err
}

// ReadAttachment returns the verified bytes of an attachment, using buf if it is large enough.
func (s *Store) ReadAttachment(a Attachment, buf *[]byte) (column.Reader, error) {
	return s.read(Block{offset: a.offset, size: a.size, checksum: a.checksum}, buf)
}
