// Package prv is the importer of Paraver's traces: a .prv file, plain or
// compressed, and the .pcf and .row files beside it.
//
// The text is never held. It is cut at line ends into pieces that all cores
// parse at once, with no allocation per record. The header and the labels are
// read at every open, so an edit of the .pcf shows without a new index.
//
// Several readers can each take a range of the text, if that is plain or in
// zstd's seekable format. Warnings get their line numbers when the shares are joined.
package prv

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"runtime"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/trace"
)

// Format is the importer's row.
var Format = importer.Format{
	Suffixes:   []string{".prv", ".prv.gz", ".prv.zst"},
	Companions: []string{".pcf", ".pcf.gz", ".pcf.zst", ".row", ".row.gz", ".row.zst"},
	Recognize:  isFile,
	Files:      files,
	Open:       open,
	NoRecords:  "the trace has a header but no usable record",
}

// version changes whenever a text would give other records or warnings, so
// that old indexes are rebuilt.
const version = 3

// isFile accepts any name, since a pipe has no suffix. The header tells the rest.
func isFile(fsys fs.FS, path string) bool {
	stat, err := fs.Stat(fsys, path)
	return err != nil || !stat.IsDir()
}

func files(fsys fs.FS, path string) []string {
	all := []string{path}
	for _, suffix := range []string{".pcf", ".row"} {
		if companion, ok := findCompanion(fsys, path, suffix); ok {
			all = append(all, companion)
		}
	}
	return all
}

// An input is a .prv file whose source is at the first record.
type input struct {
	source *source
	info   trace.Info
	damage damage // in the lines before the records

	// Split sets these fields.
	textSize int64
	frames   prvtext.SeekTable // nil unless the file is compressed
}

func open(ctx context.Context, fsys fs.FS, path string) (importer.Input, error) {
	src, err := openSource(ctx, fsys, path)
	if err != nil {
		return nil, err
	}
	in := &input{source: src, info: trace.Info{Path: path}}
	if err := in.readPreamble(ctx); err != nil {
		src.close()
		return nil, err
	}
	readCompanions(ctx, fsys, &in.info)
	return in, nil
}

func (in *input) Describe() importer.Description { return importer.Description{Info: in.info} }
func (in *input) Close()                         { in.source.close() }

func (in *input) Source() importer.Source {
	const (
		typicalCompression = 6
		typicalPipe        = 1 << 30
	)
	s := in.source
	if s.isPipe {
		return importer.Source{TextSize: typicalPipe, OnDisk: s.onDisk != nil}
	}
	textSize := s.size
	if s.Compressed {
		textSize *= typicalCompression
	}
	return importer.Source{
		Size:     s.size,
		TextSize: textSize,
		OnDisk:   s.onDisk != nil,
		Identity: fmt.Sprintf("prv %d %d %v", version, s.size, s.stamp),
	}
}

func (in *input) Read(ctx context.Context, out importer.Output) (importer.Result, error) {
	s := in.source
	b := &body{cutter: cutter{text: s, at: s.Offset, end: math.MaxInt64}, read: &s.read, out: out}
	changed, err := in.parse(ctx, b, runtime.GOMAXPROCS(0))
	if err != nil {
		return importer.Result{}, err
	}
	records, err := out.Builder.Snapshot()
	if err != nil {
		return importer.Result{}, err
	}
	warnings, err := in.judge([]notes{b.notes}, records)
	return importer.Result{Warnings: warnings, Changed: changed}, err
}

// parse parses a body, and reports whether the file has changed meanwhile.
func (in *input) parse(ctx context.Context, b *body, cores int) (changed bool, _ error) {
	parseErr := b.parse(ctx, &in.info.Objects, cores)
	changed, changeErr := in.source.changed()
	if changed {
		b.notes.damage.note("the file changed while it was being read; open it again when it is complete")
	}
	// A change comes before an error that it may explain.
	return changed, cmp.Or(ctx.Err(), changeErr, parseErr)
}
