package parser_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ncruces/go-sqlite3"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// sqlTable returns the statements that make a table, such as "t(a, b)", with some rows.
func sqlTable(heading string, rows ...string) string {
	name, _, _ := strings.Cut(heading, "(")
	return fmt.Sprintf("CREATE TABLE %s; INSERT INTO %s VALUES (%s);", heading, name, strings.Join(rows, "), ("))
}

func writeDatabase(t testing.TB, path string, statements ...string) string {
	t.Helper()
	db, err := sqlite3.Open(path)
	check(t, err)
	check(t, db.Exec("PRAGMA synchronous = OFF;"+strings.Join(statements, ";")))
	check(t, db.Close())
	return path
}

func databaseBytes(t testing.TB, statements ...string) []byte {
	data, err := os.ReadFile(writeDatabase(t, filepath.Join(t.TempDir(), "t.sqlite"), statements...))
	check(t, err)
	return data
}

func openDatabaseBytes(t testing.TB, data []byte) (*trace.Trace, error) {
	tr, err := parser.OpenFS(t.Context(), fstest.MapFS{"t.sqlite": {Data: data}}, "t.sqlite", parser.Options{})
	if err == nil {
		t.Cleanup(func() { check(t, tr.Close()) })
	}
	return tr, err
}

func openDatabase(t *testing.T, statements ...string) *trace.Trace {
	t.Helper()
	tr, err := openDatabaseBytes(t, databaseBytes(t, statements...))
	check(t, err)
	return tr
}

// manyKernels returns an export of Nsight Systems in which one thread launches some kernels on four streams.
func manyKernels(count int) string {
	numbers := fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)", count)
	return `CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);
		INSERT INTO StringIds VALUES (100, 'cudaLaunchKernel_v7000'), (0, 'gemm'), (1, 'softmax'), (2, 'add');
		CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS ` + numbers + `
			SELECT i * 9000 AS start, i * 9000 + 4000 + i % 997 AS end, (7 << 24) + 7 AS globalTid, i AS correlationId, 100 AS nameId FROM n;
		CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS ` + numbers + `
			SELECT i * 9000 + 6000 + i % 89 AS start, i * 9000 + 9000 + i % 5003 AS end, 0 AS deviceId, i % 4 AS streamId,
				i AS correlationId, 7 << 24 AS globalPid, i % 3 AS demangledName, 32 AS registersPerThread,
				1 + i % 512 AS gridX, 1 AS gridY, 1 AS gridZ, 128 AS blockX, 1 AS blockY, 1 AS blockZ,
				0 AS staticSharedMemory, 4096 AS dynamicSharedMemory, 0 AS localMemoryTotal FROM n`
}

func TestDatabaseIsLeftAsItWas(t *testing.T) {
	folder := t.TempDir()
	path := writeDatabase(t, filepath.Join(folder, "a?b #1.sqlite"), "PRAGMA journal_mode = WAL", manyKernels(10))
	before, err := os.ReadFile(path)
	check(t, err)
	if got := totalOf(t, mustOpenPath(t, path), extrae.Kernel).count; got != 10 {
		t.Errorf("got %d kernels, want 10", got)
	}
	after, err := os.ReadFile(path)
	check(t, err)
	entries, err := os.ReadDir(folder)
	check(t, err)
	if !bytes.Equal(before, after) || len(entries) != 1 {
		t.Errorf("the database has changed, or has company: %v", entries)
	}
}

func TestUnfinishedJournalGivesAWarning(t *testing.T) {
	path := writeDatabase(t, filepath.Join(t.TempDir(), "t.db"), manyKernels(10))
	check(t, os.WriteFile(path+"-wal", []byte("pages"), 0o600))
	wantLines(t, mustOpenPath(t, path).Warnings, path+": t.db-wal beside it is not read, so the last events may be missing")

	writeDatabase(t, path+"2", "PRAGMA journal_mode = WAL")
	check(t, os.WriteFile(path+"2-wal", []byte("pages"), 0o600))
	_, err := parser.Open(t.Context(), path+"2", parser.Options{})
	wantError(t, err, "its tables are still in t.db2-wal")
}

