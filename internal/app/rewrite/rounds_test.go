package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// burstyTrace has long gaps, dense bursts of single threads, and many records at one time.
func burstyTrace(t *testing.T, seed uint64) *trace.Trace {
	r := rand.New(rand.NewPCG(seed, 1))
	threads := 1 + r.IntN(12)
	var text strings.Builder
	fmt.Fprintf(&text, "#Paraver (01/02/2020 at 10:00):1_ns:0:1:1(%d:0)\n", threads)
	var time int64
	for range 12 {
		time += r.Int64N(1 << r.IntN(40))
		step := r.Int64N(3)
		busy := 1 + r.IntN(threads)
		for i := range r.IntN(1 << r.IntN(14)) {
			time += r.Int64N(step + 1)
			fmt.Fprintf(&text, "2:0:1:1:%d:%d:7:%d\n", threads-r.IntN(busy), time, i)
		}
		fmt.Fprintf(&text, "1:0:1:1:1:%d:%d:1\n", time, time+5)
	}
	tr, err := parser.OpenFS(t.Context(), fstest.MapFS{"t.prv": {Data: []byte(text.String())}}, "t.prv", parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func TestRoundsGiveTheTextOfOneMerge(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	defer func(size int) { roundSizePerCore = size }(roundSizePerCore)
	roundSizePerCore = 1
	for seed := range uint64(40) {
		j := newJob(burstyTrace(t, seed))
		if seed%2 == 1 {
			goesBack := editFunc(func(r *record) bool {
				r.time -= r.time % 5 * int64(r.order%2)
				return true
			})
			j.editor = func(int) editor { return goesBack }
		}
		var want []byte
		lines := newFormatter(&j.info)
		mergeErr := stream{lanes: j.lanes(t.Context())}.merge(t.Context(), func(r *record) error {
			want = lines.append(want, r)
			return nil
		})
		var got bytes.Buffer
		err := stream{lanes: j.lanes(t.Context())}.writeLines(t.Context(), &got, lines)
		if err != nil || mergeErr != nil || len(want) == 0 || !bytes.Equal(got.Bytes(), want) {
			t.Fatalf("seed %d: rounds give %d bytes and the error %v, one merge %d and %v", seed, got.Len(), err, len(want), mergeErr)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteEndsTheRounds(t *testing.T) {
	j := newJob(burstyTrace(t, 1))
	for _, path := range []string{"t.prv", "t.prv.gz", "t.prv.zst"} {
		out, err := compress(t.Context(), fullDisk{}, path)
		if err == nil {
			err = stream{lanes: j.lanes(t.Context())}.writeLines(t.Context(), out, newFormatter(&j.info))
		}
		if err := errors.Join(err, out.Close()); !errors.Is(err, errFull) {
			t.Errorf("%s: got the error %v", path, err)
		}
	}
}

func TestFramesCanBeReadWholeOrFromAnywhere(t *testing.T) {
	var text []byte
	for i := 0; len(text) < 2*frameSize+1000; i++ {
		text = fmt.Appendln(text, i)
	}
	var file bytes.Buffer
	out, err := compress(t.Context(), &file, "t.prv.zst")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := out.Write(text); err != nil || out.Close() != nil {
		t.Fatal("writing fails:", err)
	}
	wantText := func(offset int, r io.Reader, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, text[offset:]) {
			t.Errorf("from %d on, there are %d bytes and the error %v", offset, len(got), err)
		}
	}
	whole, err := prvtext.NewReader(bytes.NewReader(file.Bytes()))
	wantText(0, whole, err)
	whole.Close()

	table := prvtext.ReadSeekTable(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if len(table) != 3 || table.TextSize() != int64(len(text)) {
		t.Fatalf("the table of %d bytes is %v", len(text), table)
	}
	for _, offset := range []int{frameSize - 1, 2 * frameSize, len(text)} {
		r, err := table.TextFrom(bytes.NewReader(file.Bytes()), int64(offset))
		wantText(offset, r, err)
	}
	twice := bytes.Repeat(file.Bytes(), 2)
	if table := prvtext.ReadSeekTable(bytes.NewReader(twice), int64(len(twice))); table != nil {
		t.Error("the table of the second of two files is taken for that of both")
	}
}
