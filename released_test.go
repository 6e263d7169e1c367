package main

import (
	"errors"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/outfile"
)

var update = flag.Bool("update", false, "add today's names to the lists in testdata/released, as at a release")

// checkReleased fails for each line of a list in testdata/released that is not
// among today's lines. Two lines match if normalize makes them equal.
func checkReleased(t *testing.T, name string, today []string, normalize func(string) string) {
	t.Helper()
	path := filepath.Join("testdata", "released", name)
	released, err := readList(path)
	if err != nil && (!*update || !errors.Is(err, fs.ErrNotExist)) {
		t.Fatal(err)
	}
	for _, line := range missing(released, today, normalize) {
		t.Errorf("this was released, and has gone or changed: %s", line)
	}
	if *update && !t.Failed() {
		released = append(released, missing(today, released, normalize)...)
		if err := writeList(path, released); err != nil {
			t.Fatal(err)
		}
	}
	if len(released) == 0 {
		t.Errorf("%s is empty", path)
	}
}

// missing returns the wanted lines that match none of those that are present.
func missing(wanted, present []string, normalize func(string) string) []string {
	isPresent := map[string]bool{}
	for _, line := range present {
		isPresent[normalize(line)] = true
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(line string) bool { return isPresent[normalize(line)] })
}

// verbatim is the normalization of a list whose lines must match exactly.
func verbatim(line string) string { return line }

func readList(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	return strings.FieldsFunc(string(text), isLineEnd), err
}

func writeList(path string, lines []string) error {
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	return outfile.Write(path, func(out io.Writer) error {
		_, err := io.WriteString(out, strings.Join(lines, "\n")+"\n")
		return err
	})
}
