//go:build !amd64 || purego

package prv

// split splits no lines, which leaves them all to [splitPlain].
func (*batch) split([]byte) (lines, size int) { return 0, 0 }
