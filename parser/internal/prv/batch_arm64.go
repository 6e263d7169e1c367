//go:build !purego

package prv

// Every arm64 processor has NEON.
const hasVectors = true

// setBits lists the positions of the bits that are set in each byte. With it,
// findSeparators writes the separators of eight bytes of text in one store.
var setBits [256][8]uint16

func init() {
	for mask := range setBits {
		positions := setBits[mask][:0]
		for bit := range uint16(8) {
			if mask>>bit&1 == 1 {
				positions = append(positions, bit)
			}
		}
	}
}
