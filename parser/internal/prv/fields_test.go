package prv

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// plainText returns lines of numbers of 1 to maxDigits digits.
func plainText(random *rand.Rand, size, maxDigits int) (text []byte) {
	for fields := 1 + random.IntN(30); len(text) < size; {
		for range 1 + random.IntN(maxDigits) {
			text = append(text, byte('0'+random.IntN(10)))
		}
		if random.IntN(fields+1) == fields {
			text = append(text, '\n')
		} else {
			text = append(text, ':')
		}
	}
	return append(text, "0\n"...)
}

// compareSplitters checks that the quick ways agree with splitAny on each line
// that they take, and returns how many lines the vectors took.
func compareSplitters(t *testing.T, text []byte) (batched int) {
	t.Helper()
	padded := append(bytes.Clone(text), strings.Repeat("7:\n", wordSlack)[:wordSlack]...)
	padded = slices.Clip(padded)
	var b batch
	var plain plainFields
	batched, size := b.split(padded[:len(text)])
	at := 0
	var first uint16
	for i, line := range slices.Collect(bytes.Lines(text)) {
		want, ok := splitAny(nil, bytes.TrimSpace(line))
		if count, next := splitPlain(&plain, padded, at); count > 0 && (!ok || !slices.Equal(plain[:count], want) || next != at+len(line)) {
			t.Fatalf("%q: words give %v, want %v", line, plain[:count], want)
		}
		at += len(line)
		if i < batched {
			if got := b.fields[first:b.lineEnds[i]]; !ok || !slices.Equal(got, want) || (at == size) != (i == batched-1) {
				t.Fatalf("%q: vectors give %v, want %v", line, got, want)
			}
			first = b.lineEnds[i]
		}
	}
	return batched
}

func TestSplittersAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	vectors := compareSplitters(t, plainText(random, batchSize, 1)) > 0
	for range 2000 {
		maxDigits := 1 + random.IntN(21)
		text := plainText(random, random.IntN(2*batchSize), maxDigits)
		if compareSplitters(t, text) == 0 && vectors && maxDigits <= 16 && len(text) >= batchSize {
			t.Fatalf("the vectors refuse %q", text)
		}
	}
}

func TestSplittersAgreeOnEveryByteAnywhere(t *testing.T) {
	text := plainText(rand.New(rand.NewPCG(2, 2)), 2*strideSize+20, 9)
	for at := range 2 * strideSize {
		changed := bytes.Clone(text)
		for c := range 256 {
			changed[at] = byte(c)
			compareSplitters(t, changed)
		}
	}
}

func TestSplitAnyAgreesWithStrconv(t *testing.T) {
	for line := range bytes.Lines(plainText(rand.New(rand.NewPCG(3, 3)), 100_000, 21)) {
		for field := range bytes.SplitSeq(bytes.TrimSpace(line), []byte(":")) {
			want, err := strconv.ParseUint(string(field), 10, 64)
			if got, ok := splitAny(nil, field); ok != (err == nil) || ok && uint64(got[0]) != want {
				t.Fatalf("%s: got %v", field, got)
			}
		}
	}
}

func FuzzSplitters(f *testing.F) {
	for _, unit := range []string{"\n", ":", "1\n", "1:", "9999999999999999\n", "12345678901234567:1\n", "1:-2\r\n"} {
		f.Add([]byte(strings.Repeat(unit, batchSize/len(unit)+1)))
	}
	f.Fuzz(func(t *testing.T, text []byte) { compareSplitters(t, append(text[:len(text):len(text)], '\n')) })
}

func BenchmarkSplit(b *testing.B) {
	padded := append(plainText(rand.New(rand.NewPCG(1, 1)), pieceSize, 10), make([]byte, wordSlack)...)
	text := padded[:len(padded)-wordSlack]
	run := func(name string, split func(at int) (next int)) {
		b.Run(name, func(b *testing.B) {
			if split(0) == 0 {
				b.Skip("not on this processor")
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				for at := 0; at < len(text)-batchSize; {
					at = split(at)
				}
			}
		})
	}
	var vectors batch
	var plain plainFields
	run("vectors", func(at int) int {
		_, size := vectors.split(text[at:])
		return at + size
	})
	run("words", func(at int) int {
		_, next := splitPlain(&plain, padded, at)
		return next
	})
	run("bytes", func(at int) int {
		end := at + bytes.IndexByte(text[at:], '\n')
		splitAny(plain[:0], text[at:end])
		return end + 1
	})
}
