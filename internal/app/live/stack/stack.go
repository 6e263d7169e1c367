// Package stack holds the call stacks of a live job as plain values, and merges
// those of many ranks. It makes no calls to the system, so a window on any
// laptop can use it.
package stack

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/prvlens/prvlens/internal/base/numberset"
)

// A Frame is a function, at a line. Its File is empty without debugging information.
type Frame struct {
	Function string
	File     string
	Line     int
	// Library is the name, without its folder, of the executable or the library that has the code. It may be empty.
	Library string
}

// Place returns the frame's line as "solve.c:24", or "" if that is not known.
func (f Frame) Place() string {
	if f.File == "" || f.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
}

// String returns the frame as "solve (solve.c:24)".
func (f Frame) String() string {
	if f.Place() == "" {
		return f.Function
	}
	return fmt.Sprintf("%s (%s)", f.Function, f.Place())
}

// MarshalJSON writes what is not known as null.
func (f Frame) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Function string  `json:"function"`
		File     *string `json:"file"`
		Line     *int    `json:"line"`
		Library  *string `json:"library"`
	}{f.Function, orNull(f.File), orNull(f.Line), orNull(f.Library)})
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// A Stack has frames, from the innermost.
type Stack []Frame

// Key returns a text that two stacks share only if they have the same functions and lines.
func (s Stack) Key() string {
	var key strings.Builder
	for _, f := range s {
		fmt.Fprintf(&key, "%s\x00%s\x00%d\x00", f.Function, f.File, f.Line)
	}
	return key.String()
}

// A Group is some ranks that have the same stack.
type Group struct {
	Ranks  []int `json:"ranks"` // ascending
	Frames Stack `json:"frames"`
}

// Merge groups the ranks that have the same stack. The rarest group comes first.
func Merge(byRank map[int]Stack) []Group {
	groups := []Group{}
	for _, ranks := range numberset.Partition(byRank, Stack.Key) {
		groups = append(groups, Group{Ranks: ranks, Frames: byRank[ranks[0]]})
	}
	return groups
}
