//go:build !unix

package main

import "os"

// The peak of a process that has ended is not known here.
func peakBytes(*os.ProcessState) float64 { return 0 }

func forgetOwnPeak() {}
