package parser_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
)

// skippableFrame is a zstd frame of four bytes that are no text, as pzstd writes.
const skippableFrame = "\x5e\x2a\x4d\x18\x04\x00\x00\x00size"

func TestCompressionIsToldByContent(t *testing.T) {
	text := tracetest.Ring(4, 400).String()
	want := records(t, mustOpen(t, text))
	half := len(text) / 2
	for name, data := range map[string]string{
		"t.prv.gz":  gzipped(t, text),
		"t.prv.zst": zstded(t, text),
		"t.PRV.GZ":  gzipped(t, text[:half]) + gzipped(t, text[half:]),
		"t.zst":     zstded(t, text[:half]) + zstded(t, text[half:]),
		"t.prv":     gzipped(t, text),
		"t.gz":      text,
		"t.PRV.zst": skippableFrame + zstded(t, text[:half]) + skippableFrame + zstded(t, text[half:]),
	} {
		t.Run(name, func(t *testing.T) {
			files := fstest.MapFS{name: {Data: []byte(data)}, "t.pcf": {Data: []byte("STATES\n1 Running\n")}}
			tr, err := parser.OpenFS(t.Context(), files, name, parser.Options{})
			check(t, err)
			wantLines(t, append(tr.Warnings, tr.Labels.States[1]), "Running")
			wantLines(t, records(t, tr), want...)
		})
	}
}

func TestCutFiles(t *testing.T) {
	tr := mustOpen(t, header+aState+"2:1:1:1:1:5:7:12")
	wantLines(t, append(tr.Warnings, records(t, tr)...),
		"t.prv: the last line has no line end, so the file may have been cut short", "1:1:1:1:1:0:10:1", "2:1:1:1:1:5:7:12")

	text := tracetest.Ring(4, 2000).String()
	whole := mustOpen(t, text).Counts
	for _, data := range []string{gzipped(t, text), zstded(t, text)} {
		tr := mustOpen(t, data[:len(data)/2])
		if len(tr.Warnings) != 1 || !strings.Contains(tr.Warnings[0], "the compressed stream is cut short after line") {
			t.Errorf("got the warnings %q", tr.Warnings)
		}
		if got := tr.Counts.States; got < whole.States/4 || got >= whole.States {
			t.Errorf("half of the file gave %d of %d states", got, whole.States)
		}
	}
}

func TestCorruptStreamIsAnError(t *testing.T) {
	text := tracetest.Ring(4, 2000).String()
	for _, data := range [][]byte{[]byte(gzipped(t, text)), []byte(zstded(t, text))} {
		data[len(data)/2] ^= 0x10
		_, err := openText(t, string(data))
		wantError(t, err, "the compressed data is damaged")
	}
}

func TestPaddingAfterAGzipStream(t *testing.T) {
	tr := mustOpen(t, gzipped(t, header+aState)+strings.Repeat("\x00", 512))
	wantLines(t, append(tr.Warnings, records(t, tr)...), "t.prv: the data after the compressed stream is ignored", "1:1:1:1:1:0:10:1")
}

func TestFileWithoutLineEnds(t *testing.T) {
	endless := strings.Repeat("1", 65<<20)
	_, err := openText(t, endless)
	wantError(t, err, "t.prv:1: the line is longer than 64 MB")
	_, err = openText(t, header+aState+endless)
	wantError(t, err, "t.prv:3: the line is longer than 64 MB")
}

func TestPathsThatAreNoFile(t *testing.T) {
	_, err := parser.Open(t.Context(), t.TempDir(), parser.Options{})
	wantError(t, err, "is a folder")
	_, err = parser.Open(t.Context(), filepath.Join(t.TempDir(), "absent.prv"), parser.Options{})
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for an absent file", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	read := func(suffix string) string {
		data, err := os.ReadFile(tracetest.Path("testdata/traces/late-sender" + suffix))
		check(t, err)
		return string(data)
	}
	prv := read(".prv")
	pcf := read(".pcf")
	row := read(".row")
	want := mustOpen(t, prv, "t.pcf", pcf, "t.row", row)
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for name, save := range map[string]func(string) string{
		"CRLF":            replace("\n", "\r\n"),
		"CRLF twice":      replace("\n", "\r\r\n"),
		"BOM":             func(s string) string { return "\ufeff" + s },
		"blank lines":     func(s string) string { return "\n \n" + replace("\n2:", "\n\n2:", "\nc:", "\n\t\nc:")(s) + "\n\n  " },
		"trailing spaces": replace("\n", " \t\n"),
		"indented":        replace("\n", "\n  "),
		"spaced fields":   replace(":1:", " : 1 : "),
		"letter case": replace("#Paraver", "#PARAVER", "_ns:", "_NS:", "\nc:", "\nC:",
			"EVENT_TYPE", "Event_Type", "VALUES", "values", "STATES", "states", "LEVEL THREAD SIZE", "level thread size"),
		"UTF-16": func(s string) string {
			s, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			check(t, err)
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustOpen(t, save(prv), "t.pcf", save(pcf), "t.row", save(row))
			wantLines(t, got.Warnings)
			wantLines(t, records(t, got), records(t, want)...)
			if !reflect.DeepEqual(got.Info, want.Info) {
				t.Errorf("got  %+v\nwant %+v", got.Info, want.Info)
			}
		})
	}
}
