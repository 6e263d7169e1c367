package sqlite

import (
	"fmt"
	"math"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// Null is the value of an [Int] that a row lacks. As a time, it is out of a capture's range.
const Null = math.MinInt64

// A Column says where a scan puts the value of one column.
type Column struct {
	name   string
	number *int64
	text   *[]byte

	isOptional bool
	isJoined   bool
	ifNull     int64
}

// Int returns a column of integers that a table must have.
func Int(name string, to *int64) Column { return Column{name: name, number: to, ifNull: Null} }

// IntOr returns a column of integers, with the value for a table or a row that lacks it.
func IntOr(name string, to *int64, otherwise int64) Column {
	return Column{name: name, number: to, ifNull: otherwise, isOptional: true}
}

// Text returns a column of texts, which are empty where a table or a row lacks it. Each is valid only during its visit.
func Text(name string, to *[]byte) Column { return Column{name: name, text: to, isOptional: true} }

// Joined returns the same column of the table that a [Query] joins.
func (c Column) Joined() Column {
	c.isJoined = true
	return c
}

// A Query chooses the rows of a scan.
type Query struct {
	Table string
	// Where is a condition in SQL, and OrderBy a column. Both may be empty.
	Where, OrderBy string
	// Join is a table, or empty. Each row gets the row of that table whose id is in its column JoinBy.
	Join, JoinBy string
	// Limit is the most rows, or 0 for all.
	Limit int
}

// Scan fills in some columns and calls visit, for each row of a table. An absent table has no rows.
func (db *DB) Scan(table string, columns []Column, visit func()) {
	db.Select(Query{Table: table}, columns, visit)
}

// Select is like [DB.Scan], for the rows of a query.
func (db *DB) Select(q Query, columns []Column, visit func()) {
	if db.err != nil || !db.Has(q.Table) {
		return
	}
	if err := db.scan(q, columns, visit); err != nil {
		db.err = fmt.Errorf("table %s: %w", q.Table, explain(err))
	}
}

func (db *DB) scan(q Query, columns []Column, visit func()) error {
	if !db.Has(q.Join) {
		q.Join = ""
	}
	own, err := db.columnsOf(q.Table)
	if err != nil {
		return err
	}
	joined, err := db.columnsOf(q.Join)
	if err != nil {
		return err
	}
	if !own[strings.ToLower(q.OrderBy)] {
		q.OrderBy = ""
	}
	present, err := presentOf(columns, own, joined)
	if err != nil {
		return err
	}
	return db.query(q.sql(present), func(row *sqlite3.Stmt) error {
		for i := range present {
			if err := present[i].take(row, i); err != nil {
				return err
			}
		}
		visit()
		return nil
	})
}

// presentOf returns the columns that a table or the joined one has, and gives the others their values.
func presentOf(columns []Column, own, joined map[string]bool) (present []Column, _ error) {
	for _, c := range columns {
		has := own
		if c.isJoined {
			has = joined
		}
		switch {
		case has[strings.ToLower(c.name)]:
			present = append(present, c)
		case !c.isOptional:
			return nil, fmt.Errorf("it has no column %s", c.name)
		case c.number != nil:
			*c.number = c.ifNull
		default:
			*c.text = nil
		}
	}
	return present, nil
}

func (q Query) sql(columns []Column) string {
	quote := sqlite3.QuoteIdentifier
	var sql strings.Builder
	sql.WriteString("SELECT ")
	for _, c := range columns {
		table := "own."
		if c.isJoined {
			table = "joined."
		}
		sql.WriteString(table + quote(c.name) + ", ")
	}
	// The constant keeps the statement valid without any column.
	sql.WriteString("0 FROM " + quote(q.Table) + " own")
	if q.Join != "" {
		sql.WriteString(" LEFT JOIN " + quote(q.Join) + " joined ON joined.id = own." + quote(q.JoinBy))
	}
	if q.Where != "" {
		sql.WriteString(" WHERE " + q.Where)
	}
	if q.OrderBy != "" {
		sql.WriteString(" ORDER BY own." + quote(q.OrderBy))
	}
	if q.Limit > 0 {
		fmt.Fprint(&sql, " LIMIT ", q.Limit)
	}
	return sql.String()
}

// take copies a column's value from a row.
func (c *Column) take(row *sqlite3.Stmt, position int) error {
	if c.number == nil {
		*c.text = row.ColumnRawText(position)
		return nil
	}
	*c.number = row.ColumnInt64(position)
	if *c.number != 0 {
		return nil
	}
	// SQLite gives 0 for whatever is no number.
	switch row.ColumnType(position) {
	case sqlite3.NULL:
		*c.number = c.ifNull
	case sqlite3.TEXT, sqlite3.BLOB:
		return fmt.Errorf("column %s has a value that is no number", c.name)
	}
	return nil
}

// Texts returns a table's texts by their ids.
func (db *DB) Texts(table, idColumn, textColumn string) map[int64]string {
	const maxKept = 16 << 10 // A capture cuts its names there anyway.
	texts := map[int64]string{}
	var id int64
	var text []byte
	db.Scan(table, []Column{Int(idColumn, &id), Text(textColumn, &text)}, func() {
		texts[id] = string(text[:min(len(text), maxKept)])
	})
	return texts
}

// Unsigned returns a count as 32 bits, as far as it fits.
func Unsigned(count int64) uint32 { return uint32(max(0, min(count, math.MaxUint32))) }
