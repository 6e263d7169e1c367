package cubex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
)

const (
	blockSize  = 512
	maxMembers = 1 << 18
)

var paxSize = regexp.MustCompile(`(?m)^\d+ size=(\d+)$`)

// A tarHeader is the block before each member.
type tarHeader [blockSize]byte

func (h *tarHeader) name() string {
	name, _, _ := bytes.Cut(h[:100], []byte{0})
	return string(name)
}

// size reads octal digits, or GNU's binary form.
func (h *tarHeader) size() (size int64, ok bool) {
	const binaryMark = 0x80
	field := h[124:136]
	if field[0] == binaryMark {
		size = int64(binary.BigEndian.Uint64(field[4:]))
		return size, size >= 0
	}
	size, err := strconv.ParseInt(strings.Trim(string(field), " \x00"), 8, 64)
	return size, err == nil && size >= 0
}

// isPax reports whether the member describes the next one, as it must for 8 GB or more.
func (h *tarHeader) isPax() bool { return h[156] == 'x' }

// noSize says that no pax header has announced a member's size.
const noSize = -1

// listMembers walks a tar archive. Package archive/tar will not do, as it
// refuses the wrong checksums that CubeW 4.8 writes.
func listMembers(file io.ReaderAt, size int64) (map[string]*io.SectionReader, error) {
	members := map[string]*io.SectionReader{}
	var header tarHeader
	announced := int64(noSize)
	for at := int64(0); len(members) < maxMembers; {
		n, err := file.ReadAt(header[:], at)
		if err != nil && err != io.EOF {
			return nil, err
		}
		length, ok := header.size()
		switch {
		case size == 0:
			return nil, errors.New("the file is empty")
		case at == 0 && (n < blockSize || !ok):
			return nil, errors.New("not a Cube 4 profile, which is a tar archive; cube3to4 converts older ones")
		case n < blockSize:
			return nil, errors.New("the file is cut short: the archive has no end")
		case header == tarHeader{}:
			return members, nil
		case !ok:
			return nil, fmt.Errorf("the archive is damaged at byte %d", at)
		}
		if announced != noSize {
			length = announced
			announced = noSize
		}
		at += blockSize
		if length > size-at {
			return nil, fmt.Errorf("the file is cut short within %q", header.name())
		}
		member := io.NewSectionReader(file, at, length)
		if header.isPax() {
			announced, err = announcedSize(member)
			if err != nil {
				return nil, fmt.Errorf("the archive is damaged at byte %d: %w", at, err)
			}
		} else {
			members[path.Clean(header.name())] = member
		}
		blocks := (length + blockSize - 1) / blockSize
		at += blocks * blockSize
	}
	return nil, fmt.Errorf("the archive has more than %d members", maxMembers)
}

// announcedSize returns the size in a pax header, or noSize.
func announcedSize(header io.Reader) (int64, error) {
	text, err := io.ReadAll(io.LimitReader(header, 64<<10))
	if m := paxSize.FindSubmatch(text); m != nil && err == nil {
		return strconv.ParseInt(string(m[1]), 10, 64)
	}
	return noSize, err
}
