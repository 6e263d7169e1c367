package studies

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/ui/internal/calltree"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// Cube is the window of a Cube profile.
type Cube struct {
	window
	browser *calltree.Browser
	state   profile.Browser
	file    kit.Future[string, *cubex.File]
}

// OpenCube opens a window that shows the Cube profile at path.
func (h *Host) OpenCube(path string) *Cube {
	c := new(Cube)
	sync := func() {
		c.bar.Set(c.browser.Fields())
		c.show(page{"Call Tree", c.browser.Split})
		c.file.Ask(path)
		switch {
		case c.file.Busy():
			c.browser.Show(nil, "Reading…")
		case c.file.Err != nil:
			c.browser.Show(nil, "The profile could not be read.")
			c.report(c.file.Err)
		default:
			c.browser.Show(c.file.Answer.Profile, "")
			notes := append([]string{calltree.Rule}, c.file.Answer.Notes...)
			c.say(strings.Join(notes, " · "))
		}
	}
	c.browser = calltree.New(&c.state, sync, c.hint)
	c.file.Compute = func(ctx context.Context, path string) (*cubex.File, error) { return engine.ReadProfile(ctx, path) }
	c.file.Done = sync
	c.open(h, filepath.Base(path), sync, c.file.Stop)
	return c
}
