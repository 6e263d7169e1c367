package paged

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/wire"
)

type record struct {
	key   int64
	value float64
	small int32
	flag  bool
}

func byKey(a, b record) int { return cmp.Compare(a.key, b.key) }

// randomRecords returns some with keys that repeat, and fields of any width.
func randomRecords(r *rand.Rand) []record {
	records := make([]record, r.IntN(700))
	spread := int64(1) << r.IntN(62)
	for i := range records {
		records[i] = record{key: r.Int64N(spread) - spread/2, value: r.NormFloat64(), small: int32(i * r.IntN(3)), flag: r.IntN(9) == 0}
	}
	return records
}

func newStore(t *testing.T, pageSize int) *Store {
	s := NewStore(t.Context(), new(pile.Pile), pageSize)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func listOf(s *Store, records []record) List[record] {
	b := NewBuilder[record](s)
	for _, r := range records {
		b.Add(r)
	}
	return b.List()
}

func collect(l List[record], first, end int) (records []record) {
	for _, r := range l.Between(first, end) {
		records = append(records, *r)
	}
	return records
}

func TestListIsLikeASlice(t *testing.T) {
	defer func(size func() int) { CacheSize = size }(CacheSize)
	CacheSize = func() int { return 2000 }
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		want := randomRecords(r)
		slices.SortFunc(want, byKey)
		list := listOf(newStore(t, 1+r.IntN(1000)), want)
		first := r.IntN(len(want) + 1)
		if got := collect(list, first, list.Len()); !slices.Equal(got, want[first:]) {
			t.Fatalf("seed %d: from %d, the records are %v, want %v", seed, first, got, want[first:])
		}
		for i := range want {
			key := want[i].key + r.Int64N(3) - 1
			position := sort.Search(len(want), func(i int) bool { return want[i].key >= key })
			guess := i + r.IntN(41) - 20
			if *list.At(i) != want[i] || list.Search(key) != position || list.SearchNear(key, guess) != position {
				t.Fatalf("seed %d: record %d is %v, and %d is found at %d and %d; want %v and %d",
					seed, i, *list.At(i), key, list.Search(key), list.SearchNear(key, guess), want[i], position)
			}
		}
	}
}

func TestSorterIsStable(t *testing.T) {
	defer func(size int) { BatchSize = size }(BatchSize)
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		BatchSize = 1 + r.IntN(400)
		store := newStore(t, 256)
		want := randomRecords(r)
		sorter := NewSorter[record](store, nil)
		sorter.AddAll(listOf(store, want))
		slices.SortStableFunc(want, byKey)
		if got := collect(sorter.List(store), 0, len(want)+1); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestListsSurviveTheirEncoding(t *testing.T) {
	type directory struct {
		List    List[record]
		Catalog Catalog
	}
	store := newStore(t, 256)
	want := randomRecords(rand.New(rand.NewPCG(3, 3)))
	data, err := wire.Encode(directory{listOf(store, want), store.Catalog()})
	if err != nil {
		t.Fatal(err)
	}
	d, err := wire.Decode[directory](data)
	if err != nil {
		t.Fatal(err)
	}
	Open(store.pile, d.Catalog)
	if got := collect(d.List, 0, d.List.Len()); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCancellationStopsABuilder(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := panics.Call(func() error {
		listOf(NewStore(ctx, new(pile.Pile), 256), make([]record, 100))
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
