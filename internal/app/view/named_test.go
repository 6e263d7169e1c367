package view_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
)

func TestNamed(t *testing.T) {
	info := load(t, tiny).Info
	mine := named(t, "states", info)
	mine.Name = "Mine"
	for name, want := range map[string]string{
		"state-profile": "State profile", " Useful_Duration ": "Useful duration", "states  -\tuseful": "states - useful",
		write(t, "a.cfg", save(t, info, mine)): "Mine", write(t, "no suffix", save(t, info, mine)): "Mine",
	} {
		if got := named(t, name, info).Name; got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]string{"sates": "did you mean states?", "cycles": "named cycles", "2*state_profile": "named state_profile"} {
		if _, _, err := must(view.Named(name))(info); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", name, err, want)
		}
	}
}

func TestAFormulaNamesOtherViewsAndGetsFittingColors(t *testing.T) {
	s := load(t, tiny)
	others := []view.View{named(t, "Instructions / 100", s.Info)}
	others[0].Name = "My view"
	v := must(view.FromFormula(`"My view" * useful`, s.Info, others))
	if got := numbers(t, s, v); !strings.Contains(got, "T1.1.1,0,20,5,") || v.Formula != `"My view" * useful` {
		t.Errorf("%q gives\n%s", v.Formula, got)
	}
	for text, want := range map[string]timeline.ColorMode{
		"Instructions": timeline.NotNullGradient, "Function + 1": timeline.NotNullGradient, "Function": timeline.Code, "useful * Function": timeline.Code,
	} {
		if style := named(t, text, s.Info).Style; style.Colors != want || !style.Fit {
			t.Errorf("%s has the style %+v", text, style)
		}
	}
}

func TestSplitMeasures(t *testing.T) {
	for list, want := range map[string][]string{
		"": nil, " All ": nil, "a, b,,c ": {"a", "b", "c"}, "m=max(a,min(b,c)),d": {"m=max(a,min(b,c))", "d"}, "a,max(b,c": {"a", "max(b,c"},
	} {
		if got := view.SplitMeasures(list); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", list, got, want)
		}
	}
	if got := view.SplitMeasures("all,x=1"); len(got) != len(analyzer.Measures())+1 {
		t.Errorf("all and one more gives %q", got)
	}
}
