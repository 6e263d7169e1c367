package cli

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/export"
)

// writeSections writes a result for people. On a terminal it breaks long lines between words.
func writeSections(out io.Writer, heading string, sections []diagnosis.Section) error {
	text, err := setSections(heading, sections, terminalWidth(out))
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, text)
	return err
}

// setSections sets a result in a width, or with a width of 0 breaks no line.
func setSections(heading string, sections []diagnosis.Section, width int) (string, error) {
	var text strings.Builder
	for line := range strings.SplitSeq(heading, "\n") {
		text.WriteString(wrap(line, 0, width))
	}
	for _, s := range sections {
		text.WriteString("\n" + wrap(s.Title, 0, width))
		var indented [][]string
		for _, cells := range s.Lines {
			indented = append(indented, append([]string{""}, cells...))
		}
		var table strings.Builder
		if err := export.List(&table, export.Text, nil, indented); err != nil {
			return "", err
		}
		for line := range strings.Lines(table.String()) {
			line = strings.TrimSuffix(line, "\n")
			// Columns are two spaces apart, and only the last one has sentences.
			lastColumn := strings.LastIndex(line, "  ") + 2
			text.WriteString(wrap(line, min(lastColumn, len(line)), width))
		}
	}
	return text.String(), nil
}

// wrap breaks what follows a byte of a line, and continues it below that byte. It ends the line.
func wrap(line string, from, width int) string {
	const minRoom = 30 // Narrower text is harder to read than the terminal's own breaks.
	indent := utf8.RuneCountInString(line[:from])
	room := width - indent
	if room < minRoom {
		return line + "\n"
	}
	var text strings.Builder
	text.WriteString(line[:from])
	used := 0
	for word := range strings.FieldsSeq(line[from:]) {
		length := utf8.RuneCountInString(word)
		switch {
		case used == 0:
		case used+1+length > room:
			text.WriteString("\n" + strings.Repeat(" ", indent))
			used = 0
		default:
			text.WriteString(" ")
			used++
		}
		text.WriteString(word)
		used += length
	}
	return text.String() + "\n"
}
