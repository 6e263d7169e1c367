package capture

// This file has the forms in which records lie in scratch lists. They have no
// pointers, and begin with the time by which they are sorted.

// An item is a slice, or something that takes no time, on a thread or a row of counters.
type item struct {
	begin, end int64
	value      int64 // its kind tells what this is
	row        uint32
	eventType  uint32
	name       Name
	arguments  Arguments
	group      uint32
	lane       uint16
	state      uint8
	kind       itemKind
}

type itemKind uint8

// The kinds of items, with what their value holds.
const (
	plainSlice    itemKind = iota // a correlation, or 0
	sizedSlice                    // bytes
	stepSlice                     // the step's number, plus 1
	numberedSlice                 // the event's value
	plainEvent                    // the event's value
	instant                       // nothing
	counterSample                 // the bits of a float64
)

func (i *item) isSlice() bool { return i.kind <= numberedSlice }

// A work is a [Work], and in the end its lane and its launch too.
type work struct {
	begin, end                 int64
	correlation, bytes, number int64
	launchTime                 int64
	resources                  Resources

	row, eventType, copyKind, group uint32
	name, operation                 Name
	arguments                       Arguments

	launchRow                   uint32 // plus 1; 0 if the file lacks the launch
	launchOperator, launchRange Name
	lane, launchLane            uint16
}

// A launch is a call that may have started some work, with what was around it.
type launch struct {
	correlation, time int64
	row, lane         uint32
	operator, inRange Name

	// These fields are those of a collective's range around the call.
	bytes     int64
	operation Name
	group     uint32
}

// A flow is an arrow that the profiler has drawn.
type flow struct {
	begin, end int64
	from, to   uint32 // rows
}
