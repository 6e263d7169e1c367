package cubex

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
)

// maxHeld bounds the values of the matrices that are in memory at once.
const maxHeld = 1 << 25

// A matrix has a metric's value at each location, by call. Absent rows are zero.
type matrix map[int][]float64

func (m matrix) calls() []int { return slices.Sorted(maps.Keys(m)) }

// values reads matrices.
type values struct {
	members   map[string]*io.SectionReader
	calls     *calls
	locations int
	// held counts the values of the matrices that are in memory.
	held int
}

type dataType struct {
	size          int
	signed, float bool
}

// dataTypeOf returns the type with a name or one of its aliases.
func dataTypeOf(name string) (t dataType, known bool) {
	switch strings.ToUpper(strings.TrimSpace(name)) {
	case "DOUBLE", "FLOAT":
		return dataType{size: 8, signed: true, float: true}, true
	case "INT8":
		return dataType{size: 1, signed: true}, true
	case "UINT8", "CHAR":
		return dataType{size: 1}, true
	case "INT16", "SHORT INT", "SIGNED SHORT INT":
		return dataType{size: 2, signed: true}, true
	case "UINT16", "UNSIGNED SHORT INT":
		return dataType{size: 2}, true
	case "INT32", "INT", "SIGNED INT":
		return dataType{size: 4, signed: true}, true
	case "UINT32", "UNSIGNED INT":
		return dataType{size: 4}, true
	case "INT64", "INTEGER", "SIGNED INTEGER":
		return dataType{size: 8, signed: true}, true
	case "UINT64", "UNSIGNED INTEGER":
		return dataType{size: 8}, true
	}
	return dataType{}, false
}

func (t dataType) decode(b []byte, order binary.ByteOrder) float64 {
	var bits uint64
	switch t.size {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(order.Uint16(b))
	case 4:
		bits = uint64(order.Uint32(b))
	default:
		bits = order.Uint64(b)
	}
	switch {
	case t.float:
		return math.Float64frombits(bits)
	case t.signed:
		unused := 64 - 8*t.size
		return float64(int64(bits<<unused) >> unused) // The shifts extend the sign.
	case bits > math.MaxInt64: // The counter has run backwards.
		return 0
	}
	return float64(bits)
}

// load returns a metric's values, exclusive along the calls, or nil if it has none.
func (v *values) load(ctx context.Context, m *metric) (matrix, error) {
	indexName := fmt.Sprint(m.ID, ".index")
	dataName := fmt.Sprint(m.ID, ".data")
	index := v.members[indexName]
	data := v.members[dataName]
	if index == nil && data == nil {
		return nil, nil
	}
	if index == nil || data == nil {
		return nil, fmt.Errorf("metric %s: the archive has only one of %s and %s", m.Key, indexName, dataName)
	}
	t, _ := dataTypeOf(m.DataType)
	walk := v.calls.exclusive
	if m.isInclusive() {
		walk = v.calls.inclusive
	}
	calls, order, err := readIndex(index, walk)
	if err != nil {
		return nil, fmt.Errorf("metric %s: %s: %w", m.Key, indexName, explain(err))
	}
	stored, err := v.readRows(ctx, data, calls, t, order)
	if err != nil {
		return nil, fmt.Errorf("metric %s: %s: %w", m.Key, dataName, explain(err))
	}
	if m.isInclusive() {
		if err := v.makeExclusive(stored, t); err != nil {
			return nil, err
		}
	}
	v.dropTaskStubs(stored)
	return stored, nil
}

func explain(err error) error {
	if err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it ends too soon")
	}
	return err
}

