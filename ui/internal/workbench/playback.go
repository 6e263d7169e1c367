package workbench

import (
	"fmt"
	"time"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/model"
)

const (
	frameTime = time.Second / 25
	// At speed 1, what is in sight takes this long to pass.
	passingTime = 4 * time.Second
	// Playback and steps need room to move, so they first zoom to this part of a whole trace.
	playedPart = 0.1
)

// A player moves a timeline through its trace.
type player struct {
	speed float64
	timer *time.Timer // nil unless it plays
}

func speedName(speed float64) string { return fmt.Sprintf("%g×", speed) }

func (p *player) isPlaying() bool { return p.timer != nil }

func (p *player) pause() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}

func (w *Workbench) togglePlay() {
	if w.player.isPlaying() {
		w.player.pause()
		return
	}
	if !w.makeRoom() && w.visibleTime().To >= w.trace().Info().End {
		w.showTime(trace.Span{To: w.visibleTime().Duration()}, "play")
	}
	w.playOn(w.trace(), time.Now())
}

// makeRoom zooms to the start of a trace that is all in sight, and reports whether it was.
func (w *Workbench) makeRoom() bool {
	whole := w.trace().Whole()
	if w.visibleTime() != whole {
		return false
	}
	w.showTime(model.Scaled(whole, playedPart, 0), "play")
	return true
}

// playOn moves by the time that has really passed, so that a slow display plays no slower.
func (w *Workbench) playOn(t *model.Trace, since time.Time) {
	p := &w.player
	var timer *time.Timer
	tick := func() {
		if p.timer != timer {
			return
		}
		p.timer = nil
		canGoOn := w.trace() == t && w.hasTimeline() && w.visibleTime().To < t.Info().End
		if !canGoOn {
			w.sync()
			return
		}
		passed := float64(time.Since(since)) / float64(passingTime)
		next := model.Shifted(w.visibleTime(), p.speed*passed)
		if next != w.visibleTime() { // in a short range, time must add up until a move survives the rounding
			since = time.Now()
		}
		w.playOn(t, since)
		w.showTime(next, "play")
	}
	timer = time.AfterFunc(frameTime, func() { fyne.Do(tick) })
	p.timer = timer
}

// step moves by all that is in sight.
func (w *Workbench) step(direction float64) {
	w.player.pause()
	if !w.makeRoom() {
		w.showTime(model.Shifted(w.visibleTime(), direction), "")
	}
}