func TestCompressedDatabaseGivesTheSameRecords(t *testing.T) {
	data := databaseBytes(t, manyKernels(100))
	plain, err := openDatabaseBytes(t, data)
	check(t, err)
	for _, packed := range []string{gzipped(t, string(data)), zstded(t, string(data))} {
		tr, err := openDatabaseBytes(t, []byte(packed))
		check(t, err)
		wantLines(t, records(t, tr), records(t, plain)...)
	}
}

func TestDamagedDatabases(t *testing.T) {
	const pageSize = 4096
	data := databaseBytes(t, manyKernels(5000))
	packed := gzipped(t, string(data))
	overwritten := func(page int) []byte {
		return slices.Concat(data[:page*pageSize], bytes.Repeat([]byte{0xee}, pageSize), data[(page+1)*pageSize:])
	}
	for _, test := range []struct {
		data []byte
		want string
	}{
		{nil, "t.sqlite: is empty"},
		{data[:50], "t.sqlite: the database is cut short"},
		{data[:len(data)/2], "t.sqlite: the database is cut short"},
		{data[:len(data)-1], "t.sqlite: the database is cut short"},
		{[]byte(packed[:len(packed)/2]), "t.sqlite: the database is cut short"},
		{overwritten(len(data)/pageSize - 1), "t.sqlite: table CUPTI_ACTIVITY_KIND_KERNEL: the database is damaged"},
		{slices.Concat(data[:100], make([]byte, len(data)-100)), "t.sqlite: the database is damaged"},
		{databaseBytes(t, manyKernels(3), "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN start"), "KERNEL: it has no column start"},
		{databaseBytes(t, manyKernels(3), "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 'soon'"), "column start has a value that is no number"},
	} {
		_, err := openDatabaseBytes(t, test.data)
		wantError(t, err, test.want)
	}
}

func TestOtherDatabasesAreNamed(t *testing.T) {
	for statement, want := range map[string]string{
		"CREATE TABLE rocpd_api(id); CREATE TABLE rocpd_string(id)":                         "t.sqlite: is a database of rocmProfileData",
		"CREATE TABLE rocpd_info_process(id); CREATE TABLE rocpd_kernel_dispatch(start_id)": "t.sqlite: is rocpd of a schema that",
		"CREATE TABLE StringTable(_id_)":                                                    "t.sqlite: is a database of nvprof",
		"CREATE TABLE users(id); CREATE TABLE orders(id)":                                   `neither Nsight Systems' export nor AMD's rocpd; its tables are "orders, users"`,
	} {
		_, err := openDatabaseBytes(t, databaseBytes(t, statement))
		wantError(t, err, want)
	}
}

func TestEndlessViewIsNotRead(t *testing.T) {
	tr := openDatabase(t, manyKernels(2), "CREATE VIEW OSRT_API AS WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start FROM n) SELECT * FROM n")
	if got := totalOf(t, tr, extrae.Kernel).count; got != 2 {
		t.Errorf("got %d kernels, want 2", got)
	}
}

// FuzzDatabase checks that any bytes give an error or a trace that has what it counts.
func FuzzDatabase(f *testing.F) {
	const smallPages = "PRAGMA page_size = 512"
	for _, tables := range [][]string{nsysDevices(), nsysRanges(), nsysRank(0), rocpdSession("_a")} {
		f.Add(databaseBytes(f, append([]string{smallPages}, tables...)...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tr, err := openDatabaseBytes(t, data)
		if err == nil {
			countedRecords(t, tr)
		} else if !strings.Contains(err.Error(), "t.sqlite") || strings.Contains(err.Error(), "a bug in prvlens") {
			t.Errorf("the error is %v", err)
		}
	})
}

// BenchmarkDatabase opens a million kernels and their launches, without an index.
func BenchmarkDatabase(b *testing.B) {
	path := writeDatabase(b, filepath.Join(b.TempDir(), "t.sqlite"), manyKernels(1_000_000))
	stat, err := os.Stat(path)
	check(b, err)
	b.SetBytes(stat.Size())
	for b.Loop() {
		b.Setenv("PRVLENS_CACHE", b.TempDir())
		openAndClose(b, path)
	}
}
