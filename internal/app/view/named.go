package view

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Request is a view as a user names it, to be made once the trace has loaded.
type Request func(*trace.Info) (v View, warnings []string, err error)

// Named understands the name of a built-in view, the path of a cfg or a formula.
// It reports what it can before any trace is read.
func Named(text string) (Request, error) {
	if o, ok := builtin(text); ok {
		return o.View, nil
	}
	if stat, err := os.Stat(text); IsCfg(text) || err == nil && !stat.IsDir() {
		file, err := cfg.Load(text)
		return OfCfg(file), err
	}
	if err := formula.Check(text); err != nil {
		return nil, fmt.Errorf("%q is no built-in view, .cfg file or formula: %w", text, err)
	}
	return func(info *trace.Info) (View, []string, error) {
		v, err := FromFormula(text, info, nil)
		if err == nil {
			return v, nil, nil
		}
		if similar := similarBuiltin(text); similar != "" {
			return v, nil, fmt.Errorf("%q is no built-in view; did you mean %s?", text, similar)
		}
		return v, nil, fmt.Errorf("%q is no built-in view or .cfg file, and as a formula: %w", text, err)
	}, nil
}

// OfCfg requests the view that a cfg stands for.
func OfCfg(file *cfg.File) Request { return Offer{file: file}.View }

var plainName = regexp.MustCompile(`^[\w-]{4,40}$`)

// similarBuiltin returns the built-in view that a name misses by a letter or two, if any.
func similarBuiltin(name string) (similar string) {
	if !plainName.MatchString(name) {
		return ""
	}
	least := min(3, len(name)/3+1)
	for _, o := range Builtins() {
		if d := editDistance(strings.ToLower(name), o.Name); d < least {
			similar = o.Name
			least = d
		}
	}
	return similar
}

// editDistance returns the Levenshtein distance between two names.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			above := row[j+1]
			row[j+1] = min(diagonal, row[j]+1, above+1)
			diagonal = above
		}
	}
	return row[len(b)]
}

// IsCfg reports whether a path has the suffix of a cfg.
func IsCfg(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cfg") }

func builtin(name string) (Offer, bool) {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
	if i := slices.IndexFunc(Builtins(), func(o Offer) bool { return o.Name == name }); i >= 0 {
		return Builtins()[i], true
	}
	return Offer{}, false
}

// FromFormula returns the timeline of a formula, which may name built-in
// timelines and some other views.
func FromFormula(text string, info *trace.Info, others []View) (View, error) {
	w, err := formula.Compile(text, info, func(name string) *semantic.Window {
		if i := slices.IndexFunc(others, func(v View) bool { return v.Kind == Timeline && v.Name == name }); i >= 0 {
			return &others[i].Window
		}
		if o, ok := builtin(name); ok && !o.IsTable {
			if v, _, err := o.View(info); err == nil {
				return &v.Window
			}
		}
		return nil
	})
	if err != nil {
		for _, o := range Builtins() {
			if strings.Contains(o.Name, "-") && strings.Contains(text, o.Name) && !strings.Contains(text, `"`+o.Name) && !o.IsTable {
				return View{}, fmt.Errorf("%w; in a formula, write %s as %s", err, o.Name, strings.ReplaceAll(o.Name, "-", "_"))
			}
		}
		return View{}, err
	}
	text = strings.Join(strings.Fields(text), " ")
	if info.TypesByThread != nil {
		w = withoutLaunches(*w)
	}
	v := New(text, *w, info)
	v.Formula = text
	v.limitTo(UsedRows, info)
	if types := Types(w, info); w.Derived == nil && len(types) == 1 && producer.IsGauge(info, types[0]) {
		v.asGauge(info)
	}
	return v, nil
}

// SplitMeasures reads the columns of a 1-D table from a list with commas, of
// which those within parentheses do not count. "all" stands for every measure,
// and alone gives none, which means the same.
func SplitMeasures(list string) (measures []string) {
	if strings.EqualFold(strings.TrimSpace(list), "all") {
		return nil
	}
	depth := 0
	start := 0
	for i, r := range list + "," {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && (depth <= 0 || i == len(list)):
			if measure := strings.TrimSpace(list[start:i]); strings.EqualFold(measure, "all") {
				for _, m := range analyzer.Measures() {
					measures = append(measures, m.Name)
				}
			} else if measure != "" {
				measures = append(measures, measure)
			}
			start = i + 1
		}
	}
	return measures
}
