package stack

import (
	"fmt"
	"slices"
	"strings"
)

// Ranges writes some numbers as "0-2, 5".
func Ranges(numbers []int) string {
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	var ranges []string
	for len(numbers) > 0 {
		length := 1
		for length < len(numbers) && numbers[length] == numbers[0]+length {
			length++
		}
		if length == 1 {
			ranges = append(ranges, fmt.Sprint(numbers[0]))
		} else {
			ranges = append(ranges, fmt.Sprint(numbers[0], "-", numbers[length-1]))
		}
		numbers = numbers[length:]
	}
	return strings.Join(ranges, ", ")
}

// Who names some ranks as "rank 3" or "ranks 0-2, 5".
func Who(ranks []int) string {
	if len(ranks) == 1 {
		return "rank " + Ranges(ranks)
	}
	return "ranks " + Ranges(ranks)
}
