package timeline

import (
	"image/color"

	"github.com/prvlens/prvlens/internal/base/drawmode"
)

// A Style says how a timeline's values become colours. It is a plain value.
type Style struct {
	Colors   ColorMode
	Gradient Gradient

	// Custom overrides the colours of single values in the mode [Code].
	Custom map[float64]color.RGBA
	// Distinct gives the commonest values plainly different colours in that mode, in place of Paraver's.
	Distinct bool

	// Min and Max are the semantic scale, unless Fit asks for the values' own.
	Min, Max float64
	Fit      bool
	// MinAtZero starts the scale of lines and dots at 0, if 0 occurs.
	MinAtZero bool

	// TimeMode reduces the bursts that share a pixel column, and RowMode the
	// objects that share a pixel row.
	TimeMode, RowMode DrawMode

	// Brief shows, in pale colours, the values that the mode [Dominant] leaves out for filling
	// less than half a pixel. Without it, only a view that would be nearly blank has them.
	Brief bool

	PixelSize int // width of a column in pixels; 0 means 1

	Messages bool // draw a line for each message that passes the filter
	Flags    bool // draw a flag for each event that passes the filter
}

// A ColorMode is a way to show values.
type ColorMode int

// The colour modes.
const (
	Code                ColorMode = iota // a palette entry for each whole value
	FullGradient                         // a ramp in which 0 is a value like any other
	NotNullGradient                      // the same ramp, with 0 left blank
	AlternativeGradient                  // green to yellow to red
	FunctionLine                         // a step line in each row
	Punctual                             // a dot for each value
	FusedLines                           // the lines of all rows on one plot
)

// showsHeights reports whether the mode shows a value by its height, and not by a colour.
func (m ColorMode) showsHeights() bool { return m == FunctionLine || m == Punctual || m == FusedLines }

// A Gradient maps a value's position in the scale to a position in the ramp.
type Gradient int

// The gradient functions.
const (
	Linear Gradient = iota
	Steps
	Logarithmic
	Exponential
)

// A DrawMode reduces the values that share a pixel to one. Its String method gives its name in plain words.
type DrawMode = drawmode.Mode

// The draw modes. All but Dominant are Paraver's, and count each burst once,
// whatever its length.
const (
	Maximum         = drawmode.Maximum
	Last            = drawmode.Last
	MinimumNotZero  = drawmode.MinimumNotZero
	Random          = drawmode.Random
	RandomNotZero   = drawmode.RandomNotZero
	Average         = drawmode.Average
	AverageNotZero  = drawmode.AverageNotZero
	MostFrequent    = drawmode.MostFrequent
	AbsoluteMaximum = drawmode.AbsoluteMaximum
	AbsoluteMinimum = drawmode.AbsoluteMinimum // not zero
	// Dominant is the value that fills most of the pixel. 0, which is blank, must
	// fill over half, or it would win against any mix of measurements.
	Dominant = drawmode.Dominant
)
