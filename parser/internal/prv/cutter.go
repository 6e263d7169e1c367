package prv

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/prvlens/prvlens/internal/base/prvtext"
)

const (
	// pieceSize is small enough for a piece and its records to stay in a core's cache.
	pieceSize = 256 << 10
	// lookAhead is how far the last line of a piece is expected to reach beyond its cell.
	lookAhead = 1 << 10
)

// A cutter cuts a text into pieces. The text is divided into cells of pieceSize
// bytes, and a piece has the lines that begin in one cell.
type cutter struct {
	text    io.Reader
	at, end int64  // where the next line begins, and from where lines are left alone
	carry   []byte // what has been read beyond at
	err     error  // what the last read has returned
}

var errNoNewline = errors.New("the last line has no line end, so the file may have been cut short")

// next returns the next piece in the memory of buffer, with wordSlack bytes of
// capacity to spare. If no piece follows, ending says why.
func (c *cutter) next(buffer []byte) (piece []byte, ending error) {
	if c.at >= c.end {
		return buffer[:0], io.EOF
	}
	text, isEnded := c.readLines(buffer, int(pieceSize-c.at%pieceSize))
	if isEnded {
		return text, nil
	}
	whole := bytes.LastIndexByte(text, '\n') + 1
	atEnd := c.err == io.EOF || errors.Is(c.err, prvtext.ErrTrailingData)
	if atEnd && len(bytes.TrimSpace(text[whole:])) > 0 {
		return append(text, '\n'), errNoNewline
	}
	return text[:whole], c.err
}

// skipLine passes over the rest of a line, which belongs to the share before.
func (c *cutter) skipLine() { c.readLines(nil, 1) }

// readLines returns the fewest whole lines that have at least minSize bytes. If
// reading fails first, it returns all that is left, which no line end need end.
func (c *cutter) readLines(buffer []byte, minSize int) (text []byte, isEnded bool) {
	text = append(buffer[:0], c.carry...)
	searched := minSize - 1
	for size := minSize + lookAhead; ; size += pieceSize {
		text = c.fill(text, size)
		searched = min(searched, len(text))
		if i := bytes.IndexByte(text[searched:], '\n'); i >= 0 {
			whole := searched + i + 1
			c.carry = append(c.carry[:0], text[whole:]...)
			c.at += int64(whole)
			return text[:whole], true
		}
		searched = len(text)
		if c.err == nil && len(text) > minSize+prvtext.MaxLine {
			c.err = prvtext.ErrLongLine
		}
		if c.err != nil {
			c.carry = nil
			return text, false
		}
	}
}

// fill reads until text has a size, or reading fails.
func (c *cutter) fill(text []byte, size int) []byte {
	text = slices.Grow(text, max(0, size-len(text))+len("\n")+wordSlack)
	for len(text) < size && c.err == nil {
		var n int
		n, c.err = c.text.Read(text[len(text):size])
		text = text[:len(text)+n]
	}
	return text
}
