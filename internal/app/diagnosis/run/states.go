package run

import (
	"iter"
	"math"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
)

var activityOfState = map[producer.State]Activity{
	producer.OtherState:     Other,
	producer.Idle:           Absent,
	producer.Running:        Computing,
	producer.Blocked:        Blocked,
	producer.Scheduling:     Scheduling,
	producer.Allocating:     Scheduling,
	producer.InputOutput:    UsingFiles,
	producer.NotTraced:      Untraced,
	producer.TracerOverhead: TracerStarting,
	producer.UsingDevice:    UsingDevice,
}

// commonStates has the activities of the states that tracers write, as a map is slow for so many records.
var commonStates = func() (activities [64]Activity) {
	for state := range activities {
		activities[state] = activityOfState[producer.StateOf(uint32(state))]
	}
	return activities
}()

// stateChanges follows the changes of a thread's activity, as far as its states tell.
type stateChanges struct {
	// These describe the next change. Its time is the largest there is after the last.
	time     int64
	activity Activity

	previous int64 // the time of the change before
	any      bool  // the thread has a change
	err      error

	bursts []semantic.Burst
	next   func() ([]semantic.Burst, error, bool)
}

func (c *stateChanges) start(bursts iter.Seq2[[]semantic.Burst, error]) (stop func()) {
	c.next, stop = iter.Pull2(bursts)
	c.advance()
	c.any = c.time != math.MaxInt64
	return stop
}

func (c *stateChanges) advance() {
	c.previous = c.time
	for more := true; more && c.err == nil; c.bursts, c.err, more = c.next() {
		for i := range c.bursts {
			b := &c.bursts[i]
			activity := Other
			if b.Value < float64(len(commonStates)) {
				activity = commonStates[int(b.Value)]
			}
			if activity != c.activity && b.Begin < b.End {
				c.time = b.Begin
				c.activity = activity
				c.bursts = c.bursts[i+1:]
				return
			}
		}
	}
	c.time = math.MaxInt64
}
