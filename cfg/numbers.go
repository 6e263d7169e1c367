package cfg

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
)

// A numberList is the list of a filter or a parameter. Its exact part is as in
// [filter.Test], and is nil unless a float64 would round one of the numbers.
type numberList struct {
	values []float64
	exact  []int64
}

// add appends a number, with its integer if that is not 0.
func (l *numberList) add(value float64, exact int64) {
	if exact != 0 {
		l.exact = append(l.exact, make([]int64, len(l.values)-len(l.exact))...)
		l.exact = append(l.exact, exact)
	}
	l.values = append(l.values, value)
}

// addInteger appends the value of an event.
func (l *numberList) addInteger(n int64) {
	if wideint.MayBeRounded(float64(n)) {
		l.add(float64(n), n)
	} else {
		l.add(float64(n), 0)
	}
}

// exactAt returns the integer at a position, or 0.
func (l *numberList) exactAt(i int) int64 {
	if i < len(l.exact) {
		return l.exact[i]
	}
	return 0
}

// read appends numbers that follow their count.
func (l *numberList) read(s string) error {
	count, rest := cutWord(s)
	words, countErr := counted(count, strings.Fields(rest))
	values, err := parseAll(words, parseNumber)
	for i, value := range values {
		l.add(value, wideint.Parse(words[i]))
	}
	return cmp.Or(err, countErr)
}

// String returns the numbers after their count.
func (l numberList) String() string {
	words := []string{strconv.Itoa(len(l.values))}
	for i, value := range l.values {
		words = append(words, wideint.Format(value, l.exactAt(i)))
	}
	return strings.Join(words, " ")
}

// roundNumbers makes a window compare event values as Paraver does, as float64s.
func roundNumbers(w *semantic.Window) {
	w.Filter.Value.Exact = nil
	w.Top = slices.Clone(w.Top)
	for _, calls := range [][]semantic.Call{w.Functions[:], w.Composes[:], w.Top} {
		for i := range calls {
			calls[i].Exact = nil
		}
	}
}
