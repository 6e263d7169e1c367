package prv

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// A stamp tells one content of a file from another without reading all of it.
// The samples help where the status is blind: many cluster file systems keep
// times in whole seconds.
type stamp struct {
	status  string
	samples uint32
}

// takeStamp samples the first size bytes of a file.
func takeStamp(file *os.File, size int64) (s stamp, err error) {
	const (
		gaps       = 8 // between the samples
		sampleSize = 4 << 10
	)
	s.status, err = cache.Identity(file)
	if err != nil {
		return s, err
	}
	sample := make([]byte, min(size, sampleSize))
	for i := range int64(gaps + 1) {
		offset := (size - int64(len(sample))) * i / gaps
		n, err := file.ReadAt(sample, offset)
		if err != nil && err != io.EOF {
			return s, err
		}
		s.samples = crc32.Update(s.samples, crc32.IEEETable, sample[:n])
	}
	return s, nil
}

func (s *source) hasStamp() bool { return s.onDisk != nil && !s.isPipe }

var errRewritten = errors.New("the file was overwritten while it was being read; open it again")

// changed reports whether the file is no longer as it was opened. Growing leaves
// what was read sound; any other change of the text is an error.
func (s *source) changed() (bool, error) {
	if !s.hasStamp() {
		return false, nil
	}
	now, err := takeStamp(s.onDisk, s.size)
	if err == nil && now.samples != s.stamp.samples {
		err = fmt.Errorf("%s: %w", s.path, errRewritten)
	}
	return now != s.stamp, err
}
