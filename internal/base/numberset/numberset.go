// Package numberset writes, unites and groups sets of numbers, such as ranks, threads and cores.
// A set is a slice. Those that the functions return are ascending.
package numberset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Union returns the numbers that any of some sets has.
func Union(sets ...[]int) []int {
	numbers := slices.Concat(sets...)
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// Ranges returns each run of consecutive numbers as a text, such as "0-2" or "5".
func Ranges(numbers []int) (ranges []string) {
	numbers = Union(numbers)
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
	return ranges
}

// Format writes some numbers as "0-2, 5".
func Format(numbers []int) string { return strings.Join(Ranges(numbers), ", ") }

// Named writes some numbers after a noun, as "rank 3" or "ranks 0-2, 5".
func Named(noun string, numbers []int) string {
	return english.PluralWord(len(numbers), noun, "") + " " + Format(numbers)
}

// Brief is like [Named], but only counts numbers that are scattered, as "40 ranks".
func Brief(noun string, numbers []int) string {
	const maxRanges = 5
	if len(Ranges(numbers)) > maxRanges {
		return fmt.Sprint(len(numbers), " ", english.PluralWord(len(numbers), noun, ""))
	}
	return Named(noun, numbers)
}

// Partition returns the sets of numbers whose values have the same key. The smallest set comes first, since
// the few that differ from the many are the ones to look at. Sets of one size are in the order of their lowest numbers.
func Partition[V any, K comparable](values map[int]V, keyOf func(V) K) [][]int {
	byKey := map[K][]int{}
	for number, value := range values {
		key := keyOf(value)
		byKey[key] = append(byKey[key], number)
	}
	var sets [][]int
	for _, numbers := range byKey {
		slices.Sort(numbers)
		sets = append(sets, numbers)
	}
	slices.SortFunc(sets, func(a, b []int) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a[0], b[0])) })
	return sets
}

// PartitionEqual is [Partition] for values that are their own keys.
func PartitionEqual[V comparable](values map[int]V) [][]int {
	return Partition(values, func(value V) V { return value })
}
