//go:build !(amd64 || arm64) || purego

package prv

const hasVectors = false

// split splits no lines, which leaves them all to [splitPlain].
func (*batch) split([]byte) (lines, size int) { return 0, 0 }
