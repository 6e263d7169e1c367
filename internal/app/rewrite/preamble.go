package rewrite

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// readPreamble returns the lines before a .prv file's records that an opened
// trace does not hold. A source that cannot be read again has none.
func readPreamble(path string) (intercommunicators, comments []string) {
	const mostRead = 64 << 20
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	text, err := inflate(bufio.NewReader(file))
	if err != nil {
		return nil, nil
	}
	defer text.Close()

	lines := bufio.NewScanner(io.LimitReader(text, mostRead))
	lines.Buffer(nil, mostRead)
	for seenHeader := false; lines.Scan(); {
		switch line := strings.Trim(lines.Text(), "\ufeff \t\r"); {
		case line == "" || seenHeader && strings.ContainsAny(line[:1], "cC"):
		case !seenHeader && line[0] == '#':
			seenHeader = true
		case seenHeader && strings.ContainsAny(line[:1], "iI"):
			intercommunicators = append(intercommunicators, line)
		case seenHeader && line[0] == '#':
			comments = append(comments, line)
		default:
			return intercommunicators, comments
		}
	}
	return intercommunicators, comments
}

func inflate(raw *bufio.Reader) (io.ReadCloser, error) {
	switch magic, _ := raw.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(raw)
	case bytes.Equal(magic, []byte("\x28\xb5\x2f\xfd")):
		text, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return text.IOReadCloser(), nil
	}
	return io.NopCloser(raw), nil
}
