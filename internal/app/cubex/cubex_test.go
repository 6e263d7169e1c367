package cubex

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func metricXML(id int, key, kind, dataType string, children ...string) string {
	return fmt.Sprintf(`<metric id="%d" type="%s"><uniq_name>%s</uniq_name><dtype>%s</dtype><uom>sec</uom>%s</metric>`,
		id, kind, key, dataType, strings.Join(children, ""))
}

// anchorXML has the calls main(solve(step(MPI_Recv)), io(write)), and two ranks whose ids are not in document order.
func anchorXML(metrics ...string) string {
	var regions string
	for id, name := range []string{"main", "solve", "step", "MPI_Recv", "io", "write"} {
		regions += fmt.Sprintf(`<region id="%d"><name>%s</name></region>`, id, name)
	}
	node := func(name string, rank int) string {
		return fmt.Sprintf(`<systemtreenode><name>%s</name><locationgroup><rank>%d</rank><type>process</type>`+
			`<location Id="%[2]d"><rank>0</rank><type>thread</type></location></locationgroup></systemtreenode>`, name, rank)
	}
	return `<?xml version="1.0" encoding="UTF-8"?><cube version="4.4"><metrics>` + strings.Join(metrics, "") + `</metrics><program>` + regions +
		`<cnode calleeId="0"><cnode calleeId="1"><cnode calleeId="2"><cnode calleeId="3"/></cnode></cnode>` +
		`<cnode calleeId="4"><cnode calleeId="5"/></cnode></cnode></program><system>` + node("beta", 1) + node("alpha", 0) + `</system></cube>`
}

// members are those of an archive, by name.
type members map[string]string

func encode(order binary.ByteOrder, values ...any) string {
	var data []byte
	for _, value := range values {
		data, _ = binary.Append(data, order, value)
	}
	return string(data)
}

func (m members) store(id int, order binary.ByteOrder, places []uint32, values any) {
	m[fmt.Sprint(id, ".index")] = "CUBEX.INDEX" + encode(order, uint32(1), uint16(0), uint8(1), uint32(len(places)), places)
	m[fmt.Sprint(id, ".data")] = "CUBEX.DATA" + encode(order, values)
}

// compress makes a stream of each row of two 8-byte values.
func (m members) compress(name string, order binary.ByteOrder) {
	var table string
	var area bytes.Buffer
	rows := []byte(strings.TrimPrefix(m[name], "CUBEX.DATA"))
	for at := 0; at < len(rows); at += 16 {
		start := area.Len()
		w := zlib.NewWriter(&area)
		_, _ = w.Write(rows[at:][:16])
		_ = w.Close()
		table += encode(order, uint64(at), uint64(start), uint64(area.Len()-start))
	}
	m[name] = "ZCUBEX.DATA" + encode(order, uint64(len(rows)/16)) + table + area.String()
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func (m members) archive(t testing.TB) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(m)) {
		check(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(m[name]))}))
		_, err := w.Write([]byte(m[name]))
		check(t, err)
	}
	check(t, w.Close())
	return b.Bytes()
}

func readBytes(t testing.TB, data []byte) (*File, error) {
	return read(t.Context(), bytes.NewReader(data), int64(len(data)))
}

// analysed is a profile as Scalasca's analyser writes it.
func analysed(order binary.ByteOrder) members {
	m := members{anchorName: anchorXML(
		metricXML(0, "visits", "EXCLUSIVE", "UINT64"),
		metricXML(1, "time", "INCLUSIVE", "DOUBLE"),
		metricXML(2, "mpi_latesender", "EXCLUSIVE", "DOUBLE", metricXML(3, "mpi_latesender_wo", "EXCLUSIVE", "DOUBLE")),
		metricXML(4, "max_time", "EXCLUSIVE", "MAXDOUBLE"),
		metricXML(5, "ipc", "POSTDERIVED", "DOUBLE"),
		metricXML(6, "drift", "INCLUSIVE", "INT16"),
	)}
	m.store(0, order, []uint32{2, 5}, []uint64{10, 20, 1, 0})
	// The inclusive walk is main, solve, io, step, MPI_Recv, write.
	m.store(1, order, []uint32{0, 1, 2, 3, 4, 5}, []float64{100, 100, 60, 90, 30, 0, 50, 80, 8, 40, 25, 0})
	m.store(2, order, []uint32{3}, []float64{0, 32})
	m.store(3, order, []uint32{3}, []float64{0, 2})
	m.store(4, order, []uint32{0}, []float64{100, 100})
	m.store(6, order, []uint32{0, 1}, []int16{1, -2, 5, 0})
	return m
}

func TestValuesInEveryEncoding(t *testing.T) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		packed := analysed(order)
		packed.compress("1.data", order)
		packed["1.index"] = "CUBEX.INDEX" + encode(order, uint32(1), uint16(0), uint8(3))
		packed[anchorName] = gzipped(packed[anchorName])
		for _, m := range []members{analysed(order), packed} {
			f, err := readBytes(t, m.archive(t))
			check(t, err)
			checkShape(t, f)
			wantValues(t, f, "time", "main", [3]float64{200, 20, 100})
			wantValues(t, f, "time", "main/io", [3]float64{30, 5, 30})
			wantValues(t, f, "time", "main/solve/step/MPI_Recv", [3]float64{48, 48, 40})
			wantValues(t, f, "comp", "main/solve", [3]float64{102, 20, 52})
			wantValues(t, f, "mpi", "main", [3]float64{48, 0, 40})
			wantValues(t, f, "mpi_latesender", "main/solve/step/MPI_Recv", [3]float64{32, 32, 32})
			wantValues(t, f, "mpi_latesender_wo", "main", [3]float64{2, 0, 2})
			wantValues(t, f, "visits", "main/solve", [3]float64{30, 0, 20})
			wantValues(t, f, "drift", "main", [3]float64{-1, -6, 1})
		}
	}
}

