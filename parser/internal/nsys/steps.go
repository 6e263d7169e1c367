package nsys

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/prvlens/prvlens/parser/internal/capture"
)

// A stepFinder holds back the ranges whose names may be those of training steps, by thread.
type stepFinder map[*capture.Row][]capture.Slice

var stepName = regexp.MustCompile(`(?i)^(?:ProfilerStep|(?:train(?:ing)?[ _]|time[ _]?)?step|iter(?:ation)?|batch)[ _#:=]*(\d{1,9})$`)

// take reports whether it has kept a range.
func (f stepFinder) take(s capture.Slice, name []byte) bool {
	const maxSteps = 1 << 16
	endsInDigit := len(name) > 0 && '0' <= name[len(name)-1] && name[len(name)-1] <= '9'
	if !endsInDigit || s.IsAsync || len(f[s.Row]) == maxSteps {
		return false
	}
	match := stepName.FindSubmatch(name)
	if match == nil {
		return false
	}
	number, _ := strconv.ParseInt(string(match[1]), 10, 64) // The pattern takes only numbers that fit.
	s.Step = number + 1
	f[s.Row] = append(f[s.Row], s)
	return true
}

// finish adds the ranges. They are steps if they count up, and otherwise the phases of something else.
func (f stepFinder) finish(file *capture.File) {
	for _, ranges := range f {
		slices.SortStableFunc(ranges, func(a, b capture.Slice) int { return cmp.Compare(a.Begin, b.Begin) })
		countsUp := true
		for i, next := range ranges[1:] {
			countsUp = countsUp && next.Step > ranges[i].Step && next.Begin >= ranges[i].End
		}
		for _, s := range ranges {
			if !countsUp {
				s.Step = 0
			}
			file.AddSlice(s)
		}
	}
}
