package kit

import (
	"math"

	"fyne.io/fyne/v2"
)

const (
	// unitsPerNotch is how far Fyne scrolls for a notch of the wheel.
	unitsPerNotch = 25
	// maxNotches limits one event, since Fyne's driver multiplies a larger turn by 125.
	maxNotches = 10
)

// Scrolled implements [fyne.Scrollable].
func (s *Surface) Scrolled(e *fyne.ScrollEvent) {
	if s.OnWheel == nil {
		return
	}
	right := notches(-e.Scrolled.DX)
	up := notches(e.Scrolled.DY)
	// Fingers never move quite straight, and a pan must not zoom as well.
	if math.Abs(right) > math.Abs(up) {
		up = 0
	} else {
		right = 0
	}
	s.OnWheel(s.pixel(e.Position), right, up)
}

func notches(units float32) float64 {
	return max(-maxNotches, min(float64(units)/unitsPerNotch, maxNotches))
}

// Steps turns parts of a step into whole ones, for what moves by lines or rows.
type Steps struct{ remainder float64 }

// Add returns the whole steps that a distance completes.
func (s *Steps) Add(distance float64) int {
	if distance*s.remainder < 0 { // A turn back must not first undo the remainder.
		s.remainder = 0
	}
	whole, remainder := math.Modf(s.remainder + distance)
	s.remainder = remainder
	return int(whole)
}
