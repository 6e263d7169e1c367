package studies

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/ui/internal/calltree"
)

// Comparison is the window that compares two runs, or two folders of runs.
type Comparison struct {
	window
	loader  loader
	shown   *study.Comparison // nil until the runs are read
	shownOf compared
	united  *profile.Profile // all runs in one call tree, made when its tab is first shown

	differences *sheet
	pair        *pair
	browser     *calltree.Browser
	state       profile.Browser
}

// compared tells one comparison from another.
type compared struct {
	first *study.Run
	part  study.Part
}

// The tabs of a comparison, in their order on screen.
const (
	differencesTab = iota
	timelinesTab
)

// OpenComparison opens a window that compares the runs at two paths.
func (h *Host) OpenComparison(a, b string) *Comparison {
	c := &Comparison{differences: newSheet()}
	c.pair = newPair(&c.window)
	c.onEscape = c.pair.escape
	c.browser = calltree.New(&c.state, c.update, c.hint)
	c.loader.start(h, &c.window, []string{a}, []string{b})
	c.open(h, "Comparison", c.update, func() {
		c.loader.Stop()
		c.pair.close()
	})
	return c
}

func (c *Comparison) update() {
	c.show(
		page{"Differences", c.differences.Surface, c.exportDifferences},
		page{"Timelines", c.pair.Container, c.pair.exports},
		page{"Call Tree", c.browser.Split, func() []figure.Export { return c.browser.Exports(c.loader.source()) }},
	)
	c.compare()
	switch {
	case c.tab == differencesTab || c.shown == nil:
		c.bar.Set(c.loader.fields(&c.window))
	case c.tab == timelinesTab:
		c.pair.open(c.shown.A.Typical(), c.shown.B.Typical())
		c.bar.Set(c.pair.fields())
	default:
		if c.united == nil {
			c.united = study.Unite(slices.Concat(c.shown.A.Runs, c.shown.B.Runs))
		}
		c.browser.Show(c.united, "")
		c.bar.Set(c.browser.Fields())
	}
}

func (c *Comparison) exportDifferences() []figure.Export {
	if c.shown == nil {
		return nil
	}
	return c.differences.exports("Comparison", c.loader.source(), c.shown.Records())
}

// compare brings the comparison up to date with the runs that the loader has.
func (c *Comparison) compare() {
	sets, remark := c.loader.runs()
	switch {
	case sets == nil:
		c.shown = nil
		c.united = nil
		c.differences.set(remark)
	case c.shown == nil || c.shownOf != (compared{first: sets[0][0], part: c.loader.part}):
		c.shown = study.Compare(sets[0], sets[1], c.loader.part)
		c.shownOf = compared{first: sets[0][0], part: c.loader.part}
		c.united = nil
		verdict := []diagnosis.Section{paragraph(c.shown.Heading())}
		c.differences.set("", append(verdict, c.shown.Sections()...)...)
	}
}
