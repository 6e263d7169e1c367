package workbench

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/ui/internal/editor"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// settings is the panel that edits the selected view.
type settings struct {
	*fyne.Container
	bench  *Workbench
	tabs   *kit.Tabs
	form   *kit.Form
	scroll *container.Scroll

	page editor.Page
	part int
	view *model.View // the view that the form edits
}

func newSettings(w *Workbench) *settings {
	s := &settings{bench: w, form: kit.NewForm(88, w.model.Refuse)}
	s.tabs = kit.NewTabs(func(tab int) { s.open(editor.Page(tab)) })
	s.scroll = container.NewVScroll(s.form.Container)
	s.Container = tight(s.tabs.Surface, nil, s.scroll)
	s.fill()
	return s
}

// editor returns the editor of a view of the current trace.
func (w *Workbench) editor(v *model.View) editor.Editor {
	e := editor.Editor{Trace: w.trace(), View: v, Canvas: w.canvas}
	if v != nil {
		e.Legend = w.picture(v).Legend
	}
	return e
}

func (s *settings) open(page editor.Page) {
	s.page = page
	s.fill()
	s.scroll.ScrollToTop()
}

func (s *settings) sync() {
	if v := s.bench.view(); v == nil || s.view == nil || v.ID != s.view.ID {
		s.form.Leave() // or what is being typed would go to the next view
		s.part = 0
	}
	s.fill()
}

func (s *settings) fill() {
	s.view = s.bench.view()
	e := s.bench.editor(s.view)
	e.Canvas = s.bench.window.Canvas()
	e.Part = s.part
	e.SetPart = func(part int) {
		s.part = part
		s.fill()
	}
	s.tabs.Set(e.PageNames(), int(s.page))
	height := s.form.MinSize().Height
	s.form.Set(e.Fields(s.page))
	if s.form.MinSize().Height != height {
		s.scroll.Refresh()
	}
}