// readIndex returns the call of each row. The index names it by its place in a walk.
func readIndex(member io.Reader, walk []int) (calls []int, order binary.ByteOrder, err error) {
	const sparse, dense = 1, 3
	const magicSize, formatOffset = 15, 17
	var header [formatOffset + 1]byte
	if _, err := io.ReadFull(member, header[:]); err != nil {
		return nil, nil, err
	}
	switch string(header[:magicSize]) {
	case "CUBEX.INDEX\x01\x00\x00\x00":
		order = binary.LittleEndian
	case "CUBEX.INDEX\x00\x00\x00\x01":
		order = binary.BigEndian
	default:
		return nil, nil, errors.New("it does not start as an index does")
	}
	format := header[formatOffset]
	if format == dense {
		return walk, order, nil
	}
	if format != sparse {
		return nil, nil, fmt.Errorf("it has the unknown format %d", format)
	}
	var count uint32
	if err := binary.Read(member, order, &count); err != nil {
		return nil, nil, err
	}
	if int64(count) > int64(len(walk)) {
		return nil, nil, fmt.Errorf("it lists %d of %d call paths", count, len(walk))
	}
	places := make([]uint32, count)
	if err := binary.Read(member, order, places); err != nil {
		return nil, nil, err
	}
	for _, place := range places {
		if int64(place) >= int64(len(walk)) {
			return nil, nil, fmt.Errorf("it lists call path %d of %d", place, len(walk))
		}
		calls = append(calls, walk[place])
	}
	return calls, order, nil
}

func (v *values) readRows(ctx context.Context, member *io.SectionReader, calls []int, t dataType, order binary.ByteOrder) (matrix, error) {
	rows, err := openRows(member, order)
	if err != nil {
		return nil, err
	}
	const maxValue = 1e200 // Sums of larger values could overflow.
	m := matrix{}
	raw := make([]byte, v.locations*t.size)
	for _, call := range calls {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if _, err := io.ReadFull(rows, raw); err != nil {
			return nil, err
		}
		if bytes.Count(raw, []byte{0}) == len(raw) {
			continue
		}
		row, err := v.row(m, call)
		if err != nil {
			return nil, err
		}
		for i := range row {
			row[i] = t.decode(raw[i*t.size:], order)
			if math.IsNaN(row[i]) || math.Abs(row[i]) > maxValue {
				return nil, fmt.Errorf("it holds the value %g", row[i])
			}
		}
	}
	// A stream's checksum follows its last byte, so only a further read checks it.
	if _, err := rows.Read(raw[:1]); err != nil && err != io.EOF {
		return nil, err
	}
	return m, nil
}

// row returns the row of a call, and makes it if need be.
func (v *values) row(m matrix, call int) ([]float64, error) {
	if m[call] == nil {
		v.held += v.locations
		if v.held > maxHeld {
			return nil, fmt.Errorf("a metric has more than %d values; cube_cut can prune the profile", maxHeld)
		}
		m[call] = make([]float64, v.locations)
	}
	return m[call], nil
}

// makeExclusive takes each call's values out of its caller's. They are added up
// first, so that what rounding leaves can be told from the whole.
func (v *values) makeExclusive(m matrix, t dataType) error {
	apart := v.calls.containersApart(m)
	below := matrix{}
	for _, call := range m.calls() {
		if parent := v.calls.tree[call].Parent; v.calls.isStored(parent) && !apart[call] {
			sums, err := v.row(below, parent)
			if err != nil {
				return err
			}
			for i, value := range m[call] {
				sums[i] += value
			}
		}
	}
	if err := v.subtract(m, below); err != nil {
		return err
	}
	v.held -= len(below) * v.locations
	if !t.signed { // A noisy counter can give a function less than those that it calls.
		for _, row := range m {
			for i := range row {
				row[i] = max(0, row[i])
			}
		}
	}
	return nil
}

// roundingError is the part of a value below which a difference from it counts as 0.
const roundingError = 1e-13

func (v *values) subtract(whole, part matrix) error {
	for call, values := range part {
		row, err := v.row(whole, call)
		if err != nil {
			return err
		}
		for i, value := range values {
			row[i] -= value
			if math.Abs(row[i]) < roundingError*math.Abs(value) {
				row[i] = 0
			}
		}
	}
	return nil
}
