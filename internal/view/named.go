package view

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/formula"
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
		return Offer{file: file}.View, err
	}
	if err := formula.Check(text); err != nil {
		return nil, fmt.Errorf("%q is no built-in view, .cfg file or formula: %w", text, err)
	}
	return func(info *trace.Info) (View, []string, error) {
		v, err := FromFormula(text, info, nil)
		if err != nil {
			err = fmt.Errorf("%q is no built-in view or .cfg file, and as a formula: %w", text, err)
		}
		return v, nil, err
	}, nil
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
		return View{}, err
	}
	text = strings.Join(strings.Fields(text), " ")
	v := New(text, *w, info)
	v.Formula = text
	return v, nil
}

// SplitMeasures reads the columns of a 1-D table from a list with commas, of
// which those within parentheses do not count. "all" is none, which means all.
func SplitMeasures(list string) (measures []string) {
	depth := 0
	for measure := range strings.FieldsFuncSeq(list, func(r rune) bool {
		depth += map[rune]int{'(': 1, ')': -1}[r]
		return r == ',' && depth == 0
	}) {
		if measure = strings.TrimSpace(measure); measure != "" && !strings.EqualFold(measure, "all") {
			measures = append(measures, measure)
		}
	}
	return measures
}
