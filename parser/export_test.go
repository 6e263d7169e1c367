package parser

import "testing"

// IndexSmallTraces gives a trace of any size an index, and parts, for the rest of a test.
func IndexSmallTraces(t testing.TB) {
	oldAbove, oldMin := indexAbove, minPartText
	indexAbove, minPartText = 0, 1
	t.Cleanup(func() { indexAbove, minPartText = oldAbove, oldMin })
}

// TreatAsLarge gives a small trace one index and partial traces, for the rest of a test.
func TreatAsLarge(t testing.TB) {
	oldAbove, oldMin := indexAbove, minFirstPartial
	indexAbove, minFirstPartial = 0, 0
	t.Cleanup(func() { indexAbove, minFirstPartial = oldAbove, oldMin })
}
