package prv

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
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

// batches spares each comparison the clearing of one. The parser reuses its own too.
var batches = sync.Pool{New: func() any { return new(batch) }}

// compareSplitters checks that the quick ways agree with splitAny on each line
// that they take, and returns how many lines the vectors took.
func compareSplitters(t *testing.T, text []byte) (batched int) {
	t.Helper()
	padded := append(bytes.Clone(text), strings.Repeat("7:\n", wordSlack)[:wordSlack]...)
	padded = slices.Clip(padded)
	b := batches.Get().(*batch)
	defer batches.Put(b)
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

// eachLineEnd runs a test with a function that gives a text LF, and one that gives it CRLF.
func eachLineEnd(t *testing.T, test func(t *testing.T, withEnds func([]byte) []byte)) {
	for name, end := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte(end)) })
		})
	}
}

func TestSplittersAgree(t *testing.T) {
	eachLineEnd(t, func(t *testing.T, withEnds func([]byte) []byte) {
		random := rand.New(rand.NewPCG(1, 1))
		longest := 17 - len(withEnds([]byte("\n"))) // After a CR, the line feed counts as a digit.
		for range 2000 {
			maxDigits := 1 + random.IntN(21)
			text := withEnds(plainText(random, random.IntN(2*batchSize), maxDigits))
			mustBatch := hasVectors && maxDigits <= longest && len(text) >= batchSize
			if compareSplitters(t, text) == 0 && mustBatch {
				t.Fatalf("the vectors refuse %q", text)
			}
		}
	})
}

func TestSplittersAgreeOnEveryByteAnywhere(t *testing.T) {
	eachLineEnd(t, func(t *testing.T, withEnds func([]byte) []byte) {
		lines := "1:22:333\n4\n12345678:123456789:0\n2:123456789012345:12345678\n"
		text := withEnds([]byte(strings.Repeat(lines, 3)))
		for at := range 2*strideSize + 2 {
			changed := bytes.Clone(text)
			for c := range 256 {
				changed[at] = byte(c)
				compareSplitters(t, changed)
			}
		}
	})
}

// The vectors read a line feed after a CR as a zero, which must hide no fault,
// in a batch or across its end.
func TestSplittersAgreeOnEveryMixOfSeparators(t *testing.T) {
	const alphabet = "7:\r\n"
	const length = 5
	eachLineEnd(t, func(t *testing.T, withEnds func([]byte) []byte) {
		text := withEnds([]byte(strings.Repeat("1:23\n", 15)))
		for _, at := range []int{0, 20, 23, strideSize - length, strideSize - 2} {
			changed := bytes.Clone(text)
			for mix := range 1 << (2 * length) {
				for i := range length {
					changed[at+i] = alphabet[mix>>(2*i)&3]
				}
				compareSplitters(t, changed)
			}
		}
	})
}

func TestPlainLinesNeverNeedTheSlowestSplitter(t *testing.T) {
	eachLineEnd(t, func(t *testing.T, withEnds func([]byte) []byte) {
		var fields plainFields
		for digits := 1; digits <= 15; digits++ {
			number := strings.Repeat("9", digits)
			line := withEnds([]byte(number + ":" + number + "\n"))
			count, next := splitPlain(&fields, append(line, make([]byte, wordSlack)...), 0)
			if count != 2 || next != len(line) {
				t.Errorf("%q gives %d fields in %d bytes", line, count, next)
			}
		}
	})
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
	for _, unit := range []string{"\n", ":", "1\n", "1:", "9999999999999999\n", "12345678901234567:1\n", "1:-2\r\n", "1:2\r\n", "1\r\n\r\n"} {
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
