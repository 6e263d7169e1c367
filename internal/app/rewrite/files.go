package rewrite

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/tracefile"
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

// Spare returns an error if path leads to a trace, its .pcf or its .row.
func Spare(tracePath, path string) error {
	for _, input := range []string{tracePath, companion(tracePath, ".pcf"), companion(tracePath, ".row")} {
		if outfile.Same(path, input) {
			return fmt.Errorf("the output %s would overwrite the input %s", path, input)
		}
	}
	return nil
}

// save writes the result's files. The trace gets its name last, so it is never
// there without its labels.
func (j *job) save(path string, records stream) error {
	files, err := Files(path)
	for _, file := range files {
		err = cmp.Or(err, Spare(j.source.Path, file))
	}
	if err != nil {
		return err
	} else if len(files) > 1 {
		return j.writeParquet(files, records)
	}
	return outfile.Write(path, func(file io.Writer) error {
		out, err := deflate(file, path)
		if err != nil {
			return err
		}
		if err := cmp.Or(j.writePrv(out, records), out.Close()); err != nil || outfile.IsStream(path) {
			return err
		}
		if err := j.saveCompanion(path, ".pcf", pcfText(&j.info.Labels), j.relabelled); err != nil {
			return err
		}
		return j.saveCompanion(path, ".row", rowText(&j.info.Objects), false)
	})
}

func (j *job) saveCompanion(tracePath, suffix string, text []byte, changed bool) (err error) {
	path, original := tracefile.Stem(tracePath)+suffix, companion(j.source.Path, suffix)
	if !changed && outfile.Same(cmp.Or(companion(tracePath, suffix), path), original) {
		return nil // as from x.prv to x.prv.gz: both traces share it
	}
	if err := Spare(j.source.Path, path); err != nil {
		return err
	}
	if j.copyLabels && !changed && strings.EqualFold(filepath.Ext(original), suffix) { // not a compressed one
		if text, err = os.ReadFile(original); err != nil {
			return err
		}
	}
	if len(text) == 0 && companion(tracePath, suffix) == "" {
		return nil // nothing to say, and no other trace's labels to replace
	}
	return outfile.Write(path, func(out io.Writer) error {
		_, err := out.Write(text)
		return err
	})
}

type plain struct{ io.Writer }

func (plain) Close() error { return nil }

// deflate compresses as the suffix of path says.
func deflate(out io.Writer, path string) (io.WriteCloser, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz":
		return gzip.NewWriter(out), nil
	case ".zst":
		return zstd.NewWriter(out)
	}
	return plain{out}, nil
}
