//go:build !unix

package main

import "os"

// peakBytes returns 0, since this system does not tell the peak of a process that has ended.
func peakBytes(*os.ProcessState) float64 { return 0 }

func resetOwnPeak() {}
