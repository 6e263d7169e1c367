package cfg

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is far above any real file, but stops a trace given by mistake.
const maxFileSize = 32 << 20

// These keys are spelt as fold returns them, each in its new and its old form.
var (
	newHeaderKeys     = []string{"configfile.version", "configfile.numwindows"}
	oldHeaderKeys     = []string{"version", "number_of_windows"}
	headerKeys        = slices.Concat(newHeaderKeys, oldHeaderKeys)
	descriptionStarts = []string{"configfile.begindescription", "begin_description"}
	descriptionEnds   = []string{"configfile.enddescription", "end_description"}
)

// tidy undoes what editors, web pages and other systems do to a text.
var tidy = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n", "\t", " ", "\u00a0", " ")

// readLines returns the lines of a configuration, once it is sure to be one.
func readLines(r io.Reader) ([]string, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	text := tidy.Replace(string(data))
	lines := strings.Split(text, "\n")
	has := func(key string) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return keyOf(line) == key })
	}
	hasAll := func(keys []string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return !has(key) })
	}
	var reason string
	switch {
	case strings.TrimSpace(text) == "":
		reason = "it is empty"
	case strings.HasPrefix(text, "#DIMEMAS_CONFIGURATION") || strings.HasPrefix(text, "SDDFA"):
		reason = "it is one of Dimemas"
	case strings.HasPrefix(text, "#Paraver ("):
		reason = "it is a trace"
	case strings.Contains(text, "\x00"):
		reason = "it is not text"
	case len(data) > maxFileSize:
		reason = fmt.Sprintf("it is larger than %d MB", maxFileSize>>20)
	case has(fold(signature)), hasAll(newHeaderKeys), hasAll(oldHeaderKeys):
		return lines, nil
	default:
		reason = "it has no line " + signature
	}
	return nil, fmt.Errorf("%w: %s", ErrNotCfg, reason)
}

func keyOf(line string) string {
	key, _ := cutKey(line)
	return fold(key)
}

// isActive reports whether a line would do something outside a description.
func isActive(line string) bool {
	key := keyOf(line)
	return strings.HasPrefix(key, "window_") || strings.HasPrefix(key, "analyzer2d.") || strings.HasPrefix(key, "analyzer3d.") ||
		strings.HasPrefix(key, "cfg4d") || sameName(line, histogramStart)
}

// readDescription takes the lines up to the description's end marker. If the
// marker is missing, it takes the lines up to the first view.
func (p *reader) readDescription() {
	rest := p.lines[p.next:]
	end := slices.IndexFunc(rest, func(line string) bool { return slices.Contains(descriptionEnds, keyOf(line)) })
	taken := end + 1
	if end < 0 {
		p.warn("the description has no end")
		end = slices.IndexFunc(rest, func(line string) bool { return isActive(line) || strings.IndexAny(line, "#<") == 0 })
		if end < 0 {
			end = len(rest)
		}
		taken = end
	}
	var lines []string
	for _, line := range rest[:end] {
		if isActive(line) {
			line = strings.TrimPrefix(line, " ") // writeDescription has indented it.
		}
		line = strings.TrimRight(line, " ")
		if line != "" {
			lines = append(lines, line)
		}
	}
	p.file.Description = strings.Join(lines, "\n")
	p.next += taken
}

// writeDescription indents the lines that look like keys, since Paraver acts on
// them even in a description.
func (w *writer) writeDescription(description string) {
	if description == "" {
		return
	}
	w.line("ConfigFile.BeginDescription")
	for line := range strings.SplitSeq(tidy.Replace(description), "\n") {
		if isActive(line) {
			line = " " + line
		} else if slices.Contains(descriptionEnds, keyOf(line)) {
			line = "(" + line + ")"
		}
		w.line(line)
	}
	w.line("ConfigFile.EndDescription")
}
