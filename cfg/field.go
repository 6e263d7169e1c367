package cfg

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A key is a row of a table of keys: its name, and the part of a view that
// holds its value.
type key[V any] struct {
	name  string
	field func(V) field
}

// A field reads and writes the value of one key for one view. It writes a line
// for each string that write returns.
type field struct {
	read  func(value string) error
	write func() []string
}

// A warning is an error about a value that does not fail the file.
type warning string

func (w warning) Error() string { return string(w) }

// when writes f only if the condition holds.
func (f field) when(condition bool) field {
	if !condition {
		f.write = func() []string { return nil }
	}
	return f
}

// only reads and writes f only if the condition holds.
func (f field) only(condition bool) field {
	if !condition {
		f.read = func(string) error { return nil }
	}
	return f.when(condition)
}

// then runs an action after each value that is read.
func (f field) then(action func()) field {
	read := f.read
	f.read = func(value string) error {
		err := read(value)
		if err == nil {
			action()
		}
		return err
	}
	return f
}

// lenient turns the errors of f into warnings, for values that Paraver skips.
func (f field) lenient() field {
	read := f.read
	f.read = func(value string) error {
		if err := read(value); err != nil {
			return warning(err.Error() + "; the line is ignored")
		}
		return nil
	}
	return f
}

// scalar is the field of a variable that takes one line.
func scalar[T any](p *T, parse func(string) (T, error), format func(T) string) field {
	return field{
		read: func(value string) error {
			v, err := parse(value)
			if err == nil {
				*p = v
			}
			return err
		},
		write: func() []string { return []string{format(*p)} },
	}
}

// pair is the field of two values on one line.
func pair(a, b field) field {
	return field{
		read: func(value string) error {
			words := strings.Fields(value)
			if len(words) != 2 {
				return fmt.Errorf("expected two numbers, found %s", quote(value))
			}
			if err := a.read(words[0]); err != nil {
				return err
			}
			return b.read(words[1])
		},
		write: func() []string { return []string{a.write()[0] + " " + b.write()[0]} },
	}
}

func text(p *string) field {
	return scalar(p, func(s string) (string, error) { return s, nil }, strings.TrimSpace)
}

func integer(p *int) field    { return scalar(p, parseInteger, strconv.Itoa) }
func natural(p *int) field    { return scalar(p, parseNatural, strconv.Itoa) }
func number(p *float64) field { return scalar(p, parseNumber, formatNumber) }

// pixels is the field of a position or a size, which Paraver holds in 16 bits.
func pixels(p *int) field {
	return scalar(p, parseInteger, func(n int) string { return strconv.Itoa(min(max(n, 0), math.MaxUint16)) })
}

// A name is one way to spell a value.
type name[T comparable] struct {
	text  string
	value T
}

// choice is the field of a value that has one of some names. The first name of
// a value is the one written; a value without one is not written.
func choice[T comparable](p *T, names []name[T]) field {
	i := slices.IndexFunc(names, func(n name[T]) bool { return n.value == *p })
	parse := func(s string) (T, error) { return choose(s, names) }
	return scalar(p, parse, func(T) string { return names[i].text }).when(i >= 0)
}

func choose[T comparable](s string, names []name[T]) (value T, _ error) {
	var known []string
	for _, n := range names {
		if sameName(n.text, s) {
			return n.value, nil
		}
		known = append(known, n.text)
	}
	return value, fmt.Errorf("%s is not one of %s", quote(s), strings.Join(known, ", "))
}

// either is the field of a flag that has the given names.
func either(p *bool, yes, no string) field { return choice(p, []name[bool]{{yes, true}, {no, false}}) }

// Timelines spell their flags in lower case and histograms with a capital.
func flag(p *bool) field        { return either(p, "true", "false") }
func notFlag(p *bool) field     { return either(p, "false", "true") }
func capitalFlag(p *bool) field { return either(p, "True", "False") }

// sameName compares names whatever their spaces and letter case.
func sameName(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, " ", ""), strings.ReplaceAll(b, " ", ""))
}

func parseNumber(s string) (float64, error) {
	v, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%s is not a number", quote(s))
	}
	return v, nil
}

func parseInteger(s string) (int, error) {
	v, err := parseNumber(s)
	if err != nil || v != math.Trunc(v) || math.Abs(v) > math.MaxInt32 {
		return 0, fmt.Errorf("%s is not a whole number of at most %d", quote(s), math.MaxInt32)
	}
	return int(v), nil
}

func parseNatural(s string) (int, error) {
	n, err := parseInteger(s)
	if err == nil && n < 0 {
		return 0, fmt.Errorf("%d is negative", n)
	}
	return n, err
}

// formatNumber writes every digit that a number needs, where Paraver writes twelve decimals.
func formatNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// parseAll parses each of some words.
func parseAll[T any](words []string, parse func(string) (T, error)) (values []T, _ error) {
	for _, word := range words {
		v, err := parse(word)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

func formatAll[T any](values []T, format func(T) string) []string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = format(v)
	}
	return words
}

// counted returns the items that a count announces. Like Paraver, it drops
// further ones, but then returns a warning along with the rest.
func counted[T any](count string, items []T) ([]T, error) {
	n, err := parseNatural(count)
	switch {
	case err != nil:
		return nil, fmt.Errorf("count: %w", err)
	case n > len(items):
		return nil, fmt.Errorf("the count is %d, but the list has %d", n, len(items))
	case n < len(items):
		return items[:n], warning(fmt.Sprintf("the count is %d, so the rest of the list's %d are ignored", n, len(items)))
	}
	return items, nil
}

// isFatal reports whether err is more than a warning.
func isFatal(err error) bool {
	_, isWarning := err.(warning)
	return err != nil && !isWarning
}

// cutWord splits a line at its first space.
func cutWord(s string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(s), " ")
	return word, strings.TrimSpace(rest)
}

// splitList returns the items between the commas and spaces of a list.
func splitList(s string) []string { return strings.Fields(strings.ReplaceAll(s, ",", " ")) }

// quote quotes a value for a message, cutting a long one short.
func quote(s string) string {
	const maxLength = 60
	if len(s) > maxLength {
		return strconv.Quote(s[:maxLength]) + "..."
	}
	return strconv.Quote(s)
}
