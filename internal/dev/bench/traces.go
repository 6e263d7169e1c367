package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/prvlens/prvlens/internal/base/tracefile"
)

// A shape is a kind of benchmark trace: copies of a small trace side by side,
// repeated in time.
type shape struct {
	name   string
	seed   string // a path in the repository, or empty if the user names the seed
	copies int    // 0 for the jittered trace, which takes only the seed's labels
}

// tooWideForPeer is the shape that paramedir misreads: it drops the threads past 65,535.
const tooWideForPeer = "huge"

var shapes = []shape{
	{"counters", "", 1},
	{"long", "assets/demo/stencil.prv.zst", 1},
	{"wide", "assets/demo/stencil.prv.zst", 640},
	{"huge", "testdata/traces/late-sender.prv", 25_000},
	{"jitter", "assets/demo/stencil.prv.zst", 0},
}

// A traceFile is a benchmark trace on disk.
type traceFile struct {
	shape, label, path string
	size               int64
}

// trace returns the trace of a shape, which it makes if the folder lacks it.
func (b *bench) trace(ctx context.Context, name string) (traceFile, error) {
	return b.traceAt(ctx, name, filepath.Join(b.traces, name+".prv"), b.megabytes*1e6)
}

func (b *bench) traceAt(ctx context.Context, name, path string, size int64) (traceFile, error) {
	s := shapes[slices.IndexFunc(shapes, func(s shape) bool { return s.name == name })]
	info, err := writeIfAbsent(path, func(w io.Writer) error {
		from := b.countersFrom
		if s.seed != "" {
			from = filepath.Join(b.root, s.seed)
		}
		if from == "" {
			return errors.New("the folder lacks this trace: give -counters-from to make it, or -traces to leave it out")
		}
		seed, err := readSeed(ctx, from)
		if err != nil {
			return err
		}
		if err := copyLabels(from, path); err != nil {
			return err
		}
		if s.copies == 0 {
			return writeJitter(ctx, w, size)
		}
		if filepath.Ext(path) != ".zst" {
			return seed.enlarge(ctx, w, s.copies, size)
		}
		z, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest))
		if err != nil {
			return err
		}
		return errors.Join(seed.enlarge(ctx, z, s.copies, size), z.Close())
	})
	if err != nil {
		return traceFile{}, err
	}
	return traceFile{shape: name, label: name, path: path, size: info.Size()}, nil
}

// gzipped returns the trace compressed with gzip.
func gzipped(t traceFile) (traceFile, error) {
	_, err := writeIfAbsent(t.path+".gz", func(w io.Writer) error {
		z := gzip.NewWriter(w)
		return errors.Join(copyFile(z, t.path), z.Close())
	})
	t.path += ".gz"
	return t, err
}

// writeIfAbsent writes a file unless it exists. An interruption leaves no part of it
// under its name.
func writeIfAbsent(path string, write func(io.Writer) error) (fs.FileInfo, error) {
	if info, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return info, err
	}
	log.Println("making", path)
	file, err := os.Create(path + ".part")
	if err != nil {
		return nil, err
	}
	// The file is synced now, since writing it back later would slow the first runs.
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()))
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// copyLabels gives one trace the .pcf of another, if that has one.
func copyLabels(from, to string) error {
	text, err := os.ReadFile(tracefile.Stem(from) + ".pcf")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(tracefile.Stem(to)+".pcf", text, 0o600)
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
