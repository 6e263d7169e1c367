package parser

import (
	"fmt"
	"image/color"
	"maps"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

// A pcfReader is the state between the lines of a .pcf file.
type pcfReader struct {
	labels trace.Labels
	block  []uint32 // the types of the current EVENT_TYPE block
}

// pcfSections gives the reader of each section's lines, which are a word and a rest.
var pcfSections = map[string]func(r *pcfReader, word, rest string) bool{
	"STATES":           (*pcfReader).state,
	"STATES_COLOR":     (*pcfReader).color,
	"EVENT_TYPE":       (*pcfReader).eventType,
	"VALUES":           (*pcfReader).value,
	"DEFAULT_OPTIONS":  nil,
	"DEFAULT_SEMANTIC": nil,
	"GRADIENT_COLOR":   nil,
	"GRADIENT_NAMES":   nil,
}

// parsePCF reads labels and colours. Only the name of a section ends the one
// before it; a blank line does not.
func parsePCF(lines []string, warn func(line int, reason string)) trace.Labels {
	r := pcfReader{labels: trace.Labels{
		States: map[uint32]string{}, Colors: map[uint32]color.RGBA{}, Types: map[uint32]trace.EventType{},
	}}
	var section string
	for i, line := range lines {
		word, rest := cutWord(strings.ReplaceAll(line, "\t", " "))
		key := strings.ToUpper(word)
		read := pcfSections[section]
		if key == "PRECISION" {
			read = (*pcfReader).precision
		}
		if _, isSection := pcfSections[key]; isSection && rest == "" {
			if section = key; section != "VALUES" {
				r.block = nil
			}
		} else if word != "" && word[0] != '#' && read != nil && !read(&r, word, rest) {
			warn(i+1, fmt.Sprintf("not a line of the section %s; line skipped", section))
		}
	}
	return r.labels
}

func cutWord(line string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(line), " ")
	return word, strings.TrimSpace(rest)
}

func parseUint32(text string) (uint32, bool) {
	n, err := strconv.ParseUint(text, 10, 32)
	return uint32(n), err == nil
}

func (r *pcfReader) state(number, label string) bool {
	state, ok := parseUint32(number)
	if ok && label != "" {
		r.labels.States[state] = label
	}
	return ok
}

func (r *pcfReader) color(number, rgb string) bool {
	state, ok := parseUint32(number)
	c := color.RGBA{A: 255}
	if _, err := fmt.Sscanf(strings.ReplaceAll(rgb, " ", ""), "{%d,%d,%d}", &c.R, &c.G, &c.B); err != nil || !ok {
		return false
	}
	r.labels.Colors[state] = c
	return true
}

// eventType reads "gradient type label". Nothing uses the gradient.
func (r *pcfReader) eventType(_, rest string) bool {
	number, label := cutWord(rest)
	id, ok := parseUint32(number)
	if ok && label != "" {
		t := trace.EventType{Label: label, Values: map[int64]string{}, Precision: r.labels.Types[id].Precision}
		maps.Copy(t.Values, r.labels.Types[id].Values)
		r.labels.Types[id], r.block = t, append(r.block, id)
	}
	return ok
}

func (r *pcfReader) value(number, label string) bool {
	value, ok := splitAny(nil, []byte(number))
	if ok = ok && len(value) == 1; ok && label != "" {
		for _, id := range r.block {
			r.labels.Types[id].Values[value[0]] = label
		}
	}
	return ok
}

func (r *pcfReader) precision(_, number string) bool {
	decimals, err := strconv.ParseInt(number, 10, 8)
	if err != nil {
		return false
	}
	for _, id := range r.block {
		t := r.labels.Types[id]
		t.Precision = int(decimals)
		r.labels.Types[id] = t
	}
	return true
}
