package room

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// addressSpace returns what is left of the limit that ulimit -v sets. Go reserves much at its start.
func addressSpace() int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	var reserved, resident int64 // in pages, and 0 if the system does not tell
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &reserved, &resident)
	return max(0, int64(limit.Cur)-(reserved-resident)*int64(os.Getpagesize()))
}
