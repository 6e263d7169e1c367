//go:build linux

package workbench

import (
	"math"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// swipe sends a timeline what a Mac's trackpad does: many events of a point or so, never quite straight.
func (r *rig) swipe(p *pane.Timeline, at fyne.Position, events int, each fyne.Delta) {
	at = at.Subtract(r.driver.Driver().AbsolutePositionForObject(p.Surface))
	for range events {
		p.Scrolled(&fyne.ScrollEvent{PointEvent: fyne.PointEvent{Position: at}, Scrolled: each})
	}
	r.settle()
}

func TestTrackpad(t *testing.T) {
	r := start(t, t.TempDir(), 2, engine.DemoPath)
	p := r.timelinePane(calls)
	centre := r.plot(calls, 0.5, 0.5)

	r.swipe(p, centre, 25, fyne.NewDelta(0.2, 1))
	r.shows(r.span(calls), 0.1, 0.9)

	r.swipe(p, centre, 25, fyne.NewDelta(-1, 0.2))
	r.shows(r.span(calls), 0.18, 0.98)

	rows := float64(r.trace().RowSpan(r.named(calls)).Duration())
	r.swipe(p, middle(p.Surface, p.Labels), 30, fyne.NewDelta(0, 1))
	equal(t, "the rows after one notch", r.trace().RowSpan(r.named(calls)).Duration(), int64(math.Round(0.8*rows)))
}

// Fyne's driver reports ten notches at once as 1,250.
func TestFastWheelZoomsNoFurtherThanItTurned(t *testing.T) {
	r := demo(t)
	r.swipe(r.timelinePane(calls), r.plot(calls, 0, 0.5), 1, fyne.NewDelta(0, 10*125*25))
	r.shows(r.span(calls), 0, math.Pow(0.8, 10))
}

func TestMenuOfAMacTakesNoKeys(t *testing.T) {
	item := &fyne.MenuItem{Label: "Zoom In"}
	showKey(item, "W +", "darwin")
	equal(t, "the label", item.Label, "Zoom In   (W)")
	equal(t, "the shortcut", item.Shortcut, nil)
}
