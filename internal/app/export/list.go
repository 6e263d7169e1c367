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
	separator := "  "
	if format == CSV {
		separator = ","
	}
	var text strings.Builder
	for _, record := range records {
		fields := make([]string, len(record))
		for i, field := range record {
			if format == CSV {
				fields[i] = csvField(field)
			} else {
				fields[i] = Printable(field) + strings.Repeat(" ", widths[i]-widthOf(field))
			}
		}
		line := strings.Join(fields, separator)
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}
