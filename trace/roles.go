package trace

// A Role says what the events of a type mean, whichever tool wrote the trace
// and under whichever number. Analyses and views ask for roles.
type Role uint8

// The roles. Later releases may add more.
const (
	RoleNone       Role = iota
	RoleFunction        // enters and leaves a function of the program
	RoleTask            // runs a task of OpenMP or of a task runtime
	RoleMPICall         // enters and leaves a call to MPI
	RoleOpenMP          // a region, barrier, lock or other construct of OpenMP
	RoleThreadCall      // enters and leaves a call to POSIX threads
	RoleFileCall        // enters and leaves a call that reads or writes files
	RoleDeviceCall      // enters and leaves a call to a GPU's runtime, on the host
	RoleKernel          // runs a kernel, on a device
	RoleCopy            // copies memory, on a device
	RoleCaller          // one level of the stack of a call
	RoleSample          // one level of a sampled stack
	RoleSourceLine      // the line of a function, a caller or a sample
	RoleCounter         // counts what has happened since the thread's previous reading
	RoleArgument        // tells more about the call that it comes with
	RoleIteration       // begins an iteration of the program's main loop
	RoleTracer          // the tracer's own work, such as a flush of its buffer
	RoleCluster         // names the cluster that an analysis has put a burst in
	RoleCollective      // enters and leaves a collective of a library other than MPI, on the host
)

// Role returns the role of an event type.
func (i *Info) Role(eventType uint32) Role { return i.Labels.Roles[eventType] }

// TypesOf returns the event types of a role that occur in the trace, ascending.
func (i *Info) TypesOf(role Role) []uint32 {
	var types []uint32
	for _, eventType := range i.EventTypes {
		if i.Role(eventType) == role {
			types = append(types, eventType)
		}
	}
	return types
}

// A RowKind says what a row at the level [Thread] stands for.
type RowKind uint8

// The kinds of rows.
const (
	HostThread   RowKind = iota
	DeviceStream         // a queue of a GPU
	MetricsOnly          // a row that holds measurements, and runs nothing
)

// A Row describes one at the level [Thread].
type Row struct {
	Kind RowKind
	// Device is the number that the tracer gave to a stream's device.
	Device int
}

// Kind returns the kind of a thread's row.
func (o *Objects) Kind(thread int) RowKind {
	if thread < len(o.Rows) {
		return o.Rows[thread].Kind
	}
	return HostThread
}
