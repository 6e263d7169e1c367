//go:build !linux

package room

import "math"

func addressSpace() int64 { return math.MaxInt64 }
