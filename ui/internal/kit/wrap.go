package kit

import (
	"strings"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// Wrap breaks a text between its words into lines of a width. It returns at least one.
func Wrap(font *ink.Font, text string, width int) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(text) {
		last := &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = word
		case font.Width(*last+" "+word) <= width:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}
