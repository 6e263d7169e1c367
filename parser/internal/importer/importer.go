// Package importer is the contract between package parser and the reader of
// each format.
//
// An importer turns its files into states, events and messages. Package parser
// does the rest, once for all formats: it resolves paths, keeps the index,
// reports progress, offers partial traces, and turns a panic into an error.
package importer

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// A Format is a row of the table of importers.
type Format struct {
	// Suffixes end the names of its traces, and Companions the names of the
	// files that come with one. Both are in lower case.
	Suffixes, Companions []string

	// Recognize reports whether a file or folder is a trace in this format.
	// The path may be that of a pipe, which can be read only once.
	Recognize func(fsys fs.FS, path string) bool

	// Files lists the files and folders that a trace is read from, path first.
	Files func(fsys fs.FS, path string) []string

	// Open prepares to read a trace. It reads no records, since an index may have them.
	Open func(ctx context.Context, fsys fs.FS, path string) (Input, error)

	// Discovers says that the description is complete only when the records have
	// been read. The index then keeps it.
	Discovers bool

	// NoRecords is the error for a trace that has none.
	NoRecords string
}

// An Input is an open trace.
type Input interface {
	// Source tells the size and identity of the files.
	Source() Source

	// Describe returns what is known of the trace so far. It is called before
	// Read, from within [Output.Advance], and after Read. Partial traces keep the
	// result, so the input must not change its maps and lists afterwards.
	Describe() Description

	// Read gives all records to out. It is called at most once.
	Read(ctx context.Context, out Output) (Result, error)

	Close()
}

// A Source tells how much there is to read, and whether an index of it can serve again.
type Source struct {
	Size     int64 // the bytes that progress counts up to; 0 if unknown
	TextSize int64 // about what the records would take as a .prv file
	OnDisk   bool  // false for an embedded trace, which gets no index file

	// Identity changes whenever the files change, or the importer would read them differently.
	// Identity is empty if the files cannot be read again.
	Identity string
}

// A Description is all of a trace but its records. Package parser fills in its
// Path and Files, and what follows from the records.
type Description struct {
	Info trace.Info

	// Rows gives the row of each thread, by the number that writers know it by.
	// Rows is nil if each thread's number is already its row.
	Rows []int
}

// An Output takes the records of an input.
type Output struct {
	// Builder starts with the threads that were described before Read. An input
	// that finds more of them, or strings, adds them here.
	Builder *store.Builder

	// Advance reports progress, and may show the user all that has been staged. The
	// input calls it in a writer's turn, after [store.Writer.Stage]. It passes that
	// writer, unless another goroutine is flushing it.
	Advance func(at Position, unflushed *store.Writer) error
}

// A Position says how far an input has been read.
type Position struct {
	Read int64 // of [Source.Size]
	Text int64 // of [Source.TextSize]
}

// A Result tells how the reading went.
type Result struct {
	Warnings []Warning
	Notes    []byte // of a share, for [Splitter.Join]
	Changed  bool   // The files changed meanwhile, so their index is not kept.
}

// A Warning is about the records. It lacks the trace's path, because the index
// keeps it and the same trace may be opened by another name.
type Warning struct {
	File string // within the trace, if that is a folder; otherwise empty
	Line int64  // 0 if it is about no one line
	Text string
}

// In returns the warning as a user sees it.
func (w Warning) In(path string) string {
	if w.File != "" {
		folder := path[:len(strings.TrimRight(filepath.ToSlash(path), "/"))]
		path = folder + string(filepath.Separator) + w.File
	}
	if w.Line == 0 {
		return fmt.Sprintf("%s: %s", path, w.Text)
	}
	return fmt.Sprintf("%s:%d: %s", path, w.Line, w.Text)
}
