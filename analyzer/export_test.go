package analyzer

import "testing"

// LimitRows lowers the most cells that a row may have, until the test ends.
func LimitRows(t *testing.T, cells int) {
	usual := maxInRow
	t.Cleanup(func() { maxInRow = usual })
	maxInRow = cells
}
