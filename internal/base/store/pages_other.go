//go:build !linux

package store

// Other systems choose the size of pages themselves.
func preferHugePages([]int64) {}
