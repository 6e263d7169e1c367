package wire

import (
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

type sample struct {
	Known, Unknown *float64
	All, None      []int
	Names          map[float64]string
	Pairs          [2]struct {
		Small int8
		Large uint64
	}
	Rows   [][]struct{ On bool }
	Single float32
	hidden string
	Left   *sample
	Right  *sample
}

func roundTrip[T any](t interface{ Fatal(...any) }, value T) T {
	data, err := Encode(value)
	if err != nil {
		t.Fatal(err)
	}
	value, err = Decode[T](data)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestWhatOtherEncodingsLose(t *testing.T) {
	want := sample{Known: new(0.0), None: []int{}, Names: map[float64]string{0.5: "\xff"}, hidden: "kept", Left: &sample{}}
	if got := roundTrip(t, want); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnyValueReturns(t *testing.T) {
	type record struct {
		At    [2]int64
		Flags []uint8
		Names map[string]*float64
		Size  uint64
		Rows  [][]float32
		On    bool
	}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Make[[]record]().Draw(t, "records")
		if got := roundTrip(t, want); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestFloatsKeepEveryBit(t *testing.T) {
	for _, x := range []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), 0.1 + 0.2, -12.345, 1e-6, 1 << 50, 1 << 62, math.MaxFloat64, 5e-324} {
		if got := roundTrip(t, x); math.Float64bits(got) != math.Float64bits(x) {
			t.Errorf("%v returns as %v", x, got)
		}
	}
}

func TestASharedValueGoesOnce(t *testing.T) {
	tree := new(sample)
	for range 100 {
		tree = &sample{Left: tree, Right: tree}
	}
	if got := roundTrip(t, tree); got.Left == nil || got.Left != got.Right {
		t.Error("the operands are no longer one")
	}
}

func TestWhatCannotBeSent(t *testing.T) {
	cycle := new(sample)
	cycle.Left = cycle
	if _, err := Encode(cycle); err == nil {
		t.Error("a cycle is encoded")
	}
	if _, err := Encode([]any{1}); err == nil {
		t.Error("an interface is encoded")
	}
	if _, err := Describe(reflect.TypeFor[struct{ F []func() }]()); err == nil {
		t.Error("a function is plain")
	}
}

func TestDescribeTellsTypesApart(t *testing.T) {
	seen := map[string]bool{}
	for _, value := range []any{sample{}, struct{ A, B int }{}, struct{ B, A int }{}, struct{ A, B uint }{}, [2]int{}, [3]int{}} {
		text, err := Describe(reflect.TypeOf(value))
		if err != nil || seen[text] {
			t.Errorf("%T is %s, %v", value, text, err)
		}
		seen[text] = true
	}
}

func TestDamageIsAnError(t *testing.T) {
	data, _ := Encode(sample{All: []int{1, 2}, hidden: "text", Single: 0.1, Left: new(sample)})
	for n := range data {
		if _, err := Decode[sample](data[:n]); err == nil {
			t.Errorf("the first %d of %d bytes are decoded", n, len(data))
		}
	}
	if _, err := Decode[[]int64]([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0x7f}); err == nil {
		t.Error("a length with nothing behind it is decoded")
	}
}

func FuzzDecode(f *testing.F) {
	shared := &sample{Names: map[float64]string{1: "a"}}
	seed, _ := Encode(sample{Known: new(0.1 + 0.2), All: []int{3}, Rows: [][]struct{ On bool }{{{true}}}, Left: shared, Right: shared})
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		if value, err := Decode[sample](data); err == nil {
			if again := roundTrip(t, value); again.hidden != value.hidden || !reflect.DeepEqual(again.Rows, value.Rows) || again.Pairs != value.Pairs {
				t.Errorf("%+v returns as %+v", value, again)
			}
		}
	})
}
