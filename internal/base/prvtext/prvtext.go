// Package prvtext reads the text of a Paraver trace's files, whether they are
// plain, gzip or zstd, and UTF-8 or UTF-16. It also splits off the preamble of a
// .prv file, so that the parser and the trace tools agree on where records begin.
package prvtext

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine bounds the memory that a file without line ends can take.
const MaxLine = 64 << 20

// ErrLongLine reports a line of more than [MaxLine] bytes.
var ErrLongLine = fmt.Errorf("the line is longer than %d MB", MaxLine>>20)

const utf8BOM = "\ufeff"

// A Reader gives the text of a file, as UTF-8 without a byte order mark.
//
// A compressed stream that is cut short gives what it has, and then
// [io.ErrUnexpectedEOF].
type Reader struct {
	*bufio.Reader
	Compressed bool
	Line       int64 // the number of the last line of the preamble that was read
	Offset     int64 // in the unpacked file, after that line; meaningless for UTF-16
	IsUTF16    bool

	decompressor io.Closer
}

// NewReader returns the text in file. The content decides how it is read, since
// browsers unpack downloads and keep their names.
func NewReader(file io.Reader) (*Reader, error) {
	r := &Reader{Reader: bufio.NewReaderSize(file, 64<<10)}
	text, err := decompress(r.Reader)
	if err != nil {
		return nil, err
	}
	if text != nil {
		r.Reader = bufio.NewReader(explained{text})
		r.Compressed = true
		r.decompressor = text
	}
	first, _ := r.Peek(len(utf8BOM))
	if err := checkUnpacked(r.Reader); err != nil {
		r.Close()
		return nil, err
	}
	// Only text that may have a byte order mark pays for decoding.
	if len(first) > 0 && first[0] >= utf8.RuneSelf {
		if string(first) == utf8BOM {
			r.Offset = int64(len(utf8BOM))
		}
		r.IsUTF16 = first[0] >= 0xfe
		r.Reader = bufio.NewReader(transform.NewReader(r.Reader, unicode.BOMOverride(transform.Nop)))
	}
	return r, nil
}

// Close releases the decompressor. It leaves the file open.
func (r *Reader) Close() {
	if r.decompressor != nil {
		_ = r.decompressor.Close() // Read has reported any error
	}
}

// readLine returns the next line with its line end, which the last may lack.
func (r *Reader) readLine() ([]byte, error) {
	r.Line++
	var line []byte
	for len(line) <= MaxLine {
		part, err := r.ReadSlice('\n')
		r.Offset += int64(len(part))
		line = append(line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
	return nil, ErrLongLine
}
