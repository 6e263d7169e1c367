package trace

// A Job tells how and where a run was recorded.
type Job struct {
	Command string `json:"command"`
	ID      string `json:"id"`  // in the batch system; may be empty
	MPI     string `json:"mpi"` // the library and its version; may be empty
	// Begin and End are in the form of RFC 3339.
	Begin string `json:"begin"`
	End   string `json:"end"`
	// ClockError is the most nanoseconds by which the clocks of two nodes may still differ. It is
	// nil if there is only one node, or nothing in the run bounds that.
	ClockError *int64 `json:"clock_error_ns"`
	// Notes says what the recording lacks. A trace has them among its warnings too.
	Notes []string `json:"notes"`

	Ranks []Hardware `json:"-"` // by task
}

// Hardware is what one rank ran on. What is not known is empty.
type Hardware struct {
	Host string `json:"host"`
	CPU  string `json:"cpu"`
	// Cores has those that it could run on, as its node numbers them.
	Cores []int `json:"cores"`
	// Threads counts its first thread and its workers of OpenMP.
	Threads int `json:"threads"`
	// OtherLoad is how many of the node's cores other programs kept busy meanwhile.
	OtherLoad *float64 `json:"other_load"`
}
