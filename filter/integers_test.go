package filter_test

import (
	"strconv"
	"testing"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/base/wideint"
)

func TestPassesInteger(t *testing.T) {
	const wide = 1<<53 + 1
	for _, c := range []struct {
		op     filter.Op
		listed []string
		passes []int64
		fails  []int64
	}{
		{filter.Equal, []string{"7", "9007199254740993"}, []int64{7, wide}, []int64{8, wide - 1}},
		{filter.Equal, []string{"9007199254740992"}, []int64{wide - 1}, []int64{wide}},
		{filter.NotEqual, []string{"9007199254740993"}, []int64{wide - 1}, []int64{wide}},
		{filter.Greater, []string{"9007199254740992"}, []int64{wide}, []int64{wide - 1, -wide}},
		{filter.Less, []string{"9007199254740993"}, []int64{wide - 1}, []int64{wide}},
		{filter.Between, []string{"9007199254740993", "9007199254740995"}, []int64{wide, wide + 2}, []int64{wide - 1, wide + 3}},
		{filter.Equal, []string{"18446744073709551615"}, []int64{-1}, []int64{-2, 1<<63 - 1}},
		// A float64 was written like this, and passes all that round to it.
		{filter.Equal, []string{"1234567890123456800"}, []int64{1234567890123456789}, []int64{1234567890123466789}},
	} {
		test := filter.Test{Op: c.op}
		for _, text := range c.listed {
			value, _ := strconv.ParseFloat(text, 64)
			exact := wideint.Parse(text)
			test.Values = append(test.Values, value)
			test.Exact = append(test.Exact, exact)
			if got := wideint.Format(value, exact); got != text {
				t.Errorf("%s is written as %s", text, got)
			}
		}
		for _, n := range c.passes {
			if !test.PassesInteger(n) {
				t.Errorf("%d fails %v %v", n, c.op, c.listed)
			}
		}
		for _, n := range c.fails {
			if test.PassesInteger(n) {
				t.Errorf("%d passes %v %v", n, c.op, c.listed)
			}
		}
	}
}
