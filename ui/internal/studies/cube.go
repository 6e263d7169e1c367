package studies

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/ui/internal/calltree"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// Cube is the window of a Cube profile.
type Cube struct {
	window
	browser    *calltree.Browser
	state      profile.Browser
	efficiency *sheet
	file       kit.Future[string, *study.Run]
}

// OpenCube opens a window that shows the Cube profile at path.
func (h *Host) OpenCube(path string) *Cube {
	c := &Cube{efficiency: newSheet()}
	c.browser = calltree.New(&c.state, c.update, c.hint)
	c.file.Compute = func(ctx context.Context, path string) (*study.Run, error) { return study.ReadProfile(ctx, path) }
	c.file.Done = c.update
	c.file.Ask(path)
	c.open(h, filepath.Base(path), c.update, c.file.Stop)
	return c
}

func (c *Cube) update() {
	name := filepath.Base(c.file.Question)
	c.show(
		page{"Call Tree", c.browser.Split, func() []figure.Export { return c.browser.Exports(name) }},
		page{"Efficiency", c.efficiency.Surface, func() []figure.Export { return c.efficiency.exports("Efficiency", name, nil) }},
	)
	var fields []kit.Field
	if c.tab == 0 {
		fields = c.browser.Fields()
	}
	c.bar.Set(fields)
	switch {
	case c.file.Busy():
		c.browser.Show(nil, "Reading…")
	case c.file.Err != nil:
		c.browser.Show(nil, "The profile could not be read.")
		c.report(c.file.Err)
	default:
		run := c.file.Answer
		c.browser.Show(run.Profile, "")
		summary := run.Summary()
		c.efficiency.set("", append([]diagnosis.Section{paragraph(summary.Verdict)}, summary.Sections()...)...)
		c.say(strings.Join(append([]string{calltree.Rule}, run.Notes...), " · "))
	}
}
