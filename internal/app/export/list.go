package export

import (
	"io"
	"strings"
)

// List writes records of text as CSV, or else in aligned columns. The header may be nil.
func List(out io.Writer, format Format, header []string, records [][]string) error {
	if header != nil {
		records = append([][]string{header}, records...)
	}
	widths := map[int]int{}
	for _, record := range records {
		for i, field := range record {
			widths[i] = max(widths[i], widthOf(field))
		}
	}
	var text strings.Builder
	for _, record := range records {
		var line string
		for i, field := range record {
			if format == CSV {
				line += "," + csvField(field)
			} else {
				line += Printable(field) + strings.Repeat(" ", widths[i]-widthOf(field)+2)
			}
		}
		if format == CSV {
			line = line[1:]
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}
