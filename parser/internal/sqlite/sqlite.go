// Package sqlite reads the captures that are SQLite databases. It opens them, and
// gives each to the [Schema] that knows its tables.
//
// SQLite sees only the bytes of a file, and never its path. So it can neither
// change the file, nor lock it, nor leave a journal beside it. Only stored tables
// are read, since a view can hold any computation. A compressed database is unpacked
// to a scratch file in the cache folder.
package sqlite

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/prvlens/prvlens/parser/internal/capture"
)

// A Schema is the tables of one profiler.
type Schema struct {
	// Version changes whenever a database would give other records.
	Version   int
	Recognize func(db *DB) bool
	// Read gives all of a database to f. The database keeps the first error.
	Read func(db *DB, f *capture.File)
}

// textRatio is about the size of a database's records as a .prv, over its own.
const textRatio = 2

// NewReader returns the reader of the databases that have one of some schemas.
func NewReader(schemas ...Schema) *capture.Reader {
	reader := &capture.Reader{Suffixes: []string{".sqlite", ".sqlite3", ".db"}, TextRatio: textRatio, Sniff: sniff}
	for _, schema := range schemas {
		reader.Version += schema.Version
	}
	reader.Read = func(ctx context.Context, in *capture.Input, f *capture.File) error {
		if err := read(ctx, in, f, schemas); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", in.Path, err))
		}
		return nil
	}
	return reader
}

func sniff(content *bufio.Reader) error {
	head, err := content.Peek(len(magic))
	switch {
	case string(head) == magic:
		return nil
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(head) == 0:
		return capture.ErrEmpty
	}
	return capture.Unrelated("is no SQLite database")
}

func read(ctx context.Context, in *capture.Input, f *capture.File, schemas []Schema) error {
	db, err := open(ctx, in)
	if err != nil {
		return err
	}
	defer db.close()
	journal := journalOf(in)
	for _, schema := range schemas {
		if !schema.Recognize(db) {
			continue
		}
		if journal != "" {
			f.Warn(0, "%s beside it is not read, so the last events may be missing", journal)
		}
		schema.Read(db, f)
		return db.err
	}
	if journal != "" && len(db.tables) == 0 {
		f.Warn(0, "its tables are still in %s, which is not read; let its writer finish, or open it once with sqlite3", journal)
		return nil
	}
	return unrelated(db)
}

// journalOf returns the name of the file in which a writer has left changes to the database, or "".
func journalOf(in *capture.Input) string {
	for _, suffix := range []string{"-wal", "-journal"} {
		if stat, err := fs.Stat(in.FS, in.Path+suffix); err == nil && stat.Size() > 0 {
			return stat.Name()
		}
	}
	return ""
}

// unrelated says what a database is that no schema knows.
func unrelated(db *DB) error {
	if db.Has("rocpd_api") || db.Has("rocpd_op") {
		return capture.RPD
	}
	if db.Has("CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL") || db.Has("StringTable") {
		return capture.Unrelated("is a database of nvprof, which prvlens does not read; record the run with Nsight Systems")
	}
	const maxNamed = 3
	tables := db.Tables()
	if len(tables) == 0 {
		return capture.Unrelated("is an SQLite database without tables")
	}
	if len(tables) > maxNamed {
		tables = append(tables[:maxNamed], "...")
	}
	return capture.Unrelated(fmt.Sprintf("is an SQLite database, but neither Nsight Systems' export nor AMD's rocpd; its tables are %.200q",
		strings.Join(tables, ", ")))
}
