package debug

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/debug/mi"
	"github.com/prvlens/prvlens/internal/base/numberset"
)

// A Scope is a frame of one rank, and the ranks to compare it with.
type Scope struct {
	Rank, Level int
	Ranks       []int
}

// A ValuesQuestion asks for some expressions, and then for the local variables.
type ValuesQuestion struct {
	Scope
	Expressions []string
	Locals      bool
}

// A Variable is a local one or an expression, across ranks.
type Variable struct {
	Name, Type string
	IsLocal    bool
	Values     []Value // the rarest first
	Parts      []Part
}

// A Value is what a variable is on some ranks.
type Value struct {
	Ranks   []int
	Text    string
	IsError bool
	IsArray bool // of numbers
	// IsOdd tells that most ranks agree on another value.
	IsOdd bool
}

// A reading is a variable on one rank.
type reading struct {
	name, kind, text string
	isLocal, isError bool
}

// Values implements [Session].
func (s *session) Values(ctx context.Context, q ValuesQuestion) ([]Variable, error) {
	frames, err := s.framesOf(q.Scope)
	if err != nil {
		return nil, err
	}
	readings := inParallel(frames, func(f frameOfRank) []reading { return f.read(ctx, q) })
	byRank := map[int][]reading{}
	for i, f := range frames {
		byRank[f.Number] = readings[i]
	}
	return compare(byRank), ctx.Err()
}

func (f frameOfRank) read(ctx context.Context, q ValuesQuestion) (readings []reading) {
	for _, expression := range q.Expressions {
		readings = append(readings, reading{name: expression})
	}
	if q.Locals && f.isAlike {
		readings = append(readings, f.locals(ctx)...)
	}
	var unread []*reading
	var expressions []string
	for i, r := range readings {
		if r.text == "" {
			unread = append(unread, &readings[i])
			expressions = append(expressions, r.name)
		}
	}
	results, err := f.evaluate(ctx, expressions, nil, nil)
	if err != nil {
		for _, r := range unread {
			r.text = err.Error()
			r.isError = true
		}
	}
	for i, result := range results {
		unread[i].text = cmp.Or(result.String("value"), "(empty, or not allocated)")
		if isTooLarge(result) {
			unread[i].text = tooLarge
		} else if err := valueError(result); err != nil {
			unread[i].text = err.Error()
			unread[i].isError = true
		}
	}
	return readings
}

const tooLarge = "(too large to show here; view it as an array)"

func isTooLarge(result mi.Record) bool {
	return strings.Contains(result.String("msg"), "max-value-size")
}

// locals leaves arrays and structures without their text, so that one which cannot be read spoils no other.
func (f frameOfRank) locals(ctx context.Context) (locals []reading) {
	results, err := f.inquire(ctx, f.command("-stack-list-variables", "--simple-values"))
	if err != nil {
		return nil
	}
	for _, v := range results[0].Get("variables").Items {
		local := reading{name: v.String("name"), kind: v.String("type"), text: v.String("value"), isLocal: true}
		// An inner block comes first, and hides the names of those around it.
		if !slices.ContainsFunc(locals, func(r reading) bool { return r.name == local.name }) {
			locals = append(locals, local)
		}
	}
	return locals
}

// address matches a pointer that is not null. Each process has its own addresses, so they are no difference.
var address = regexp.MustCompile(`\b0x[0-9a-f]{6,12}\b`)

// containerLength matches what gdb writes before the elements of a container of C++.
var containerLength = regexp.MustCompile(`std::[\w:]+ (?:of length|with) (-?\d+)(?:, capacity -?\d+| elements?)(?: =)?`)

// shortText writes a container as "[2] {7, 8}". The rest would fill a panel's width, and a capacity is no difference.
func (r reading) shortText() string { return containerLength.ReplaceAllString(r.text, "[$1]") }

// repeats matches gdb's short form of a run of equal elements.
var repeats = regexp.MustCompile(`<repeats \d+ times>`)

// compare groups the ranks by what they have read. Expressions come first, and then the locals that have an odd rank.
func compare(byRank map[int][]reading) (variables []Variable) {
	type key struct {
		name    string
		isLocal bool
	}
	found := map[key]map[int]reading{}
	for _, rank := range slices.Sorted(maps.Keys(byRank)) {
		for _, r := range byRank[rank] {
			k := key{r.name, r.isLocal}
			if found[k] == nil {
				found[k] = map[int]reading{}
				variables = append(variables, Variable{Name: r.name, Type: r.kind, IsLocal: r.isLocal})
			}
			found[k][rank] = r
		}
	}
	for i, v := range variables {
		readings := found[key{v.Name, v.IsLocal}]
		variables[i].Values = valuesOf(readings)
		for _, value := range variables[i].Values {
			if variables[i].Parts == nil && !value.IsError {
				variables[i].Parts = partsOf(v.Name, readings[value.Ranks[0]].text)
			}
		}
	}
	order := func(v Variable) int {
		switch {
		case !v.IsLocal:
			return 0
		case v.Values[0].IsOdd:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(variables, func(a, b Variable) int { return order(a) - order(b) })
	return variables
}

func valuesOf(byRank map[int]reading) (values []Value) {
	withoutAddresses := func(r reading) string { return address.ReplaceAllString(r.shortText(), "0x…") }
	sets := numberset.Partition(byRank, withoutAddresses)
	for i, ranks := range sets {
		first := byRank[ranks[0]]
		value := Value{Ranks: ranks, Text: first.shortText(), IsError: first.isError, IsOdd: isOdd(sets, i)}
		if slices.ContainsFunc(ranks, func(rank int) bool { return byRank[rank].shortText() != value.Text }) {
			value.Text = withoutAddresses(first)
		}
		_, err := parseElements(repeats.ReplaceAllString(first.text, ""))
		value.IsArray = err == nil || first.text == tooLarge
		values = append(values, value)
	}
	return values
}

// isOdd reports whether one of some sets of ranks, of which the largest is last, stands against a majority.
func isOdd(sets [][]int, i int) bool {
	last := len(sets) - 1
	return i < last && 2*len(sets[last]) > len(slices.Concat(sets...))
}
