package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// An ArrayQuestion asks for the numbers of an expression, such as field(1:50,2) or p[0]@n.
type ArrayQuestion struct {
	Scope
	Expression string
}

// MaxElements is how many numbers of an array are read.
const MaxElements = 10_000

// An Array has the numbers of an expression across ranks, in the order in which they lie in memory.
type Array struct {
	// First is how the program's language counts the first: from 0, or in Fortran from 1.
	First  int
	IsCut  bool     // there are more than MaxElements
	Series []Series // the rarest first
}

// A Series is what an array holds on some ranks.
type Series struct {
	Ranks   []int
	Numbers []float64
	IsOdd   bool
}

// Length returns that of the longest series.
func (a Array) Length() (length int) {
	for _, s := range a.Series {
		length = max(length, len(s.Numbers))
	}
	return length
}

// Cell returns a number as text, or nothing beyond the end.
func (s Series) Cell(i int) string {
	const exactIntegers = 1 << 53
	if i >= len(s.Numbers) {
		return ""
	}
	if x := s.Numbers[i]; x == math.Trunc(x) && math.Abs(x) < exactIntegers {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(s.Numbers[i], 'g', -1, 64)
}

// Array implements [Session]. It leaves out the ranks that have no such array, unless none has.
func (s *session) Array(ctx context.Context, q ArrayQuestion) (array Array, _ error) {
	frames, err := s.framesOf(q.Scope)
	if err != nil {
		return array, err
	}
	type answer struct {
		text string
		err  error
	}
	answers := inParallel(frames, func(f frameOfRank) answer {
		text, err := f.readArray(ctx, q.Expression)
		return answer{text, err}
	})
	texts := map[int]string{}
	var firstErr error
	for i, a := range answers {
		firstErr = cmp.Or(firstErr, a.err)
		if a.err == nil {
			texts[frames[i].Number] = a.text
		}
	}
	if len(texts) == 0 {
		return array, firstErr
	}
	sets := stack.Partition(texts, func(text string) string { return text })
	for i, ranks := range sets {
		text := texts[ranks[0]]
		numbers, err := parseNumbers(text)
		if err != nil {
			return Array{}, fmt.Errorf("%s %w", q.Expression, err)
		}
		array.Series = append(array.Series, Series{Ranks: ranks, Numbers: numbers[:min(len(numbers), MaxElements)], IsOdd: isOdd(sets, i)})
		array.IsCut = array.IsCut || len(numbers) > MaxElements || strings.Contains(text, "...")
		if strings.HasPrefix(text, "(") {
			array.First = 1
		}
	}
	return array, nil
}

// readArray has gdb print an array in full, which works alike for every language and for the containers of C++.
func (f frameOfRank) readArray(ctx context.Context, expression string) (string, error) {
	const maxBytes, usualBytes, usualElements, usualRepeats = 64 << 20, 64 << 10, 200, 10
	limits := func(bytes, elements, repeats any) []string {
		return []string{
			fmt.Sprint("-gdb-set max-value-size ", bytes),
			fmt.Sprint("-gdb-set print elements ", elements),
			fmt.Sprint("-gdb-set print repeats ", repeats),
		}
	}
	results, err := f.evaluate(ctx, []string{expression}, limits(maxBytes, MaxElements, "unlimited"), limits(usualBytes, usualElements, usualRepeats))
	if err != nil {
		return "", err
	}
	if isTooLarge(results[0]) {
		return "", errors.New("the array is larger than 64 MB; name a part of it, such as a[0]@1000 in C or a(1:1000) in Fortran")
	}
	return cmp.Or(results[0].String("value"), "{}"), objection(results[0])
}

var (
	// containerName matches what gdb writes before the elements, as in "std::vector of length 3, capacity 4 = {".
	containerName = regexp.MustCompile(`^(std::[^{]* = \{|\{_M_elems = )`)
	// notANumber matches how gdb writes one, with its bits.
	notANumber = regexp.MustCompile(`-?nan\(0x[0-9a-f]+\)`)
	truths     = strings.NewReplacer("true", "1", "false", "0", ".TRUE.", "1", ".FALSE.", "0", "...", "")
)

// parseNumbers reads an array of any rank as gdb prints it.
func parseNumbers(text string) (numbers []float64, _ error) {
	if address.MatchString(text) && !strings.ContainsAny(text, "{,") {
		return nil, errors.New("is a pointer; say how many elements it has, as in p[0]@100")
	}
	text = containerName.ReplaceAllString(text, "{")
	text = truths.Replace(notANumber.ReplaceAllString(text, "nan"))
	errNoArray := errors.New("is no array of numbers")
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "(") {
		return nil, errNoArray
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("{}(), ", r) }) {
		number, err := strconv.ParseFloat(word, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return nil, errNoArray
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}
