//go:build !purego

package prv

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// split splits the whole lines at the start of text, which has [wordSlack]
// bytes of capacity to spare, and returns their number and size. It splits none
// unless the batch has only numbers of 1 to 16 digits, colons and line feeds.
func (b *batch) split(text []byte) (lines, size int) {
	strides := min(len(text), batchSize) / strideSize
	if !hasVectors || strides == 0 {
		return 0, 0
	}
	text = text[:strides*strideSize+wordSlack]
	lines = findSeparators(&text[0], strides, &b.separators[0], &b.lineEnds[0])
	if lines == 0 {
		return 0, 0
	}
	count := int(b.lineEnds[lines-1])
	last := b.separators[count-1]
	// convertFields takes four fields at a time, so add three dummy fields of one digit.
	b.separators[count] = last + 2
	b.separators[count+1] = last + 4
	b.separators[count+2] = last + 6
	// The assembly checks no bounds, so check here the last byte that it may load:
	// the last dummy field begins at last+5, and a load takes 16 bytes.
	_ = text[int(last)+5+15]
	if !convertFields(&text[0], (count+3)/4, &b.separators[0], &b.fields[0]) {
		return 0, 0
	}
	return lines, int(last) + 1
}

// findSeparators returns the number of lines, or 0 if it meets an unusual byte.
//
//go:noescape
func findSeparators(text *byte, strides int, separators, lineEnds *uint16) (lines int)

// convertFields reports whether all fields had 1 to 16 digits.
//
//go:noescape
func convertFields(text *byte, fours int, separators *uint16, fields *int64) (ok bool)
