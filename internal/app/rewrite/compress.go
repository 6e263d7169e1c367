package rewrite

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"

	"github.com/prvlens/prvlens/internal/base/prvtext"
)

// compress compresses as the suffix of path says, on all cores. Their number does not change the bytes.
func compress(ctx context.Context, out io.Writer, path string) (io.WriteCloser, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz":
		return pgzip.NewWriter(out), nil
	case ".zst":
		return newFrameWriter(ctx, out)
	}
	return nopCloser{out}, nil
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// frameSize is the text of a frame. A reader that starts within one inflates that much in vain.
const frameSize = 4 << 20

// A frameWriter writes zstd's seekable format, whose frames several readers can share.
type frameWriter struct {
	out     io.Writer
	encoder *zstd.Encoder
	frames  *pipeline
	text    *[]byte // of the next frame
	table   prvtext.SeekTable
}

var frameTexts = sync.Pool{New: func() any { return new(make([]byte, 0, frameSize)) }}

func newFrameWriter(ctx context.Context, out io.Writer) (*frameWriter, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithWindowSize(frameSize), zstd.WithZeroFrames(true))
	if err != nil {
		return nil, err
	}
	w := &frameWriter{out: out, encoder: encoder, text: frameTexts.Get().(*[]byte)}
	w.frames = newPipeline(ctx, runtime.GOMAXPROCS(0)+1, w.writeFrame)
	return w, nil
}

func (w *frameWriter) Write(data []byte) (written int, _ error) {
	for written < len(data) {
		if len(*w.text) == frameSize {
			if err := w.endFrame(); err != nil {
				return written, err
			}
		}
		n := min(len(data)-written, frameSize-len(*w.text))
		*w.text = append(*w.text, data[written:][:n]...)
		written += n
	}
	return written, nil
}

func (w *frameWriter) endFrame() error {
	text := w.text
	w.text = frameTexts.Get().(*[]byte)
	return w.frames.add(func(buffer []byte) []byte {
		frame := w.encoder.EncodeAll(*text, buffer)
		*text = (*text)[:0]
		frameTexts.Put(text)
		return frame
	})
}

// writeFrame lists each frame as a full one. Close corrects the last.
func (w *frameWriter) writeFrame(frame []byte) error {
	w.table = append(w.table, prvtext.Frame{Size: uint32(len(frame)), TextSize: frameSize})
	_, err := w.out.Write(frame)
	return err
}

func (w *frameWriter) Close() error {
	lastSize := len(*w.text)
	if err := cmp.Or(w.endFrame(), w.frames.wait()); err != nil {
		return err
	}
	w.table[len(w.table)-1].TextSize = uint32(lastSize)
	return w.table.Write(w.out)
}
