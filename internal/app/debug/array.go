package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/internal/base/symbols"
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
	// Labels has the subscripts of each element. If those differ among the ranks, it has positions such as #1.
	Labels []string
	// First is the subscript of the first element if there is one dimension, and else its position.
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
func (a Array) Length() int { return len(a.Labels) }

// FirstDifference returns the position of the first element on which the ranks disagree, or -1.
func (a Array) FirstDifference() int {
	for i := range a.Length() {
		if slices.ContainsFunc(a.Series[1:], func(s Series) bool { return s.Cell(i) != a.Series[0].Cell(i) }) {
			return i
		}
	}
	return -1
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
	if err := CheckReadOnly(q.Expression); err != nil {
		return array, err
	}
	frames, err := s.framesOf(q.Scope)
	if err != nil {
		return array, err
	}
	type answer struct {
		printed printedArray
		err     error
	}
	answers := inParallel(frames, func(f frameOfRank) answer {
		printed, err := f.readArray(ctx, q.Expression)
		return answer{printed, err}
	})
	byRank := map[int]printedArray{}
	var firstErr error
	for i, a := range answers {
		firstErr = cmp.Or(firstErr, a.err)
		if a.err == nil {
			byRank[frames[i].Number] = a.printed
		}
	}
	if len(byRank) == 0 {
		return array, firstErr
	}
	array, err = compareArrays(byRank)
	if err != nil {
		return array, fmt.Errorf("%s %w", q.Expression, err)
	}
	return array, nil
}

func compareArrays(byRank map[int]printedArray) (array Array, _ error) {
	areLabelsAlike := true
	sets := numberset.PartitionEqual(byRank)
	for i, ranks := range sets {
		printed := byRank[ranks[0]]
		elements, err := parseElements(printed.text)
		if err != nil {
			return Array{}, err
		}
		array.IsCut = array.IsCut || len(elements) > MaxElements || strings.Contains(printed.text, "...")
		elements = elements[:min(len(elements), MaxElements)]
		series := Series{Ranks: ranks, IsOdd: isOdd(sets, i)}
		for _, e := range elements {
			series.Numbers = append(series.Numbers, e.number)
		}
		array.Series = append(array.Series, series)

		labels := printed.labels(elements)
		shared := min(len(labels), len(array.Labels))
		areLabelsAlike = areLabelsAlike && slices.Equal(labels[:shared], array.Labels[:shared])
		array.Labels = append(array.Labels, labels[shared:]...)
	}
	if !areLabelsAlike {
		for i := range array.Labels {
			array.Labels[i] = fmt.Sprint("#", i+1)
		}
	}
	array.First = firstSubscript(array.Labels)
	return array, nil
}

func firstSubscript(labels []string) int {
	if len(labels) > 0 {
		if first, err := strconv.Atoi(labels[0]); err == nil {
			return first
		}
	}
	return 1
}

// readArray has gdb print an array in full, which works alike for every language and for the containers of C++.
func (f frameOfRank) readArray(ctx context.Context, expression string) (printed printedArray, _ error) {
	const maxBytes, usualBytes, usualElements, usualRepeats = 64 << 20, 64 << 10, 200, 10
	limits := func(bytes, elements, repeats any) []string {
		return []string{
			fmt.Sprint("-gdb-set max-value-size ", bytes),
			fmt.Sprint("-gdb-set print elements ", elements),
			fmt.Sprint("-gdb-set print repeats ", repeats),
		}
	}
	expressions := []string{expression}
	if symbols.IsFortran(f.Frame(f.level).File) {
		expressions = append(expressions, "lbound("+expression+")")
	}
	results, err := f.evaluate(ctx, expressions, limits(maxBytes, MaxElements, "unlimited"), limits(usualBytes, usualElements, usualRepeats))
	if err != nil {
		return printed, err
	}
	if isTooLarge(results[0]) {
		return printed, errors.New("the array is larger than 64 MB; name a part of it, such as a[0]@1000 in C or a(1:1000) in Fortran")
	}
	printed.text = cmp.Or(results[0].String("value"), "{}")
	if len(results) > 1 {
		printed.lowerBounds = results[1].String("value")
	}
	return printed, valueError(results[0])
}
