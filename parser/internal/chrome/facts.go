package chrome

import (
	"fmt"
	"math"
)

// facts are what the keys beside the events say. They may come before or after those.
type facts struct {
	isKineto bool
	baseTime int64

	hasRank         bool
	rank, worldSize int
	groups          []processGroup
}

// A processGroup is an entry of PyTorch's pg_config.
type processGroup struct {
	name  string
	size  int
	ranks []int
}

func (f *facts) noteKey(key string) {
	if key == "deviceProperties" || key == "distributedInfo" {
		f.isKineto = true
	}
}

// takerOf returns the function that takes the value of a key, or nil if that is not needed.
func (f *facts) takerOf(key string) func(value []byte) error {
	switch key {
	case "baseTimeNanoseconds":
		return f.takeBaseTime
	case "distributedInfo":
		return f.takeDistributedInfo
	}
	return nil
}

func (f *facts) takeBaseTime(value []byte) error {
	base, ok := integer(value)
	if !ok {
		return fmt.Errorf("baseTimeNanoseconds is %.40q, which is no time", value)
	}
	f.baseTime = base
	return nil
}

func (f *facts) takeDistributedInfo(object []byte) error {
	for key, value := range members(object) {
		switch string(key) {
		case "rank":
			f.rank, f.hasRank = count(value)
		case "world_size":
			f.worldSize, _ = count(value)
		case "pg_config":
			for group := range elements(value) {
				f.groups = append(f.groups, parseGroup(group))
			}
		}
	}
	return nil
}

func parseGroup(object []byte) (group processGroup) {
	for key, value := range members(object) {
		switch string(key) {
		case "pg_name":
			group.name = textOf(value)
		case "pg_size":
			group.size, _ = count(value)
		case "ranks":
			group.ranks = parseRanks(unquoted(value)) // A trace on demand has the list in quotes.
		}
	}
	return group
}

// parseRanks returns nil unless a list has only ranks. Kineto shortens a long one with dots.
func parseRanks(list []byte) []int {
	var ranks []int
	for value := range elements(list) {
		rank, ok := count(value)
		if !ok {
			return nil
		}
		ranks = append(ranks, rank)
	}
	return ranks
}

// count returns a rank, or a number of ranks.
func count(value []byte) (_ int, ok bool) {
	number, ok := integer(value)
	if !ok || number < 0 || number > math.MaxInt32 {
		return 0, false
	}
	return int(number), true
}
