//go:build (amd64 || arm64) && !purego

package prv

import "bytes"

// split splits the whole lines at the start of text, which has [wordSlack]
// bytes of capacity to spare, and returns their number and size. It splits none
// unless the batch has only numbers of 1 to 16 digits, colons, and line ends of one kind.
func (b *batch) split(text []byte) (lines, size int) {
	strides := min(len(text), batchSize) / strideSize
	if !hasVectors || strides == 0 {
		return 0, 0
	}
	available := len(text)
	lineEnd := firstLineEnd(text[:strides*strideSize])
	text = text[:strides*strideSize+wordSlack]
	lines = findSeparators(&text[0], strides, lineEnd, &b.separators[0], &b.lineEnds[0])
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
	if lineEnd == '\n' {
		return lines, int(last) + 1
	}
	size = int(last) + len("\r\n")
	if size > available || !b.hasOnlyCRLF(text[:size], lines) {
		return 0, 0
	}
	return lines, size
}

// firstLineEnd returns the byte that follows the last field of the first line.
func firstLineEnd(text []byte) byte {
	if feed := bytes.IndexByte(text, '\n'); feed > 0 && text[feed-1] == '\r' {
		return '\r'
	}
	return '\n'
}

// hasOnlyCRLF reports whether it was right to read the line feeds as zeros: each
// follows a CR, and none stands for a field that is empty.
func (b *batch) hasOnlyCRLF(text []byte, lines int) bool {
	for _, end := range b.lineEnds[:lines] {
		feed := b.separators[end-1] + 1
		nextIsEmpty := int(feed)+1 < len(text) && b.separators[end] == feed+1
		if text[feed] != '\n' || nextIsEmpty {
			return false
		}
	}
	return bytes.Count(text, []byte("\n")) == lines
}

// findSeparators returns the number of lines, or 0 if it meets an unusual byte.
// The separators are the colons and each lineEnd. It lets other line feeds pass.
//
//go:noescape
func findSeparators(text *byte, strides int, lineEnd byte, separators, lineEnds *uint16) (lines int)

// convertFields reports whether all fields had 1 to 16 digits.
//
//go:noescape
func convertFields(text *byte, fours int, separators *uint16, fields *int64) (ok bool)
