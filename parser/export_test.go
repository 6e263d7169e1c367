package parser

import "testing"

// IndexSmallTraces gives a trace of any size an index, and parts, for the rest of a test.
func IndexSmallTraces(t testing.TB) {
	oldAbove, oldMin := indexAbove, minPartText
	indexAbove, minPartText = 0, 1
	t.Cleanup(func() { indexAbove, minPartText = oldAbove, oldMin })
}
