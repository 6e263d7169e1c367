package stack

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/numberset"
)

// Who names some ranks as "rank 3" or "ranks 0-2, 5".
func Who(ranks []int) string { return numberset.Named("rank", ranks) }

// A Set is some ranges of ranks.
type Set []span

type span struct{ first, last int }

// ParseSet reads "all", or ranks and ranges with commas between them, as [numberset.Format] writes them.
func ParseSet(text string) (Set, error) {
	if strings.TrimSpace(text) == "all" {
		return Set{{0, math.MaxInt}}, nil
	}
	var set Set
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || first > last {
			return nil, fmt.Errorf("%q names no ranks; write them like 0-3,7 or all", text)
		}
		set = append(set, span{first, last})
	}
	return set, nil
}

// Has reports whether a rank is in the set.
func (s Set) Has(rank int) bool {
	return slices.ContainsFunc(s, func(r span) bool { return r.first <= rank && rank <= r.last })
}

// Count returns how many ranks of a job of some size are in the set.
func (s Set) Count(size int) (count int) {
	for rank := range size {
		if s.Has(rank) {
			count++
		}
	}
	return count
}
