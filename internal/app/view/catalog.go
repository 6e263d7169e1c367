package view

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/assets"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// An Offer is a ready-made view.
type Offer struct {
	Name        string `json:"name"` // on the command line
	Category    string `json:"category"`
	Title       string `json:"title"`
	Description string `json:"description"`
	IsTable     bool   `json:"table"`

	// If all are nil, the name is a formula.
	file   *cfg.File
	recipe *recipe
	maker  *maker
}

// categories lists the categories that come first, in order.
var categories = []string{"General", "Diagnosis", "GPU", "MPI", "Messages", "OpenMP", "Tasks", "Counters"}

// Builtins lists the views of assets/views, and those of roles.
var Builtins = sync.OnceValue(func() (offers []Offer) {
	paths, _ := fs.Glob(assets.Files, "views/*/*.cfg") // The pattern is valid.
	for _, p := range paths {
		text, _ := assets.Files.ReadFile(p) // The file was just listed.
		file, err := cfg.Parse(path.Base(p), bytes.NewReader(text))
		if err != nil {
			panic(err) // The tests load every built-in view.
		}
		o := Offer{
			Name: strings.TrimSuffix(path.Base(p), ".cfg"), Category: path.Base(path.Dir(p)), file: file,
			Title: file.Timelines[len(file.Timelines)-1].Name, Description: strings.TrimSpace(file.Description),
		}
		o.IsTable = len(file.Histograms) > 0
		if o.IsTable {
			o.Title = file.Histograms[0].Name
		}
		offers = append(offers, o)
	}
	return inOrder(slices.Concat(offers, roleOffers, deviceOffers))
})

func inOrder(offers []Offer) []Offer {
	rank := func(o Offer) int {
		if i := slices.Index(categories, o.Category); i >= 0 {
			return i
		}
		return len(categories)
	}
	slices.SortStableFunc(offers, func(a, b Offer) int { return cmp.Compare(rank(a), rank(b)) })
	return offers
}

// Offers lists the built-in views that suit a trace, and one for each of its
// counters and other event types.
func Offers(info *trace.Info) []Offer {
	offers := slices.DeleteFunc(slices.Clone(Builtins()), func(o Offer) bool { return !o.suits(info) })
	nameOf := formula.Namer(info)
	for _, t := range info.EventTypes {
		if slices.Contains(diagnosis.DerivedTypes, t) { // These have views of their own.
			continue
		}
		title := cmp.Or(info.Labels.Types[t].Label, fmt.Sprint("Events of type ", t))
		subject := strings.TrimRight(cmp.Or(info.Labels.Types[t].Label, fmt.Sprint("event type ", t)), ".:")
		o := Offer{Name: nameOf(t), Category: "Events", Title: title, Description: "The last value of " + subject + "."}
		if formula.IsCounter(t, info) {
			o.Category = "Counters"
			o.Description = "The count in each interval of " + subject + "."
		}
		if producer.IsGauge(info, t) {
			o.Category = "Counters"
		}
		offers = append(offers, o)
	}
	return inOrder(offers)
}

// suits reports whether the trace has records for every window of the view.
func (o Offer) suits(info *trace.Info) bool {
	if o.recipe != nil {
		return hasRole(info, o.recipe.role)
	}
	if o.maker != nil {
		return o.maker.suits(info)
	}
	if o.Category == "Messages" {
		hasOnlyLaunches := info.TypesByThread != nil && !hasRole(info, trace.RoleMPICall)
		return info.Counts.Messages > 0 && !hasOnlyLaunches
	}
	return !slices.ContainsFunc(o.file.Timelines, func(t *cfg.Timeline) bool { return Lacks(&t.Window, info) != "" })
}

// Lacks says which records a trace lacks that a window needs, or returns "".
func Lacks(w *semantic.Window, info *trace.Info) string {
	switch {
	case w.Filter.Type.Op != filter.All && len(Types(w, info)) == 0:
		return "the trace has no events of the types that this view reads"
	case w.Filter.Type.Op == filter.All && w.Derived == nil && info.Counts.States == 0:
		return "the trace has no states"
	}
	return ""
}

// View makes the view for a trace.
func (o Offer) View(info *trace.Info) (View, []string, error) {
	if o.recipe != nil {
		v, warnings := o.recipe.view(o.Title, info)
		return v, warnings, nil
	}
	if o.maker != nil {
		v, warnings := o.maker.view(o.Title, info)
		return v, warnings, nil
	}
	if o.file == nil {
		v, err := FromFormula(o.Name, info, nil)
		v.Name = o.Title
		return v, nil, err
	}
	views, warnings, err := FromCfg(o.file, info)
	if err != nil {
		return View{}, nil, err
	}
	v := views[len(views)-1]
	if o.IsTable { // Its cfg has no style for the control window.
		v.Style = New("", v.Window, info).Style
		v.Style.Colors = colorsFor(v.Table.Columns, v.Style.Colors)
		v.Table.PerValue = true
	}
	if o.Name != "" && v.Style.Custom == nil {
		v.Style.Distinct = suitsDistinctColors(&v.Window, info)
	}
	if o.Name != "" {
		v.suitDevices(info)
	}
	// A built-in lists the types of several versions of Extrae, and one is enough.
	if o.Name != "" && o.suits(info) {
		warnings = nil
	} else if lack := Lacks(&v.Window, info); len(warnings) == 0 && lack != "" {
		warnings = []string{v.Name + " is empty: " + lack}
	}
	return v, warnings, nil
}

// LastTimeline returns the offer of a cfg's last timeline, which it must have.
func LastTimeline(file *cfg.File) Offer {
	timelines := *file
	timelines.Histograms = nil
	return Offer{Title: file.Timelines[len(file.Timelines)-1].Name, Description: strings.TrimSpace(file.Description), file: &timelines}
}

// Builtin returns the built-in view with a name, if it suits the trace.
func Builtin(name string, info *trace.Info) (_ View, suits bool) {
	i := slices.IndexFunc(Builtins(), func(o Offer) bool { return o.Name == name })
	if i < 0 || !Builtins()[i].suits(info) {
		return View{}, false
	}
	v, _, err := Builtins()[i].View(info)
	return v, err == nil
}
