package sqlite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"

	"github.com/prvlens/prvlens/parser/internal/capture"
)

// maxValueBytes bounds a text of the database.
const maxValueBytes = 16 << 20

// A DB is an open database. After its first error, each scan does nothing.
type DB struct {
	content *content
	name    string // by which SQLite finds the content
	conn    *sqlite3.Conn
	// tables has the name of each stored table, by that name in lower case.
	tables map[string]string
	err    error
}

var opened atomic.Int64

func open(ctx context.Context, in *capture.Input) (*DB, error) {
	c, err := openContent(ctx, in)
	if err != nil {
		return nil, err
	}
	db := &DB{content: c, name: fmt.Sprint("capture", opened.Add(1)), tables: map[string]string{}}
	readervfs.Create(db.name, c)
	if err := db.connect(ctx); err != nil {
		db.close()
		return nil, explain(err)
	}
	return db, nil
}

func (db *DB) connect(ctx context.Context) (err error) {
	db.conn, err = sqlite3.OpenFlags("file:"+db.name+"?vfs=reader", sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return err
	}
	db.conn.SetInterrupt(ctx)
	db.conn.Limit(sqlite3.LIMIT_LENGTH, maxValueBytes)
	if err := db.conn.Exec("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON"); err != nil {
		return err
	}
	return db.query("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0", func(row *sqlite3.Stmt) error {
		name := row.ColumnText(0)
		db.tables[strings.ToLower(name)] = name
		return nil
	})
}

func (db *DB) close() {
	// The database was only read, so an error loses nothing.
	_ = db.conn.Close()
	_ = db.content.Close()
	readervfs.Delete(db.name)
}

var errDamaged = errors.New("the database is damaged")

// explain puts SQLite's errors about the file in a user's words.
func explain(err error) error {
	switch {
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return errDamaged
	case errors.Is(err, sqlite3.TOOBIG):
		return fmt.Errorf("a value is longer than %d MB", maxValueBytes>>20)
	}
	return err
}

// query visits the rows of a statement.
func (db *DB) query(sql string, visit func(*sqlite3.Stmt) error) error {
	statement, _, err := db.conn.Prepare(sql)
	if err != nil {
		return err
	}
	defer statement.Close()
	// No row takes less than a byte. More of them come only from pages that damage has linked twice.
	for rows := int64(0); statement.Step(); rows++ {
		if rows > db.content.size {
			return errDamaged
		}
		if err := visit(statement); err != nil {
			return err
		}
	}
	return statement.Err()
}

// Has reports whether the database has a table.
func (db *DB) Has(table string) bool { return db.tables[strings.ToLower(table)] != "" }

// HasColumn reports whether a table has a column. A table that cannot be read has none, and its scan tells why.
func (db *DB) HasColumn(table, column string) bool {
	columns, _ := db.columnsOf(table)
	return columns[strings.ToLower(column)]
}

// Tables returns the sorted names of all tables.
func (db *DB) Tables() []string { return slices.Sorted(maps.Values(db.tables)) }

// columnsOf returns the names of a table's columns, in lower case.
func (db *DB) columnsOf(table string) (map[string]bool, error) {
	columns := map[string]bool{}
	err := db.query("PRAGMA table_info("+sqlite3.QuoteIdentifier(table)+")", func(row *sqlite3.Stmt) error {
		const nameColumn = 1
		columns[strings.ToLower(row.ColumnText(nameColumn))] = true
		return nil
	})
	return columns, err
}
