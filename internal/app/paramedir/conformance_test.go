package paramedir_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// These are the faults of Paraver's that public cases run into; docs/paraver.md describes them.
const (
	swappedOperands = "it swaps the operands when the first is the coarser"
	lastGap         = "State Record Dur. gives the begin of the last gap for its length"
	overflow        = "its sum of bandwidths overflows"
	wrongColumns    = "with sorted and hidden columns, it prints one plane's columns for all"
)

// A correction is our own answer to a case in which Paraver is wrong. The inputs
// are other people's, so only the start of the answer's SHA-256 is kept here.
type correction struct{ fault, digest string }

var paraverIsWrong = map[string]correction{
	"ear.basic_and_gpu_5.0.ear-dgemm":                              {swappedOperands, "c60432f9368d4bb6"},
	"ear.basic_and_gpu_5.0.dimemas-sendrecv":                       {swappedOperands, "2c2b400c98099f86"},
	"nanox.state_duration.mpi-sendrecv-extrae":                     {lastGap, "7934374c17a1ee3a"},
	"paraver-standard.3dh_cycperus_duration.dimemas-sendrecv":      {lastGap, "fadd3b832714b10d"},
	"paraver-standard.3dh_cycperus_duration.twoapps-lulesh-uncore": {lastGap, "3a23af23e0e4a1a8"},
	"paraver-standard.receive_bandwidth_task.mpi-cgpop-24-cut":     {overflow, "90aa942f6606ed23"},
	"nanox.2dp_MPItime_line.twoapps-lulesh-uncore":                 {wrongColumns, "7470abb8ab4859ce"},
	"nanox.3dp_MPItime_line.mpi-cgpop-24-cut":                      {wrongColumns, "020c1802f8d1e152"},
	"nanox.3dp_MPItime_line.twoapps-lulesh-uncore":                 {wrongColumns, "6e45440dd87f5a54"},
	"paraver-standard.2dp_MPItime_line.twoapps-lulesh-uncore":      {wrongColumns, "7470abb8ab4859ce"},
	"paraver-standard.2dp_MPItime_line.mpi-single-message":         {wrongColumns, "6cf1eb42822183c6"},
	"paraver-standard.2dp_line_call.twoapps-lulesh-uncore":         {wrongColumns, "586c8e6e59e3f185"},
}

func TestSyntheticCases(t *testing.T) { runCases(t, tracetest.SyntheticCases(t)) }

func TestPublicCases(t *testing.T) {
	cases := tracetest.PublicCases(t)
	for name := range paraverIsWrong {
		if !slices.ContainsFunc(cases, func(c tracetest.Case) bool { return c.Name == name }) {
			t.Errorf("the case %s is missing", name)
		}
	}
	runCases(t, cases)
}

func runCases(t *testing.T, cases []tracetest.Case) {
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			checkAnswer(t, c.Name, read(t, c.Expected), answer(t, c))
		})
	}
}

func checkAnswer(t *testing.T, name, paravers, ours string) {
	t.Helper()
	if strings.TrimSpace(ours) == "" {
		t.Fatal("our answer is empty")
	}
	difference := firstDifference(paravers, ours)
	want, isCorrected := paraverIsWrong[name]
	if !isCorrected {
		if difference != "" {
			t.Error(difference)
		}
		return
	}
	if difference == "" {
		t.Errorf("we agree with Paraver, although %s", want.fault)
	}
	if digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(ours))); digest != want.digest {
		t.Errorf("our answer has the digest %s, want %s; it begins\n%.500s", digest, want.digest, ours)
	}
}

// answer returns the file that we write for a case.
func answer(t *testing.T, c tracetest.Case) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.csv")
	if r := run(t, slices.Concat(c.Flags, []string{c.Trace, c.Cfg, out})...); r.status != 0 {
		t.Fatalf("exit status %d\n%s%s", r.status, r.stdout, r.stderr)
	}
	return read(t, out)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil && filepath.Ext(path) == ".gz" {
		var packed *gzip.Reader
		packed, err = gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(packed)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// firstDifference compares two outputs. Text must match exactly. A number may
// differ by one unit of its last decimal, or by one part in 10^9.
func firstDifference(want, got string) string {
	wants, gots := strings.Split(want, "\n"), strings.Split(got, "\n")
	for i := range min(len(wants), len(gots)) {
		if wants[i] != gots[i] && !slices.EqualFunc(strings.Split(wants[i], "\t"), strings.Split(gots[i], "\t"), sameField) {
			return fmt.Sprintf("line %d:\n got %.300q\nwant %.300q", i+1, gots[i], wants[i])
		}
	}
	if len(wants) != len(gots) {
		return fmt.Sprintf("got %d lines, want %d", len(gots), len(wants))
	}
	return ""
}

var (
	decimal = regexp.MustCompile(`-?[\d,]+\.\d\d+`)
	numeric = regexp.MustCompile(`^\[?-?[\d,]+\.\d\d+(\.\..*)?$`) // a cell, or the label of a range
)

func sameField(want, got string) bool {
	if want == got {
		return true
	}
	sameText := decimal.ReplaceAllString(want, "") == decimal.ReplaceAllString(got, "")
	sameNumbers := slices.EqualFunc(decimal.FindAllString(want, -1), decimal.FindAllString(got, -1), sameNumber)
	return numeric.MatchString(want) && sameText && sameNumbers
}

func sameNumber(want, got string) bool {
	a, errA := strconv.ParseFloat(strings.ReplaceAll(want, ",", ""), 64)
	b, errB := strconv.ParseFloat(strings.ReplaceAll(got, ",", ""), 64)
	_, decimals, _ := strings.Cut(want, ".")
	return errA == nil && errB == nil && math.Abs(a-b) <= max(1.01*math.Pow10(-len(decimals)), 1e-9*math.Abs(a))
}
