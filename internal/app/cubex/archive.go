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
	blockSize   = 512
	mostMembers = 1 << 18
)

var paxSize = regexp.MustCompile(`(?m)^\d+ size=(\d+)$`)

// listMembers walks a tar archive. Package archive/tar will not do, as it
// refuses the wrong checksums that CubeW 4.8 writes.
func listMembers(file io.ReaderAt, size int64) (map[string]*io.SectionReader, error) {
	members := map[string]*io.SectionReader{}
	var header [blockSize]byte
	announced := int64(-1) // by a pax header, for a member of 8 GB or more
	for at := int64(0); len(members) < mostMembers; {
		n, err := file.ReadAt(header[:], at)
		if err != nil && err != io.EOF {
			return nil, err
		}
		length, ok := memberSize(header[124:136])
		switch {
		case size == 0:
			return nil, errors.New("the file is empty")
		case at == 0 && (n < blockSize || !ok):
			return nil, errors.New("not a Cube 4 profile, which is a tar archive; cube3to4 converts older ones")
		case n < blockSize:
			return nil, errors.New("the file is cut short: the archive has no end")
		case header == [blockSize]byte{}:
			return members, nil
		case !ok:
			return nil, fmt.Errorf("the archive is damaged at byte %d", at)
		}
		if announced >= 0 {
			length, announced = announced, -1
		}
		name, _, _ := bytes.Cut(header[:100], []byte{0})
		if at += blockSize; length > size-at {
			return nil, fmt.Errorf("the file is cut short within %q", name)
		}
		member := io.NewSectionReader(file, at, length)
		if header[156] != 'x' {
			members[path.Clean(string(name))] = member
		} else if announced, err = announcedSize(member); err != nil {
			return nil, fmt.Errorf("the archive is damaged at byte %d: %w", at, err)
		}
		at += (length + blockSize - 1) / blockSize * blockSize
	}
	return nil, fmt.Errorf("the archive has more than %d members", mostMembers)
}

// memberSize reads octal digits, or GNU's binary form.
func memberSize(field []byte) (size int64, ok bool) {
	if field[0] == 0x80 {
		size = int64(binary.BigEndian.Uint64(field[4:]))
		return size, size >= 0
	}
	size, err := strconv.ParseInt(strings.Trim(string(field), " \x00"), 8, 64)
	return size, err == nil && size >= 0
}

// announcedSize returns the size in a pax header, or -1.
func announcedSize(header io.Reader) (int64, error) {
	text, err := io.ReadAll(io.LimitReader(header, 64<<10))
	if m := paxSize.FindSubmatch(text); m != nil && err == nil {
		return strconv.ParseInt(string(m[1]), 10, 64)
	}
	return -1, err
}
