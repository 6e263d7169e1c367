package capture

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

// This file tells what the names of a program's ranges mean, whether NVTX or ROCTx has marked them.

// pyTorchFields are what PyTorch's emit_nvtx appends to a name. The first two differ in each range.
var pyTorchFields = [][]byte{[]byte(", seq = "), []byte(", op_id = "), []byte(", sizes = ")}

// SplitRangeName takes those fields off a range's name, so that ranges add up by it. It returns the sizes of the operands.
func SplitRangeName(text []byte) (name, sizes []byte) {
	name = text
	for _, field := range pyTorchFields {
		name, _, _ = bytes.Cut(name, field)
	}
	_, sizes, _ = bytes.Cut(text[len(name):], pyTorchFields[len(pyTorchFields)-1])
	sizes, _, _ = bytes.Cut(sizes, []byte(", input_op_ids = "))
	return name, sizes
}

// A StepFinder holds back the ranges whose names may be those of training steps, by thread.
type StepFinder map[*Row][]Slice

var stepName = regexp.MustCompile(`(?i)^(?:ProfilerStep|(?:train(?:ing)?[ _]|time[ _]?)?step|iter(?:ation)?|batch)[ _#:=]*(\d{1,9})$`)

// Take reports whether it has kept a range.
func (f StepFinder) Take(s Slice, name []byte) bool {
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

// Finish adds the ranges. They are steps if they count up, and otherwise the phases of something else.
func (f StepFinder) Finish(file *File) {
	for _, ranges := range f {
		slices.SortStableFunc(ranges, func(a, b Slice) int { return cmp.Compare(a.Begin, b.Begin) })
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
