package gunzip

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/iotest"
)

var levels = []int{gzip.NoCompression, gzip.HuffmanOnly, gzip.BestSpeed, gzip.DefaultCompression, gzip.BestCompression}

// sample returns text with literals of very unequal frequencies, which need long
// codes, and with matches of every length and distance.
func sample(seed uint64, size int) (text []byte) {
	d := rand.New(rand.NewPCG(seed, 0))
	for len(text) < size {
		switch d.IntN(4) {
		case 0:
			text = fmt.Appendf(text, "2:%d:1:1:1:%d:50000001:%d\n", d.IntN(16), len(text), d.IntN(9))
		case 1:
			for range d.IntN(20) {
				text = append(text, byte(d.ExpFloat64()*6))
			}
		default:
			for distance, n := 1+d.IntN(1<<d.IntN(17)), d.IntN(1<<d.IntN(10)); n > 0 && distance <= len(text); n-- {
				text = append(text, text[len(text)-distance])
			}
		}
	}
	return text[:size]
}

// pack compresses text, with an empty block in its middle.
func pack(t testing.TB, text []byte, level int, header gzip.Header) []byte {
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, level)
	if err != nil {
		t.Fatal(err)
	}
	w.Header = header
	_, first := w.Write(text[:len(text)/2])
	flushed := w.Flush()
	_, second := w.Write(text[len(text)/2:])
	if err := errors.Join(first, flushed, second, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func readAll(source io.Reader) ([]byte, error) {
	r, err := NewReader(source)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func unpack(packed []byte) ([]byte, error) { return readAll(bytes.NewReader(packed)) }

func TestTextComesBack(t *testing.T) {
	for _, size := range []int{0, 1, 40, 5000, outputSize - 1, outputSize, outputSize + 1, 3 * outputSize} {
		text := sample(uint64(size), size)
		for _, level := range levels {
			packed := pack(t, text, level, gzip.Header{})
			// A byte at a time, every symbol takes the careful way.
			for _, source := range []io.Reader{iotest.DataErrReader(bytes.NewReader(packed)), iotest.OneByteReader(bytes.NewReader(packed))} {
				if got, err := readAll(source); err != nil || !bytes.Equal(got, text) {
					t.Errorf("%d bytes at level %d: got %d and the error %v", size, level, len(got), err)
				}
			}
		}
	}
}

func TestMembersAndWhatFollowsThem(t *testing.T) {
	var text, packed []byte
	for i, header := range []gzip.Header{{}, {Name: "t.prv"}, {Comment: "c", Extra: []byte{1, 0, 3}}, {}} {
		part := sample(uint64(i), i%3*outputSize/2)
		text, packed = append(text, part...), append(packed, pack(t, part, levels[i+1], header)...)
	}
	// No Go writer gives a header a checksum.
	summed := pack(t, text[:9], gzip.BestSpeed, gzip.Header{})
	summed[3] |= 2
	text, packed = append(text, text[:9]...), append(packed, slices.Insert(summed, 10, 0xab, 0xcd)...)

	for after, want := range map[string]error{"": nil, "\x00": ErrTrailingData, "\x1f\x00 more": ErrTrailingData, "\x1f\x8b": io.ErrUnexpectedEOF} {
		if got, err := unpack(append(packed, after...)); !errors.Is(err, want) || !bytes.Equal(got, text) {
			t.Errorf("followed by %q: got %d bytes of %d, and the error %v", after, len(got), len(text), err)
		}
	}
}

func TestCutStreamGivesItsStart(t *testing.T) {
	text := sample(1, 1500)
	for _, level := range levels {
		packed := pack(t, text, level, gzip.Header{Name: "t.prv"})
		for cut := range packed {
			got, err := unpack(packed[:cut])
			if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(text, got) || cut >= len(packed)-8 && len(got) != len(text) {
				t.Fatalf("level %d, cut at %d of %d: got %d bytes and the error %v", level, cut, len(packed), len(got), err)
			}
		}
	}
}

func TestDamageIsAnErrorOrHarmless(t *testing.T) {
	text := sample(2, 600)
	for _, level := range levels {
		packed := pack(t, text, level, gzip.Header{})
		for bit := range 8 * len(packed) {
			damaged := slices.Clone(packed)
			damaged[bit/8] ^= 1 << (bit % 8)
			if got, err := unpack(damaged); err == nil && !bytes.Equal(got, text) {
				t.Fatalf("level %d: changing bit %d gave another text", level, bit)
			}
		}
	}
}

func TestErrorOfTheSourceIsPassedOn(t *testing.T) {
	packed, broken := pack(t, sample(3, 5000), gzip.BestSpeed, gzip.Header{}), errors.New("broken disk")
	for _, cut := range []int{0, 5, len(packed) / 2, len(packed)} {
		source := io.MultiReader(bytes.NewReader(packed[:cut]), iotest.ErrReader(broken))
		if _, err := readAll(source); !errors.Is(err, broken) {
			t.Errorf("after %d bytes: got the error %v", cut, err)
		}
	}
}

// Whatever the standard library reads before an error, this reader reads too.
func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for i, level := range levels {
		f.Add(pack(f, sample(uint64(i), 30<<i), level, gzip.Header{}))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, err := unpack(packed)
		standard, wantErr := gzip.NewReader(bytes.NewReader(packed))
		if wantErr != nil {
			return
		}
		want, wantErr := io.ReadAll(standard)
		if !bytes.HasPrefix(got, want) || wantErr == nil && (err != nil || len(got) > len(want)) {
			t.Errorf("got %d bytes and the error %v, want %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

// BenchmarkRead reads the file in $PRVLENS_BENCH_TRACE if that is compressed
// with gzip, and gives its rate in bytes of text.
func BenchmarkRead(b *testing.B) {
	packed, err := os.ReadFile(os.Getenv("PRVLENS_BENCH_TRACE"))
	if err != nil || !bytes.HasPrefix(packed, []byte{0x1f, 0x8b}) {
		packed = pack(b, sample(0, 8<<20), gzip.DefaultCompression, gzip.Header{})
	}
	for b.Loop() {
		r, err := NewReader(bytes.NewReader(packed))
		if err != nil {
			b.Fatal(err)
		}
		size, err := io.Copy(io.Discard, r)
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(size)
	}
}
