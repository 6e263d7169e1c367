// Package recording is the importer of what prvlens record writes. Package raw decodes the
// files. This one does all that the recorder leaves undone: it matches
// messages, aligns the clocks of nodes, and names addresses.
//
// A player goes through the records of all processes in step. For a job on several nodes it
// does so twice: first for the bounds on their clocks, and then to write the rows.
package recording

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// Format is the importer's row. A recording goes by the path of its anchor file.
var Format = importer.Format{
	Suffixes:  []string{tracefile.AnchorSuffix},
	Recognize: isAnchor,
	Files:     func(_ fs.FS, anchor string) []string { return []string{anchor, filepath.Dir(anchor)} },
	Open:      open,
	Discovers: true,
	NoRecords: "no thread has recorded anything",
}

const (
	// version changes whenever a recording would give other records, so that old indexes are rebuilt.
	version = 2
	// textRatio is about how much larger the streams are as a .prv file.
	textRatio = 20
)

func isAnchor(_ fs.FS, path string) bool {
	return strings.EqualFold(filepath.Ext(path), tracefile.AnchorSuffix)
}

type input struct {
	job    *job
	writer *writer
	source importer.Source
}

func open(ctx context.Context, fsys fs.FS, anchor string) (importer.Input, error) {
	recording, err := raw.Open(ctx, fsys, anchor)
	if err != nil {
		return nil, err
	}
	j, err := newJob(fsys, recording)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", anchor, err)
	}
	source, err := importer.Survey(ctx, fsys, recording.Files)
	source.TextSize = textRatio * source.Size
	source.Identity = fmt.Sprint("recording ", version, " ", source.Identity)
	return &input{job: j, writer: newWriter(j), source: source}, err
}

func (in *input) Source() importer.Source { return in.source }
func (in *input) Describe() importer.Description {
	return importer.Description{Info: in.writer.describe()}
}
func (in *input) Close() {} // No file stays open.

func (in *input) Read(ctx context.Context, out importer.Output) (importer.Result, error) {
	if err := in.job.alignClocks(ctx); err != nil {
		return importer.Result{}, err
	}
	err := in.writer.write(ctx, out.Builder, func(read int64) error {
		return out.Advance(importer.Position{Read: read, Text: textRatio * read}, nil)
	})
	// A mapped file changes without its time, so an index of a job that may still run could never be trusted.
	isRunning := in.job.unfinished() > 0
	// Nor would an index notice that a file of the program has come back, with the names that it lacks.
	lacksNames := len(in.writer.names.changed) > 0
	return importer.Result{Changed: isRunning || lacksNames}, err
}
