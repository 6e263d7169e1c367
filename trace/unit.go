package trace

// A Unit is a unit of time, given by its length in nanoseconds.
type Unit int64

// The units that traces and windows count in.
const (
	Nanoseconds  Unit = 1
	Microseconds      = 1000 * Nanoseconds
	Milliseconds      = 1000 * Microseconds
	Seconds           = 1000 * Milliseconds
	Minutes           = 60 * Seconds
	Hours             = 60 * Minutes
	Days              = 24 * Hours
)

var unitSymbols = map[Unit]string{
	Nanoseconds: "ns", Microseconds: "us", Milliseconds: "ms",
	Seconds: "s", Minutes: "m", Hours: "h", Days: "d",
}

// String returns the unit's symbol, such as "us".
func (u Unit) String() string { return unitSymbols[u] }

// To returns the conversion of times from u to target.
func (u Unit) To(target Unit) Conversion {
	if u >= target {
		return Conversion{ratio: float64(u / target)}
	}
	return Conversion{ratio: float64(target / u), divide: true}
}

// A Conversion changes the unit of times. It multiplies or divides once, by a
// whole ratio, so that its results are Paraver's to the last bit.
type Conversion struct {
	ratio  float64
	divide bool
}

// Of converts the time or duration t.
func (c Conversion) Of(t int64) float64 {
	if c.divide {
		return float64(t) / c.ratio
	}
	return float64(t) * c.ratio
}
