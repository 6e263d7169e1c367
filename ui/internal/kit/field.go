package kit

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Field describes one line of a [Form]: what it shows now, and what a change does.
type Field struct {
	Label string

	kind     fieldKind
	text     string
	options  []string
	on       bool
	disabled bool

	setText  func(string) error
	setIndex func(int)
	setOn    func(bool)
	press    func()
}

type fieldKind int

const (
	headingField fieldKind = iota
	noteField
	textField
	choiceField
	checkField
	buttonField
)

// Heading starts a group of fields.
func Heading(text string) Field { return Field{kind: headingField, text: text} }

// Note returns a field that shows a remark in small type.
func Note(text string) Field { return Field{kind: noteField, text: text} }

// Text returns a field to type in. It calls set on Enter, or when it loses the focus.
func Text(label, text string, set func(string) error) Field {
	return Field{Label: label, kind: textField, text: text, setText: set}
}

// Check returns a check box.
func Check(label string, on bool, set func(bool)) Field {
	return Field{Label: label, kind: checkField, on: on, setOn: set}
}

// Button returns a button that shows a text.
func Button(label, text string, press func()) Field {
	return Field{Label: label, kind: buttonField, text: text, press: press}
}

// Choice returns a drop-down list of names, in which a choice is a position.
func Choice[I ~int](label string, names []string, chosen I, set func(I)) Field {
	f := Field{Label: label, kind: choiceField, options: names, setIndex: func(i int) { set(I(i)) }}
	if 0 <= chosen && int(chosen) < len(names) {
		f.text = names[chosen]
	}
	return f
}

// OneOf returns a drop-down list of values.
func OneOf[T comparable](label string, values []T, name func(T) string, chosen T, set func(T)) Field {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = name(v)
	}
	return Choice(label, names, slices.Index(values, chosen), func(i int) { set(values[i]) })
}

// Numbers returns a field for a list of numbers, with spaces, commas or semicolons between them.
func Numbers(label string, values []float64, set func([]float64)) Field {
	return Text(label, formatNumbers(values...), func(text string) error {
		values, err := parseNumbers(text)
		if err == nil {
			set(values)
		}
		return err
	})
}

// Number returns a field for one number.
func Number(label string, value float64, set func(float64)) Field {
	return Text(label, formatNumbers(value), func(text string) error {
		values, err := parseNumbers(text)
		if err != nil || len(values) != 1 {
			return fmt.Errorf("%q is not a number like 2.5 or 1e6", text)
		}
		set(values[0])
		return nil
	})
}

// If returns the field, disabled unless the condition holds.
func (f Field) If(enabled bool) Field {
	f.disabled = !enabled
	return f
}

func formatNumbers(values ...float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = formatNumber(v)
	}
	return strings.Join(texts, " ")
}

// formatNumber writes an integer with all its digits, and any other number with at most ten.
func formatNumber(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e18 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 10, 64)
}

// grouped matches a number such as 65,000, which nobody means as the two numbers 65 and 0.
var grouped = regexp.MustCompile(`\d,0\d\d\b`)

func parseNumbers(text string) (values []float64, _ error) {
	if grouped.MatchString(text) {
		return nil, fmt.Errorf("%q: a comma parts numbers here, so leave it out of thousands", text)
	}
	spaced := strings.NewReplacer(",", " ", ";", " ").Replace(text)
	for word := range strings.FieldsSeq(spaced) {
		v, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("%q is not a number", word)
		}
		values = append(values, v)
	}
	return values, nil
}