func TestTreesAndNotes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "scout.CUBEX")
	check(t, os.WriteFile(path, analysed(binary.LittleEndian).archive(t), 0o600))
	f, err := Read(t.Context(), path)
	check(t, err)
	var late float64 // It sums the late senders of rank 1.
	for _, c := range f.Profile.Cells {
		if f.Profile.Trees[2].Path(int(c.At[2])) == "All/beta/rank 1" && f.Profile.About[c.At[0]].Key == "mpi_latesender" {
			late += c.Value
		}
	}
	got := fmt.Sprint(Is(path), f.Profile.Trees[0], f.Ranks, f.Threads, f.RankNode, late, f.Notes)
	want := "true [{time -1} {Computation 0} {MPI 0} {mpi_latesender 2} {mpi_latesender_wo 3} {visits -1} {drift -1}] 2 2 [alpha beta] 30 " +
		"[Left out, as minima and maxima do not add up: max_time. Left out, as the file has a formula for them and no values: ipc.]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read gave %v", err)
	}
}

func TestSeveralRootsGetOne(t *testing.T) {
	second := `<cnode calleeId="2"><parameter parkey="n" parvalue="3"/></cnode></program>`
	m := members{anchorName: strings.Replace(anchorXML(metricXML(0, "cycles", "INCLUSIVE", "UINT32")), "</program>", second, 1)}
	m.store(0, binary.LittleEndian, []uint32{0, 6}, []uint32{1, 2, 10, 20})
	f, err := readBytes(t, m.archive(t))
	check(t, err)
	checkShape(t, f)
	wantValues(t, f, "cycles", "program", [3]float64{33, 0, 22})
	wantValues(t, f, "cycles", "program/step [n=3]", [3]float64{30, 30, 20})
}

func TestFileCutAnywhereIsAnError(t *testing.T) {
	data := analysed(binary.LittleEndian).archive(t)
	for size := 0; size < len(data)-blockSize; size += 16 { // One block of zeros suffices as the end.
		if _, err := readBytes(t, data[:size]); err == nil || size >= blockSize && !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("the first %d bytes gave %v", size, err)
		}
	}
}

func TestDamagedProfiles(t *testing.T) {
	order := binary.LittleEndian
	edit := func(old, with string) func(members) {
		return func(m members) { m[anchorName] = strings.ReplaceAll(m[anchorName], old, with) }
	}
	for want, damage := range map[string]func(members){
		"has no anchor.xml":                     func(m members) { delete(m, anchorName) },
		"anchor.xml: XML syntax error":          edit("</system></cube>", ""),
		"names region 9":                        edit(`calleeId="3"`, `calleeId="9"`),
		"has no locations":                      edit("locationgroup", "other"),
		"has no call paths":                     edit("cnode", "other"),
		"no metric that can be shown":           edit("</dtype>", "X</dtype>"),
		"nest deeper than":                      edit("<program>", "<program>"+strings.Repeat("<cnode>", maxDepth)),
		"a tag or a text is longer than 16 MB":  func(m members) { m[anchorName] = gzipped("<cube>" + strings.Repeat(" ", maxTokenBytes+1<<16)) },
		"only one of 1.index and 1.data":        func(m members) { delete(m, "1.data") },
		"metric time: 1.data: it ends too soon": func(m members) { m["1.data"] = m["1.data"][:50] },
		"it does not start as an index does":    func(m members) { m["1.index"] = m["1.data"] },
		"it lists call path 6 of 6":             func(m members) { m.store(1, order, []uint32{6}, []float64{1, 1}) },
		"it lists 4000000000 of 6 call paths":   func(m members) { m["1.index"] = m["1.index"][:18] + encode(order, uint32(4e9)) },
		"it holds the value NaN":                func(m members) { m.store(1, order, []uint32{0}, []float64{1, math.NaN()}) },
		"0.data: it ends too soon":              func(m members) { m["0.data"] = "ZCUBEX.DATA" + encode(order, uint64(1<<62)) },
		"1.data: zlib: invalid checksum": func(m members) {
			m.compress("1.data", order)
			m["1.data"] = m["1.data"][:len(m["1.data"])-1] + "?"
		},
	} {
		m := analysed(order)
		damage(m)
		if _, err := readBytes(t, m.archive(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

// FuzzArchive and FuzzMembers check that any file gives an error or a profile that can be browsed.
func FuzzArchive(f *testing.F) {
	f.Add(analysed(binary.BigEndian).archive(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := readBytes(t, data); err == nil {
			checkShape(t, file)
		}
	})
}

func FuzzMembers(f *testing.F) {
	m := analysed(binary.LittleEndian)
	f.Add(m[anchorName], m["1.index"], m["1.data"])
	m.compress("1.data", binary.LittleEndian)
	f.Add(gzipped(m[anchorName]), m["1.index"], m["1.data"])
	f.Fuzz(func(t *testing.T, anchor, index, data string) {
		m := analysed(binary.LittleEndian)
		m[anchorName] = anchor
		m["1.index"] = index
		m["1.data"] = data
		if file, err := readBytes(t, m.archive(t)); err == nil {
			checkShape(t, file)
		}
	})
}
