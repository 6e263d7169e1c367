package devices

import "github.com/prvlens/prvlens/internal/app/diagnosis/run"

// A Share is one of the parts that a device's time is split into. Where streams
// do different things at once, the first of these that applies counts.
type Share uint8

// The shares. Those from [LateLaunch] to [NotShown] say why the device is idle.
const (
	Computing Share = iota
	Communicating
	Waiting
	Copying
	LateLaunch
	SmallKernels
	Synchronisation
	HostCommunication
	OtherStream
	Latency
	NotShown
	// NotTraced is the time outside the trace of the device's rank, in which it may do anything.
	NotTraced

	// NumShares is the length of an array indexed by Share.
	NumShares
)

var shares = [NumShares]struct{ key, title string }{
	Computing:         {"computing", "Computing"},
	Communicating:     {"communicating", "Only communicating"},
	Waiting:           {"waiting", "Only waiting for a late rank"},
	Copying:           {"copying", "Only copying"},
	LateLaunch:        {"late_launch", "Nothing is launched"},
	SmallKernels:      {"small_kernels", "Between small kernels"},
	Synchronisation:   {"synchronisation", "The host synchronises"},
	HostCommunication: {"host_communication", "The host communicates"},
	OtherStream:       {"other_stream", "After another stream"},
	Latency:           {"latency", "Launched, not yet started"},
	NotShown:          {"unknown", "Cause not shown"},
	NotTraced:         {"not_traced", "Not traced"},
}

// Key returns the share's name for scripts.
func (s Share) Key() string { return shares[s].key }

// String returns its name for people.
func (s Share) String() string { return shares[s].title }

// IsIdle reports whether no stream of the device works.
func (s Share) IsIdle() bool { return LateLaunch <= s && s <= NotShown }

// Shares splits the time of a device, or of all. They sum to 1.
type Shares [NumShares]float64

// Idle returns the sum of those in which no stream works.
func (s *Shares) Idle() (idle float64) {
	for _, value := range s[LateLaunch : NotShown+1] {
		idle += value
	}
	return idle
}

// MarshalJSON writes them as an object, in their order.
func (s Shares) MarshalJSON() ([]byte, error) { return run.MarshalShares[Share](s[:]) }
