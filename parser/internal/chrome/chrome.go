// Package chrome reads Chrome's trace JSON, above all as PyTorch's profiler, Kineto, writes it.
//
// Real files are often not JSON. They lack the end of a bare list, have too few or too many commas
// between events, or have NaN, raw control characters and lone backslashes. They put numbers in
// quotes, and use words as ids. None of that gets a warning. They are also too large for a general
// decoder. So the package has its own scanner.
//
// An event may span many lines, and nothing marks where one begins. A file is
// therefore cut into chunks where it looks as if one did. Chunks are parsed side by
// side, with no effect but their own list of events. Those lists are then given to the
// capture in order. Only then does a wrong guess show, as a chunk that ends within an
// event, and the next chunk is parsed again with that rest before it.
package chrome

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/parser/internal/capture"
)

// Reader is the format's row. DFTracer writes .pfw, and Kineto leaves a .tmp if its job is killed.
var Reader = capture.Reader{
	Suffixes:  []string{".json", ".pfw", ".tmp"},
	Version:   4,
	TextRatio: 0.4,
	Sniff:     sniff,
	Start:     cycleStart,
	Read:      read,
}

const (
	// maxValueBytes bounds an event, and any other value that is kept.
	maxValueBytes = 16 << 20
	// maxArgsBytes bounds the args that are kept of one event.
	maxArgsBytes = 1 << 20
	// maxDepth bounds the nesting of objects and lists within an event.
	maxDepth = 128
)

func sniff(content *bufio.Reader) error {
	_, err := openDocument(content)
	return err
}

func read(ctx context.Context, in *capture.Input, f *capture.File) error {
	err := in.ReadContent(func(content *prvtext.Reader) error {
		return readDocument(ctx, content, in.Workers, f)
	})
	return capture.InFile(in.Path, err)
}

func readDocument(ctx context.Context, content io.Reader, workers int, f *capture.File) error {
	d, err := openDocument(content)
	if err != nil {
		return err
	}
	chunks := newChunks(ctx, d.text, workers)
	defer chunks.stop()
	t := newTranslator(f, &d.facts)
	list := &eventList{chunks: chunks, translator: t, line: d.line, offset: d.offset}
	rest, err := list.read(ctx)
	isListWhole := err == nil
	if isListWhole {
		err = d.finish(rest, list.line)
	}
	if errors.Is(err, errOpenList) && !d.isObject {
		err = nil // The format lets a bare list stay open.
	}
	if err := list.report(f, err); err != nil {
		return err
	}
	if !isListWhole && err != nil && len(t.tracks.streams) > 0 {
		f.Warn(0, "the profiler writes kernels and their launches last, so the GPU may seem more idle than it was")
	}
	t.finish()
	return nil
}
