package trace

import (
	"cmp"
	"image/color"
	"math"
)

// Labels is what a .pcf file says about the numbers in a trace.
type Labels struct {
	States map[uint32]string
	Colors map[uint32]color.RGBA // replacements for entries of the code palette
	Types  map[uint32]EventType
	Roles  map[uint32]Role // of the types that have one, with or without a label

	// ShortNames has a readable form of the long names of kernels, by the whole name.
	ShortNames map[string]string
}

// Short returns the form of a value's name that is for people to read.
func (l *Labels) Short(name string) string { return cmp.Or(l.ShortNames[name], name) }

// An EventType describes the events of one type.
type EventType struct {
	Label  string
	Values map[int64]string // may be shared with other types

	// Precision is the number of decimals that the recorded integers imply.
	Precision int
}

// Scale returns the factor that turns a recorded value into the measured one.
func (t EventType) Scale() float64 { return math.Pow10(-t.Precision) }
