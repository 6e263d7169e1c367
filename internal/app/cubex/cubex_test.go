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

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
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
		if f.Profile.Trees[profile.System].Path(int(c.At[profile.System])) == "All/beta/rank 1" && f.Profile.About[c.At[profile.Metrics]].Key == "mpi_latesender" {
			late += c.Value
		}
	}
	got := fmt.Sprint(Is(path), f.Profile.Trees[profile.Metrics], f.Ranks, f.Threads, f.RankNode, late, f.Notes)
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

func TestAliasesOfTypes(t *testing.T) {
	for alias, values := range map[string]any{
		"CHAR": []uint8{3, 200}, "SHORT INT": []int16{-1, 204}, "UNSIGNED SHORT INT": []uint16{3, 200}, "INT": []int32{-1, 204},
		"UNSIGNED INT": []uint32{3, 200}, "SIGNED INTEGER": []int64{-1, 204}, "UNSIGNED INTEGER": []uint64{3, 200},
	} {
		m := members{anchorName: anchorXML(metricXML(0, "count", "EXCLUSIVE", alias))}
		m.store(0, binary.BigEndian, []uint32{0}, values)
		f, err := readBytes(t, m.archive(t))
		check(t, err)
		if cells := f.Profile.Cells; len(cells) != 2 || cells[0].Value+cells[1].Value != 203 {
			t.Errorf("%s gives the cells %v", alias, cells)
		}
	}
}

// withSystem returns a profile with another system tree, whose locations spend some seconds in main.
func withSystem(system string, seconds ...float64) members {
	before, _, _ := strings.Cut(anchorXML(metricXML(0, "time", "EXCLUSIVE", "DOUBLE")), "<system>")
	m := members{anchorName: before + "<system>" + system + "</system></cube>"}
	m.store(0, binary.LittleEndian, []uint32{0}, seconds)
	return m
}

func TestOldTagsOfTheSystem(t *testing.T) {
	m := withSystem(`<machine><name>cluster</name><node><name>alpha</name><process><rank>0</rank>`+
		`<thread Id="0"><rank>0</rank></thread><thread Id="1"><rank>1</rank></thread></process></node></machine>`, 1, 2)
	f, err := readBytes(t, m.archive(t))
	check(t, err)
	got := fmt.Sprint(f.Profile.Trees[profile.System].Path(4), f.RankNode, f.HostThreads)
	if want := "cluster/alpha/rank 0/thread 1[alpha] [{0 0} {1 0}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantValues(t, f, "time", "main", [3]float64{3, 3, 2})
}

func TestMetricsAndAcceleratorsAreNoRanksOrThreads(t *testing.T) {
	group := func(groupType string, rank int, locations ...string) string {
		return fmt.Sprintf(`<locationgroup><rank>%d</rank><type>%s</type>%s</locationgroup>`, rank, groupType, strings.Join(locations, ""))
	}
	location := func(id int, locationType string) string {
		return fmt.Sprintf(`<location Id="%d"><type>%s</type></location>`, id, locationType)
	}
	m := withSystem(`<systemtreenode><name>alpha</name>`+
		group("metrics", 0, location(0, "metric"))+
		group("process", 1, location(1, "metric"), location(2, "thread"))+
		group("accelerator", 0, location(3, "accelerator stream"))+
		group("process", 0, location(4, "thread"), location(5, "gpu"))+
		group("process", 2, location(6, "metric"))+`</systemtreenode>`, 0, 0, 1, 1, 1, 1, 0)
	f, err := readBytes(t, m.archive(t))
	check(t, err)
	if got, want := fmt.Sprint(f.Ranks, f.Threads, f.HostThreads), "2 2 [{4 0} {2 1}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func readTestProfile(t *testing.T, name string) *File {
	t.Helper()
	f, err := Read(t.Context(), tracetest.Path("testdata/cube/"+name+".cubex"))
	check(t, err)
	checkShape(t, f)
	return f
}

func TestTaskTimeIsOnlyUnderTasks(t *testing.T) {
	f := readTestProfile(t, "tasks")
	wantValues(t, f, "time", "app", [3]float64{19, 0, 10})
	wantValues(t, f, "time", "app/TASKS", [3]float64{16, 0, 8})
	wantValues(t, f, "omp_time", "app", [3]float64{1, 0, 0.5})
	if !slices.Equal(f.Notes, []string{taskNote}) {
		t.Errorf("the notes are %q", f.Notes)
	}
}

func TestDeviceCallsAreNoComputation(t *testing.T) {
	f := readTestProfile(t, "cuda-2")
	wantValues(t, f, "time", "app", [3]float64{40, 0, 10})
	wantValues(t, f, "comp", "app/main", [3]float64{1.8, 1.8, 0.9})
	wantValues(t, f, "comp", "app/KERNELS", [3]float64{2, 0, 1})
	wantValues(t, f, "device_calls", "app", [3]float64{18, 0, 9})
	wantValues(t, f, "device_idle", "app", [3]float64{18, 0, 9})
}

func TestKindsOfRegions(t *testing.T) {
	for r, want := range map[region]kind{
		{Name: "fwrite", Paradigm: "io", Role: "file io"}:                        inputOutput,
		{Name: "open", Paradigm: "io", Role: "file io metadata"}:                 inputOutput,
		{Name: "MPI_File_open", Paradigm: "mpi", Role: "file io metadata"}:       mpi,
		{Name: "acc_wait@a.c:1", Paradigm: "openacc", Role: "wrapper"}:           deviceCalls,
		{Name: "ncclDevKernel_AllReduce", Paradigm: "cuda", Role: "function"}:    deviceCommunication,
		{Name: "cudaDeviceSynchronize"}:                                          deviceCalls,
		{Name: "cuSolve", Paradigm: "compiler", Role: "function"}:                computation,
		{Name: "halo", Paradigm: "cuda", Role: "user"}:                           computation,
		{Name: "shmem_barrier_all", Paradigm: "shmem", Role: "barrier"}:          otherWaiting,
		{Name: "!$omp taskwait @a.c:1"}:                                          openMP,
		{Name: "!$omp critical @a.c:1"}:                                          openMP,
		{Name: "!$omp critical sblock @a.c:1", Paradigm: "openmp", Role: "code"}: computation,
	} {
		if got := kindOf(&r); got != want {
			t.Errorf("%s is %s, want %s", r.Name, parts[got].Key, parts[want].Key)
		}
	}
}

func TestStreamWithoutTypeIsNoThread(t *testing.T) {
	if stream := (location{Name: "CUDA[0:7]"}); stream.isThread() {
		t.Errorf("%s is a thread", stream.Name)
	}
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
