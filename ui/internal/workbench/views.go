package workbench

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/ui/internal/editor"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// offers lists the built-in views that suit the current trace.
func (w *Workbench) offers() (items []*kit.Item) {
	t := w.trace()
	for _, o := range view.Offers(t.Info()) {
		items = append(items, &kit.Item{Text: o.Title, Detail: o.Description, Aside: o.Category, Do: func() { t.AddOffer(o) }})
	}
	return items
}

// addView offers the built-in views and, after them, the cfgs of the user's folders.
func (w *Workbench) addView() {
	t := w.trace()
	c := w.canvas
	items := w.offers()
	folders := w.model.Prefs.CfgFolders
	pick := func() { kit.Pick(c, "Add a view", items) }
	if len(folders) == 0 {
		pick()
		return
	}
	var missing error
	w.inBackground("Listing the cfg folders", func(ctx context.Context) error {
		for _, folder := range folders {
			own, err := cfgsIn(ctx, remote.ExpandHome(folder), t.LoadCfg)
			items = append(items, own...)
			missing = cmp.Or(missing, err)
		}
		return ctx.Err()
	}, func() {
		w.model.Report(missing)
		pick()
	})
}

func cfgsIn(ctx context.Context, folder string, load func(path string)) (items []*kit.Item, _ error) {
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil && name == "." {
			return fmt.Errorf("the cfg folder %s: %w", folder, err)
		}
		if err == nil && !entry.IsDir() && view.IsCfg(name) {
			items = append(items, &kit.Item{
				Text: strings.TrimSuffix(path.Base(name), path.Ext(name)), Detail: name, Aside: filepath.Base(folder),
				Do: func() { load(filepath.Join(folder, name)) },
			})
		}
		return ctx.Err()
	})
	return items, err
}

func (w *Workbench) addFormula() {
	t := w.trace()
	var words []*kit.Item
	for _, o := range view.Offers(t.Info()) {
		if !o.IsTable {
			words = append(words, &kit.Item{Text: strings.ReplaceAll(o.Name, "-", "_"), Detail: o.Title, Aside: o.Category})
		}
	}
	hint := formula.Help + " Tab or a click completes a name."
	kit.AskWithWords(w.canvas, "New view from a formula, such as PAPI_TOT_INS / PAPI_TOT_CYC * useful", hint, "Add", words, func(text string) error {
		v, err := t.FromFormula(text)
		if err != nil {
			return err
		}
		t.Add(v)
		return nil
	})
}

// derive joins the selected view with another, by an operation.
func (w *Workbench) derive() {
	t := w.trace()
	c := w.canvas
	a := w.view().View
	kit.Pick(c, "Derive from "+a.Name+" and…", editor.Timelines(t, func(b view.View) {
		var items []*kit.Item
		for _, f := range semantic.Functions(semantic.DerivedSlot) {
			items = append(items, &kit.Item{Text: f.Name, Detail: f.Help, Do: func() {
				window := formula.Derive(f.Name, &a.Window, &b.Window)
				if err := window.Check(&t.Info().Objects); err != nil {
					w.model.Report(err)
					return
				}
				t.Add(view.New(fmt.Sprintf("%s (%s, %s)", f.Name, a.Name, b.Name), *window, t.Info()))
			}})
		}
		kit.Pick(c, "A is "+a.Name+", B is "+b.Name, items)
	}))
}

func (w *Workbench) rename() {
	kit.Ask(w.canvas, "Rename the view", "", w.view().Name, "Rename", w.editor(w.view()).Rename)
}

func (w *Workbench) applyElsewhere() {
	t := w.trace()
	v := w.view()
	var items []*kit.Item
	for _, other := range w.model.Traces {
		if other != t {
			items = append(items, &kit.Item{Text: other.Name(), Detail: filepath.Dir(other.Path), Do: func() { t.ApplyTo(other, v.ID) }})
		}
	}
	kit.Pick(w.canvas, "Apply "+v.Name+" to…", items)
}

func (w *Workbench) toggleLink() {
	group := 0
	if w.view().Group == 0 {
		group = model.MainGroup
	}
	w.trace().SetGroup(w.view().ID, group)
}
