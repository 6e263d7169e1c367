package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"testing"
)

// withSoundFooter corrects the checksum of an index, so that damage gets past it.
func withSoundFooter(index []byte) []byte {
	var f footer
	end := len(index) - binary.Size(f)
	if end < 0 {
		return index
	}
	_, _ = binary.Decode(index[end:], binary.LittleEndian, &f) // There are enough bytes.
	if f.Size < 0 || f.Size > int64(end) {
		return index
	}
	f.Checksum = crc32.Checksum(index[end-int(f.Size):end], castagnoli)
	sound, _ := binary.Append(bytes.Clone(index[:end]), binary.LittleEndian, f)
	return sound
}

// wantRecordsOrDamage checks that a file is refused, read, or found damaged.
func wantRecordsOrDamage(t *testing.T, index []byte) {
	s, _, err := openBytes(index)
	if err == nil {
		_, err = readAll(s)
		for _, b := range s.strings {
			_, _ = s.Text(b.Max) // It may be no number of a string, but must not panic.
		}
	}
	if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, errNoIndex) {
		t.Fatalf("got the error %v", err)
	}
}

func FuzzIndex(f *testing.F) {
	for _, lines := range []int{1, 12} {
		index, _, _ := buildIndex(f, lines)
		f.Add(index)
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		wantRecordsOrDamage(t, index)
		wantRecordsOrDamage(t, withSoundFooter(index))
	})
}

func TestDamageThatPassesTheChecksum(t *testing.T) {
	index, _, _ := buildIndex(t, 12)
	for i := range index {
		for _, flip := range []byte{1, 0x40, 0xff} {
			damaged := bytes.Clone(index)
			damaged[i] ^= flip
			wantRecordsOrDamage(t, withSoundFooter(damaged))
		}
	}
}
