package prv

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

// maxLabels bounds the memory and the time that a .pcf file takes. An event type
// takes the memory of typeWeight values.
const (
	maxLabels  = 1 << 22
	typeWeight = 4
)

// A pcfReader is the state between the lines of a .pcf file.
type pcfReader struct {
	file   *companion
	labels trace.Labels
	count  int // of the labels of types and values so far

	section      string
	sectionLine  int64
	sectionEmpty bool
	strayLine    int64 // the first with text before any section

	// These are the types of the current EVENT_TYPE block, and their maps of values.
	// The new types share the first map: Extrae lists every function for each level of a stack.
	block  []uint32
	values []map[int64]string
}

// pcfSections gives the reader of each section's lines, which are a word and a
// rest. Nothing uses the sections that have none.
var pcfSections = map[string]func(r *pcfReader, word, rest string) error{
	"STATES":           (*pcfReader).state,
	"STATES_COLOR":     (*pcfReader).color,
	"EVENT_TYPE":       (*pcfReader).eventType,
	"VALUES":           (*pcfReader).value,
	"DEFAULT_OPTIONS":  nil,
	"DEFAULT_SEMANTIC": nil,
	"GRADIENT_COLOR":   nil,
	"GRADIENT_NAMES":   nil,
}

var errMisfit = errors.New("the line does not fit its section")

// parsePCF reads labels and colours. Only the name of a section ends the one
// before it; a blank line does not.
func parsePCF(c *companion) trace.Labels {
	r := pcfReader{file: c, labels: trace.Labels{
		States: map[uint32]string{},
		Colors: map[uint32]color.RGBA{},
		Types:  map[uint32]trace.EventType{},
	}}
	for line := range c.lines() {
		if line == "" || line[0] == '#' {
			continue
		}
		r.readLine(line)
		if r.count+len(r.labels.States)+len(r.labels.Colors) > maxLabels {
			c.warn("the file has more than %d labels; the rest is ignored", maxLabels)
			break
		}
	}
	if r.section == "" && r.strayLine > 0 {
		c.warnOfNoSections("EVENT_TYPE")
	}
	r.endSection()
	return r.labels
}

func (r *pcfReader) readLine(line string) {
	word, rest := cutWord(strings.ReplaceAll(line, "\t", " "))
	keyword := strings.ToUpper(word)
	if _, isSection := pcfSections[keyword]; isSection && rest == "" {
		r.startSection(keyword)
		return
	}
	if r.section == "" {
		if r.strayLine == 0 {
			r.strayLine = r.file.Line
		}
		return
	}

	read := pcfSections[r.section]
	if keyword == "PRECISION" {
		read = (*pcfReader).precision
	}
	r.sectionEmpty = false
	if read == nil {
		return
	}
	switch err := read(r, word, rest); {
	case errors.Is(err, errMisfit):
		r.file.skip(r.file.Line, "not a line of the section %s; line skipped", r.section)
	case err != nil:
		r.file.skip(r.file.Line, "%v; line skipped", err)
	}
}

func (r *pcfReader) startSection(name string) {
	if r.section == "" && r.strayLine > 0 {
		r.file.skip(r.strayLine, "the text before the first section is skipped")
	}
	r.endSection()
	r.section = name
	r.sectionLine = r.file.Line
	r.sectionEmpty = true
	if name != "VALUES" {
		r.block = nil
		r.values = nil
	}
}

func (r *pcfReader) endSection() {
	switch {
	case r.section != "VALUES":
	case r.sectionEmpty:
		r.file.skip(r.sectionLine, "VALUES lists no value")
	case len(r.block) == 0:
		r.file.skip(r.sectionLine, "VALUES follows no event type; its values are skipped")
	}
}

func cutWord(line string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(line), " ")
	return word, strings.TrimSpace(rest)
}

func parseUint32(text string) (uint32, bool) {
	n, err := strconv.ParseUint(text, 10, 32)
	return uint32(n), err == nil
}

func (r *pcfReader) state(number, label string) error {
	state, ok := parseUint32(number)
	if !ok {
		return errMisfit
	}
	if label == "" {
		return fmt.Errorf("state %d has no name", state)
	}
	r.labels.States[state] = label
	return nil
}

func (r *pcfReader) color(number, rgb string) error {
	state, ok := parseUint32(number)
	c := color.RGBA{A: 255}
	_, err := fmt.Sscanf(strings.ReplaceAll(rgb, " ", ""), "{%d,%d,%d}", &c.R, &c.G, &c.B)
	if err != nil || !ok {
		return errMisfit
	}
	r.labels.Colors[state] = c
	return nil
}

// eventType reads "gradient type label". Nothing uses the gradient.
func (r *pcfReader) eventType(_, rest string) error {
	number, label := cutWord(rest)
	id, ok := parseUint32(number)
	if !ok {
		return errMisfit
	}
	if label == "" {
		return fmt.Errorf("event type %d has no name", id)
	}
	if r.values == nil {
		r.values = []map[int64]string{{}}
	}
	t, known := r.labels.Types[id]
	if known {
		// The type may share its earlier values with types that this block lacks.
		t.Values = maps.Clone(t.Values)
		r.values = append(r.values, t.Values)
		r.count += len(t.Values)
	} else {
		t.Values = r.values[0]
	}
	t.Label = label
	r.labels.Types[id] = t
	r.block = append(r.block, id)
	r.count += typeWeight
	return nil
}

func (r *pcfReader) value(number, label string) error {
	value, ok := parseNumber([]byte(strings.TrimSuffix(number, ":")))
	if !ok {
		return errMisfit
	}
	if label == "" {
		return fmt.Errorf("value %.24s has no name", number)
	}
	for _, values := range r.values {
		values[value] = label
	}
	r.count += len(r.values)
	return nil
}

func (r *pcfReader) precision(_, number string) error {
	decimals, err := strconv.ParseInt(number, 10, 8)
	if err != nil {
		return errMisfit
	}
	r.count += len(r.block)
	for _, id := range r.block {
		t := r.labels.Types[id]
		t.Precision = int(decimals)
		r.labels.Types[id] = t
	}
	return nil
}
