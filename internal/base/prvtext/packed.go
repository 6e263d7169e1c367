package prvtext

import (
	"bufio"
	"bytes"
	"errors"
)

// packings has what users give in place of a trace: mostly one that is packed in a way that a Reader does not undo.
var packings = []struct {
	offset  int
	magic   string
	message string
}{
	{0, "PK\x03\x04", "is a zip archive; unpack it first"},
	{0, "7z\xbc\xaf", "is a 7-Zip archive; unpack it first"},
	{257, "ustar\x00", "is a tar archive; unpack it first"},
	{257, "ustar  \x00", "is a tar archive; unpack it first"},
	{0, "\xfd7zXZ\x00", "is compressed with xz; unpack it first, or use gzip or zstd"},
	{4, "1AY&SY", "is compressed with bzip2; unpack it first, or use gzip or zstd"},
	{0, gzipMagic, "is compressed twice; unpack it once"},
	{0, zstdMagic, "is compressed twice; unpack it once"},
	{0, "version https://git-lfs.", "is only the pointer of Git LFS; 'git lfs pull' fetches the file"},
	{0, "\x7fELF", "is a program, not a trace; 'prvlens record' runs a program and writes its trace"},
}

// checkUnpacked returns an error that names the packing of some content, if it has one.
// It looks only at what has been read, so that it never waits for a pipe.
func checkUnpacked(content *bufio.Reader) error {
	head, _ := content.Peek(content.Buffered()) // Buffered bytes give no error.
	for _, p := range packings {
		if len(head) > p.offset && bytes.HasPrefix(head[p.offset:], []byte(p.magic)) {
			return errors.New(p.message)
		}
	}
	return nil
}
