package store

import (
	"fmt"
	"hash/crc32"
	"sort"
	"strings"

	"github.com/prvlens/prvlens/internal/base/store/column"
)

// MaxString is the length in bytes of the longest string that a store takes.
const MaxString = 16 << 20

const (
	// stringBlockSize is small, since a whole block is read for one string.
	stringBlockSize = 32 << 10

	// maxRecentBytes bounds the memory in which repeated strings are recognized.
	maxRecentBytes = 32 << 20
	mapEntryBytes  = 48
)

// A stringTable numbers the strings of a builder from 1, and writes them in
// blocks. Such a block holds a column of lengths, then the bytes. Its Min and
// Max are the numbers of its first and last string.
type stringTable struct {
	count  int64
	blocks []Block

	// These fields hold the strings that are in no block yet.
	lengths []int64
	text    []byte

	recent      map[string]int64
	recentBytes int
}

// AddString puts a string in the index, and returns the number by which
// [Store.Text] finds it. An event can carry that number as its value. The empty
// string is 0. A string that was added lately keeps its number, so repeats cost
// little; but equal strings may have different numbers. Any goroutine may call it.
func (b *Builder) AddString(text string) (int64, error) {
	b.stringsMu.Lock()
	defer b.stringsMu.Unlock()
	return b.strings.add(b, text, maxRecentBytes)
}

func (t *stringTable) add(b *Builder, text string, maxRecent int) (int64, error) {
	if text == "" {
		return 0, nil
	}
	if len(text) > MaxString {
		return 0, LimitError(fmt.Sprintf("the trace has a string of more than %d MB", MaxString>>20))
	}
	if id, known := t.recent[text]; known {
		return id, nil
	}
	t.count++
	t.lengths = append(t.lengths, int64(len(text)))
	t.text = append(t.text, text...)
	t.remember(text, t.count, maxRecent)
	if len(t.text) < stringBlockSize {
		return t.count, nil
	}
	return t.count, t.write(b)
}

func (t *stringTable) remember(text string, id int64, maxRecent int) {
	if t.recent == nil || t.recentBytes > maxRecent {
		t.recent = map[string]int64{}
		t.recentBytes = 0
	}
	t.recent[strings.Clone(text)] = id // The text may be part of a large buffer.
	t.recentBytes += len(text) + mapEntryBytes
}

// Strings returns the number of strings so far.
func (b *Builder) Strings() int64 {
	b.stringsMu.Lock()
	defer b.stringsMu.Unlock()
	return b.strings.count
}

// stringBlocks returns the blocks of all strings so far.
func (b *Builder) stringBlocks() ([]Block, error) {
	b.stringsMu.Lock()
	defer b.stringsMu.Unlock()
	err := b.strings.write(b)
	return b.strings.blocks, err
}

// write makes a block of the strings that are in none.
func (t *stringTable) write(b *Builder) error {
	if len(t.lengths) == 0 {
		return nil
	}
	data := column.Append(nil, t.lengths)
	data = append(data, t.text...)

	b.mu.Lock()
	defer b.mu.Unlock()
	offset, err := b.appendToFile(data)
	if err != nil {
		return err
	}
	t.blocks = append(t.blocks, Block{
		Min:      t.count - int64(len(t.lengths)) + 1,
		Max:      t.count,
		offset:   offset,
		size:     uint32(len(data)),
		checksum: crc32.Checksum(data, castagnoli),
	})
	t.lengths = t.lengths[:0]
	t.text = t.text[:0]
	return nil
}

// Text reads the string that [Builder.AddString] gave a number.
func (s *Store) Text(id int64) (_ string, err error) {
	if id == 0 {
		return "", nil
	}
	i := sort.Search(len(s.strings), func(i int) bool { return s.strings[i].Max >= id })
	if i == len(s.strings) || id < s.strings[i].Min {
		return "", fmt.Errorf("the trace has no string %d", id)
	}
	b := s.strings[i]

	d := decoders.Get().(*decoder)
	defer s.release(d, &err)
	r, err := s.holder(b).read(b, &d.bytes)
	if err != nil {
		return "", err
	}
	var lengths []int64
	d.columns.Resize(checkCount(int(b.Max-b.Min+1)), &lengths)
	r.Read(lengths)
	for _, length := range lengths[:id-b.Min] {
		r = r[length:]
	}
	return string(r[:lengths[id-b.Min]]), nil
}
