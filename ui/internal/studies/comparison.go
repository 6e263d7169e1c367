package studies

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/ui/internal/calltree"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// Comparison is the window that compares two runs, or two folders of repeats.
type Comparison struct {
	window
	loader loader
	shown  *study.Comparison // nil while there is none
	united *profile.Profile

	differences *sheet
	pair        *pair
	browser     *calltree.Browser
	state       profile.Browser
}

// OpenComparison opens one.
func (h *Host) OpenComparison(a, b string) *Comparison {
	c := &Comparison{differences: newSheet()}
	c.pair, c.browser = newPair(&c.window), calltree.New(&c.state, c.update, c.hint)
	c.loader.start(&c.window, []string{a}, []string{b})
	c.open(h, "Comparison", c.update, func() {
		c.loader.Stop()
		c.pair.close()
	})
	return c
}

func (c *Comparison) update() {
	c.show(page{"Differences", c.differences.Surface}, page{"Timelines", c.pair.Surface}, page{"Call Tree", c.browser.Split})
	switch sets, missing := c.loader.runs(); {
	case sets == nil:
		c.shown, c.united = nil, nil
		c.differences.set(missing)
	case c.shown == nil || c.shown.A.Runs[0] != sets[0][0]:
		c.shown, c.united = study.Compare(sets[0], sets[1]), nil
		c.differences.set("", append([]diagnosis.Section{paragraph(c.shown.Verdict)}, c.shown.Sections()...)...)
	}
	switch {
	case c.tab == 0 || c.shown == nil:
		c.bar.Set(append(c.loader.fields(&c.window),
			kit.Button("", "Save CSV…", func() { c.saveRecords("comparison", c.shown.Records()) }).If(c.shown != nil)))
	case c.tab == 1:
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
