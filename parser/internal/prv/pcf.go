package prv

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
	count  int // of labels so far

	// The types of the current EVENT_TYPE block, and their maps of values. Those
	// that are new share the first: Extrae lists every function for each level of a stack.
	block  []uint32
	values []map[int64]string
}

// maxLabels bounds the memory and the time that a .pcf file takes.
const maxLabels = 1 << 22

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
func parsePCF(c *companion) trace.Labels {
	r := pcfReader{labels: trace.Labels{
		States: map[uint32]string{}, Colors: map[uint32]color.RGBA{}, Types: map[uint32]trace.EventType{},
	}}
	var section string
	var hasText bool
	for line := range c.lines() {
		word, rest := cutWord(strings.ReplaceAll(line, "\t", " "))
		key := strings.ToUpper(word)
		read := pcfSections[section]
		if key == "PRECISION" {
			read = (*pcfReader).precision
		}
		if _, isSection := pcfSections[key]; isSection && rest == "" {
			if section = key; section != "VALUES" {
				r.block, r.values = nil, nil
			}
		} else if word != "" && word[0] != '#' {
			if hasText = true; read != nil && !read(&r, word, rest) {
				c.skip("not a line of the section %s; line skipped", section)
			}
		}
		if r.count+len(r.labels.States)+len(r.labels.Colors) > maxLabels {
			c.warn("the file has more than %d labels; the rest is ignored", maxLabels)
			break
		}
	}
	if hasText && section == "" {
		c.warnOfNoSections("EVENT_TYPE")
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
	if !ok || label == "" {
		return ok
	}
	if r.values == nil {
		r.values = []map[int64]string{{}}
	}
	t, known := r.labels.Types[id]
	if known {
		t.Values = maps.Clone(t.Values)
		r.values, r.count = append(r.values, t.Values), r.count+len(t.Values)
	} else {
		t.Values = r.values[0]
	}
	const weight = 4 // a type takes the memory of several values
	t.Label, r.count = label, r.count+weight
	r.labels.Types[id], r.block = t, append(r.block, id)
	return true
}

func (r *pcfReader) value(number, label string) bool {
	value, ok := splitAny(nil, []byte(number))
	if ok = ok && len(value) == 1; ok && label != "" {
		for _, values := range r.values {
			values[value[0]] = label
		}
		r.count += len(r.values)
	}
	return ok
}

func (r *pcfReader) precision(_, number string) bool {
	decimals, err := strconv.ParseInt(number, 10, 8)
	if err != nil {
		return false
	}
	r.count += len(r.block)
	for _, id := range r.block {
		t := r.labels.Types[id]
		t.Precision = int(decimals)
		r.labels.Types[id] = t
	}
	return true
}
