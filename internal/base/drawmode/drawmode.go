// Package drawmode reduces the values that share a pixel to one. Frames and the
// coarser resolutions of summaries use the same code, so a draft looks like its exact frame.
package drawmode

// A Mode is a way to reduce values. Sessions store its number.
type Mode int

// Package timeline describes the modes to users.
const (
	Maximum Mode = iota
	Last
	MinimumNotZero
	Random
	RandomNotZero
	Average
	AverageNotZero
	MostFrequent
	AbsoluteMaximum
	AbsoluteMinimum
	Dominant

	// DominantNotZero is like Dominant without 0. It makes the pale runs of a frame.
	DominantNotZero
)

var names = [...]string{
	Maximum: "maximum", Last: "last", MinimumNotZero: "minimum not zero", Random: "random",
	RandomNotZero: "random not zero", Average: "average", AverageNotZero: "average not zero",
	MostFrequent: "most frequent", AbsoluteMaximum: "absolute maximum",
	AbsoluteMinimum: "absolute minimum not zero", Dominant: "dominant",
}

// String returns the mode's name in plain words.
func (m Mode) String() string { return names[m] }
