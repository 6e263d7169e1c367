package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reopen returns a store as a later program finds it in its index.
func reopen(t *testing.T, s *Store, file *Memory) *Store {
	t.Helper()
	check(t, s.WriteDirectory(t.Context(), file, someLabel))
	reopened, _, err := openBytes(file.data)
	check(t, err)
	return reopened
}

func TestThreadsAddedWhileReading(t *testing.T) {
	for _, declared := range []int{0, 3, maxStages + 1} {
		file := new(Memory)
		b := NewBuilder(file, declared, 20)
		f := newFiller(1, b, declared)
		for range 200 {
			thread, err := b.AddThread()
			if err != nil || thread != len(f.written) {
				t.Fatalf("got thread %d and the error %v, want thread %d", thread, err, len(f.written))
			}
			f.written = append(f.written, threadRecords{})
			f.lines = append(f.lines, 0)
			f.fill(t, 20)
		}
		s := snapshot(t, b)
		wantContents(t, s, f.written)

		// The threads take their rows in reverse.
		last := len(f.written) - 1
		rows := make([]int, len(f.written))
		for i := range rows {
			rows[i] = last - i
			for j := range f.written[i].messages {
				m := &f.written[i].messages[j]
				m.From, m.To = int32(last)-m.From, int32(last)-m.To
			}
		}
		slices.Reverse(f.written)
		check(t, s.Arrange(rows))
		wantContents(t, s, f.written)
		wantContents(t, reopen(t, s, file), f.written)
	}
}

func TestStagesShrinkAsThreadsAreAdded(t *testing.T) {
	const threads = 10_000
	b := NewBuilder(new(Memory), 0, StageSize(0, 1<<40))
	for range threads {
		_, err := b.AddThread()
		check(t, err)
	}
	snapshot(t, b)
	if words := threads * b.stageSize; words > stagingBudget {
		t.Errorf("the stages may take %d words, of a budget of %d", words, stagingBudget)
	}
}

func TestEachThreadNeedsARow(t *testing.T) {
	for _, rows := range [][]int{{0}, {1, 1}, {0, 2}} {
		if snapshot(t, NewBuilder(new(Memory), 2, 20)).Arrange(rows) == nil {
			t.Errorf("two threads took the rows %v", rows)
		}
	}
}

func TestStrings(t *testing.T) {
	file := new(Memory)
	b := NewBuilder(file, 1, 20)
	texts := []string{"", strings.Repeat("long ", stringBlockSize), "\x00\xff"}
	for i := range 10_000 {
		texts = append(texts, fmt.Sprint("kernel ", i))
	}
	for range 2 {
		for want, text := range texts {
			if id, err := b.AddString(text); err != nil || id != int64(want) {
				t.Fatalf("%.20q got the number %d and the error %v, want %d", text, id, err, want)
			}
		}
	}
	built := snapshot(t, b)
	for _, s := range []*Store{built, reopen(t, built, file)} {
		for id, want := range texts {
			if got, err := s.Text(int64(id)); err != nil || got != want {
				t.Fatalf("string %d is %.20q with the error %v, want %.20q", id, got, err, want)
			}
		}
		for _, id := range []int64{-1, int64(len(texts))} {
			if _, err := s.Text(id); err == nil {
				t.Errorf("found a string %d", id)
			}
		}
	}
}

func TestSeriesAreNumberedInTheOrderOfPublishing(t *testing.T) {
	file := new(Memory)
	b := NewBuilder(file, 1, 20)
	const count = 5000
	all := []*StringSeries{b.NewStringSeries(), b.NewStringSeries()}
	for i := range 2 * count {
		for _, which := range []int{1, 0} {
			if number, err := all[which].Add(fmt.Append(nil, "series ", which, i%count)); err != nil || number != int64(i%count+1) {
				t.Fatalf("string %d got the number %d and the error %v", i, number, err)
			}
		}
	}
	for which, series := range all {
		if err := series.Finish(); err != nil {
			t.Fatal(err)
		}
		if shift, err := series.Publish(); err != nil || shift != int64(which*count) {
			t.Fatalf("series %d got the shift %d and the error %v", which, shift, err)
		}
	}
	s := reopen(t, snapshot(t, b), file)
	for i := range 2 * count {
		want := fmt.Sprint("series ", i/count, i%count)
		if got, err := s.Text(int64(i + 1)); err != nil || got != want {
			t.Fatalf("string %d is %q with the error %v, want %q", i+1, got, err, want)
		}
	}
}
