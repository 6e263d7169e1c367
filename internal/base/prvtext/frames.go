package prvtext

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// A SeekTable lists the frames of a file in zstd's seekable format. Each frame can
// be inflated by itself. The table ends the file, in a frame that other readers skip.
type SeekTable []Frame

// A Frame has the sizes of one frame, in the file and as text.
type Frame struct{ Size, TextSize uint32 }

type (
	seekHeader struct{ Magic, Size uint32 }
	seekFooter struct {
		Frames uint32
		Flags  uint8
		Magic  uint32
	}
)

const (
	seekHeaderMagic = 0x184d2a5e
	seekFooterMagic = 0x8f92eab1
	seekHeaderSize  = 8
	seekFooterSize  = 9
	seekEntrySize   = 8

	// With this flag, a checksum follows the sizes of each frame.
	flagChecksums = 0x80
	checksumSize  = 4
)

// Write writes the table, which must follow its frames.
func (t SeekTable) Write(file io.Writer) error {
	header := seekHeader{Magic: seekHeaderMagic, Size: uint32(len(t)*seekEntrySize + seekFooterSize)}
	footer := seekFooter{Frames: uint32(len(t)), Magic: seekFooterMagic}
	for _, section := range []any{header, t, footer} {
		if err := binary.Write(file, binary.LittleEndian, section); err != nil {
			return err
		}
	}
	return nil
}

// ReadSeekTable returns the table of a file, or nil if it has none that accounts for all of it.
func ReadSeekTable(file io.ReaderAt, size int64) (table SeekTable) {
	var footer seekFooter
	err := binary.Read(io.NewSectionReader(file, size-seekFooterSize, seekFooterSize), binary.LittleEndian, &footer)
	if err != nil || footer.Magic != seekFooterMagic {
		return nil
	}
	entry := make([]byte, seekEntrySize)
	if footer.Flags&flagChecksums != 0 {
		entry = make([]byte, seekEntrySize+checksumSize)
	}
	entriesSize := int64(footer.Frames) * int64(len(entry))
	entriesBegin := size - seekFooterSize - entriesSize
	entries := bufio.NewReader(io.NewSectionReader(file, entriesBegin, entriesSize))
	unlisted := entriesBegin - seekHeaderSize
	for range footer.Frames {
		if _, err := io.ReadFull(entries, entry); err != nil {
			return nil
		}
		frame := Frame{Size: binary.LittleEndian.Uint32(entry), TextSize: binary.LittleEndian.Uint32(entry[4:])}
		unlisted -= int64(frame.Size)
		if unlisted < 0 || frame.Size == 0 {
			return nil
		}
		table = append(table, frame)
	}
	if unlisted != 0 {
		return nil
	}
	return table
}

// TextSize returns the size of all frames as text.
func (t SeekTable) TextSize() (size int64) {
	for _, frame := range t {
		size += int64(frame.TextSize)
	}
	return size
}

// TextFrom returns the text of the table's file, from an offset in that text on.
func (t SeekTable) TextFrom(file io.ReaderAt, offset int64) (io.Reader, error) {
	// Such a decoder starts no goroutines, and so needs no closing.
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	r := &frameReader{file: file, frames: t, decoder: decoder, skip: offset}
	for len(r.frames) > 0 && int64(r.frames[0].TextSize) <= r.skip {
		r.skip -= int64(r.frames[0].TextSize)
		r.dropFrame()
	}
	return explained{r}, nil
}

// A frameReader inflates frames in turn. It checks their sizes, since a wrong table would lose or repeat text.
type frameReader struct {
	file    io.ReaderAt
	decoder *zstd.Decoder
	skip    int64 // the bytes of text to pass over

	frames   SeekTable // those that have not been read to their end
	offset   int64     // of the first of them
	isOpen   bool
	inflated int64 // of the first of them
}

func (r *frameReader) dropFrame() {
	r.offset += int64(r.frames[0].Size)
	r.frames = r.frames[1:]
	r.isOpen = false
	r.inflated = 0
}

func (r *frameReader) Read(p []byte) (int, error) {
	for r.skip > 0 && len(p) > 0 {
		n, err := r.inflate(p[:min(int64(len(p)), r.skip)])
		r.skip -= int64(n)
		if err != nil {
			return 0, err
		}
	}
	return r.inflate(p)
}

// inflate reads from the first frame, and goes on to the next at its end.
func (r *frameReader) inflate(p []byte) (int, error) {
	if len(r.frames) == 0 {
		return 0, io.EOF
	}
	frame := r.frames[0]
	if !r.isOpen {
		if err := r.decoder.Reset(io.NewSectionReader(r.file, r.offset, int64(frame.Size))); err != nil {
			return 0, err
		}
		r.isOpen = true
	}
	n, err := r.decoder.Read(p)
	r.inflated += int64(n)
	switch {
	case err == io.EOF && r.inflated == int64(frame.TextSize):
		r.dropFrame()
		return n, nil
	case err == io.EOF, errors.Is(err, io.ErrUnexpectedEOF), r.inflated > int64(frame.TextSize):
		return n, ErrDamaged
	}
	return n, err
}
