//go:build unix

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// peakBytes returns the most memory that was resident. macOS counts it in bytes, and others in KiB.
func peakBytes(state *os.ProcessState) float64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	switch {
	case !ok:
		return 0
	case runtime.GOOS == "darwin":
		return float64(usage.Maxrss)
	}
	return float64(usage.Maxrss) * 1024
}

// resetOwnPeak keeps the memory that making a trace took out of the figures:
// on Linux, a child's peak starts at its parent's.
func resetOwnPeak() {
	debug.FreeOSMemory()
	const resetPeak = "5"                                           // See proc_pid_clear_refs(5).
	_ = os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0) // Only Linux has this file.
}
