package rewrite

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/trace"
)

// Files returns the files that hold the records of a trace written to path.
// That is path itself if it ends in .prv, .prv.gz or .prv.zst, or names a pipe
// or device. For X.parquet, it is X.states.parquet, X.events.parquet and
// X.messages.parquet. Any other suffix is an error.
func Files(path string) ([]string, error) {
	switch suffix := filepath.Ext(path); {
	case strings.EqualFold(suffix, ".parquet"):
		stem := strings.TrimSuffix(path, suffix)
		return []string{stem + ".states" + suffix, stem + ".events" + suffix, stem + ".messages" + suffix}, nil
	case tracefile.IsPRV(path) || outfile.IsStream(path):
		return []string{path}, nil
	}
	return nil, fmt.Errorf("%s: the name must end in .prv, .prv.gz, .prv.zst or .parquet", path)
}

// companion returns the path of a trace's .pcf or .row, or "" if it has none.
func companion(tracePath, suffix string) string {
	for _, path := range tracefile.Companions(tracePath, suffix) {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// save writes the result's files.
func (j *job) save(ctx context.Context, path string, records stream) error {
	release := outfile.Protect(tracefile.WithCompanions(j.source.Files)...)
	defer release()
	files, err := Files(path)
	if err != nil {
		return err
	}
	if len(files) > 1 {
		return j.writeParquet(ctx, files, records)
	}
	labels, err := j.labelFiles(path)
	if err != nil {
		return err
	}
	return Save(path, labels, func(file io.Writer) error {
		out, err := compress(ctx, file, path)
		if err != nil {
			return err
		}
		return cmp.Or(j.writePrv(ctx, out, records), out.Close())
	})
}

// A LabelFile is the .pcf or the .row of a trace that is being written.
type LabelFile struct {
	Suffix string
	Text   []byte
}

// Save writes a .prv file, which fill fills, with its .pcf and .row. The trace
// gets its name last, so it is never there without its labels. A label file that
// has the right text already is left alone, since another trace may share it.
func Save(path string, labels []LabelFile, fill func(io.Writer) error) error {
	labels = missingLabels(path, labels)
	return outfile.WriteAll(withLabels(path, labels), func(files []io.Writer) error {
		for i, file := range labels {
			if _, err := files[1+i].Write(file.Text); err != nil {
				return err
			}
		}
		return fill(files[0])
	})
}

// CheckSave returns the error with which [Save] would refuse a path.
func CheckSave(path string, labels []LabelFile) error {
	return outfile.Check(withLabels(path, missingLabels(path, labels))...)
}

// missingLabels returns the label files that must be written for a trace at a path.
func missingLabels(path string, labels []LabelFile) []LabelFile {
	return slices.DeleteFunc(slices.Clone(labels), func(file LabelFile) bool { return file.isBeside(path) })
}

// withLabels returns the path of a trace, followed by the paths of its label files.
func withLabels(path string, labels []LabelFile) []string {
	paths := []string{path}
	for _, file := range labels {
		paths = append(paths, tracefile.Stem(path)+file.Suffix)
	}
	return paths
}

// isBeside reports whether a trace at a path would find this text without its being written.
func (f LabelFile) isBeside(tracePath string) bool {
	existing := companion(tracePath, f.Suffix)
	if existing == "" {
		return len(f.Text) == 0
	}
	info, err := os.Stat(existing)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(f.Text)) {
		return false
	}
	text, err := os.ReadFile(existing)
	return err == nil && bytes.Equal(text, f.Text)
}

// labelFiles returns the label files of a result at a path, except the files that it shares with the source.
func (j *job) labelFiles(path string) ([]LabelFile, error) {
	if outfile.IsStream(path) {
		return nil, nil
	}
	var files []LabelFile
	for _, file := range Labels(&j.info) {
		original := companion(j.source.Path, file.Suffix)
		isChanged := j.relabelled && file.Suffix == ".pcf"
		isPlain := strings.EqualFold(filepath.Ext(original), file.Suffix)
		switch {
		case isChanged:
		case outfile.Same(companion(path, file.Suffix), original): // as from x.prv to x.prv.gz
			continue
		case j.copyLabels && isPlain:
			text, err := os.ReadFile(original)
			if err != nil {
				return nil, err
			}
			file.Text = text
		}
		files = append(files, file)
	}
	return files, nil
}

// Labels returns the .pcf and the .row that hold the names of a trace.
func Labels(info *trace.Info) []LabelFile {
	return []LabelFile{{".pcf", pcfText(&info.Labels)}, {".row", rowText(&info.Objects)}}
}
