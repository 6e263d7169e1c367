package otf2

import (
	"context"
	"fmt"
)

// Definitions are the global ones. Ids are sparse, and a reference may lead nowhere.
type Definitions struct {
	TicksPerSecond, Offset uint64
	Epoch                  uint64 // nanoseconds since 1970 at the offset; 0 if unknown

	Strings   map[Text]string
	Nodes     map[uint32]Node
	Processes map[uint32]Process
	Locations []Location
	Regions   map[uint32]Region
	Groups    map[uint32]Group
	// Ranks has the location of each rank of a paradigm.
	Ranks         map[Paradigm][]uint64
	Communicators map[uint32]Communicator

	Members    map[uint32]Member
	Classes    map[uint32][]uint32 // the members of each metric class
	Instances  map[uint32]Instance // in the ids of classes
	Parameters map[uint32]Text
	Sources    map[uint32]Source
	Contexts   map[uint32]Context
}

// A Text is the id of a string.
type Text uint32

// A Node is one of the system tree.
type Node struct{ Name Text }

// A Process is a location group: a process, or an accelerator's context.
type Process struct {
	Name          Text
	Node, Creator uint32
}

// A Location has one stream of events.
type Location struct {
	ID      uint64
	Name    Text
	Type    byte
	Events  uint64 // only to be trusted as to whether it is 0
	Process uint32
	// IsSampler marks a location that is defined as a thread or a stream, yet records only metrics.
	IsSampler bool
}

// Types of location.
const (
	CPUThread   = 1
	Accelerator = 2
	MetricsOnly = 3
)

// A Region is a function or another piece of code.
type Region struct {
	Name     Text
	Source   Source
	Role     Role
	Paradigm Paradigm
}

// A Source is a line of a file.
type Source struct {
	File Text
	Line uint32
}

// A Context is a frame of an unwound stack.
type Context struct{ Region, Source, Parent uint32 }

// A Paradigm is a programming model.
type Paradigm byte

// The paradigms that matter.
const (
	Compiler Paradigm = 2
	OpenMP   Paradigm = 3
	MPI      Paradigm = 4
	CUDA     Paradigm = 5
	Pthread  Paradigm = 7
	SHMEM    Paradigm = 13
	OpenACC  Paradigm = 18
	OpenCL   Paradigm = 19
	HIP      Paradigm = 23
)

// A Role is what a region does in its paradigm.
type Role byte

// The roles that matter.
const (
	Wrapper         Role = 2
	Parallel        Role = 5
	Critical        Role = 12
	Atomic          Role = 14
	Barrier         Role = 15
	ImplicitBarrier Role = 16
	MemoryFlush     Role = 17
	Ordered         Role = 18
	OrderedBlock    Role = 19
	Task            Role = 20
	TaskCreate      Role = 21
	TaskWait        Role = 22
	FileIO          Role = 27
	DataTransfer    Role = 30
	Artificial      Role = 31
	ThreadCreate    Role = 32
	ThreadWait      Role = 33
	UntiedTask      Role = 34
	Allocate        Role = 35
	Deallocate      Role = 36
	Reallocate      Role = 37
	FileMetadata    Role = 38
)

// A Group is the members of a communicator.
type Group struct {
	Members  []uint64 // positions among the paradigm's ranks
	Paradigm Paradigm
	Self     bool // it stands for whoever uses it
	Global   bool // events give ranks of the paradigm, not of the group
	// OfLocations says that the members are ids of locations.
	OfLocations bool
}

// A Communicator has a second group if it is an intercommunicator.
type Communicator struct {
	Name         Text
	Group, Other uint32
}

// A Member is one value of a metric.
type Member struct {
	Name, Description, Unit Text
	Mode                    Mode
	Type                    byte
	Decimal                 bool // the base of the exponent is 10, not 2
	Exponent                int64
}

// A Mode says what a metric's value is, and which time it describes.
type Mode byte

// A Timing is the time that a metric's value describes.
type Timing byte

// The timings.
const (
	SinceStart Timing = 0
	AtPoint    Timing = 1
	SinceLast  Timing = 2
	UntilNext  Timing = 3
)

// Timing returns the time that a value describes.
func (m Mode) Timing() Timing { return Timing(m >> 4) }

// The low bits of a mode say whether a value is accumulated, absolute or relative.
const (
	valueMask   = 0x0f
	accumulated = 0
	absolute    = 1
)

// IsAbsolute reports whether a value is a level, such as a power.
func (m Mode) IsAbsolute() bool { return m&valueMask == absolute }

// IsAccumulated reports whether a value is a sum that only grows, such as an energy.
func (m Mode) IsAccumulated() bool { return m&valueMask == accumulated }

// Double is the type of a member whose values are the bits of a float64.
const Double = 10

// An Instance is a metric class as one location records it for others.
type Instance struct {
	Class    uint32
	Recorder uint64
}

// MostLocations bounds the memory that the readers of all locations take.
const MostLocations = 1 << 20

func (d *Definitions) read(ctx context.Context, file *file) error {
	*d = Definitions{
		Strings: map[Text]string{}, Nodes: map[uint32]Node{}, Processes: map[uint32]Process{}, Regions: map[uint32]Region{},
		Groups: map[uint32]Group{}, Ranks: map[Paradigm][]uint64{}, Communicators: map[uint32]Communicator{},
		Members: map[uint32]Member{}, Classes: map[uint32][]uint32{}, Instances: map[uint32]Instance{},
		Parameters: map[uint32]Text{}, Sources: map[uint32]Source{}, Contexts: map[uint32]Context{},
	}
	err := file.each(ctx, d.add)
	switch {
	case err != nil:
		return err
	case d.TicksPerSecond == 0:
		return fmt.Errorf("%s: the clock's resolution is not defined", file.name)
	case len(d.Locations) > MostLocations:
		return fmt.Errorf("%s: it defines more than %d locations", file.name, MostLocations)
	}
	return nil
}

// each visits the records of a file of definitions.
func (f *file) each(ctx context.Context, visit func(kind byte, payload *fields)) error {
	var payload fields
	for ctx.Err() == nil {
		kind, err := f.next(&payload)
		if err != nil || kind == endOfData {
			return err
		}
		if visit(kind, &payload); payload.bad {
			return f.malformed(kind)
		}
	}
	return ctx.Err()
}

func (f *fields) name() Text { return Text(f.uint32()) }

// add relies on the calls in a statement being made from left to right.
func (d *Definitions) add(kind byte, f *fields) {
	switch kind {
	case 5:
		d.TicksPerSecond, d.Offset, _ = f.uint64(), f.uint64(), f.uint64()
		if f.more() {
			if d.Epoch = f.uint64(); int64(d.Epoch) < 0 {
				d.Epoch = 0
			}
		}
	case 10:
		d.Strings[f.name()] = f.text()
	case 12:
		d.Nodes[f.uint32()] = Node{f.name()}
	case 13:
		id, name, _, node, creator := f.uint32(), f.name(), f.byte(), f.uint32(), uint32(Undefined)
		if f.more() {
			creator = f.uint32()
		}
		d.Processes[id] = Process{name, node, creator}
	case 14:
		d.Locations = append(d.Locations, Location{ID: f.uint64(), Name: f.name(), Type: f.byte(), Events: f.uint64(), Process: f.uint32()})
	case 15:
		d.addRegion(f)
	case 18:
		d.addGroup(f)
	case 19:
		id, name, description, _ := f.uint32(), f.name(), f.name(), f.byte()
		d.Members[id] = Member{
			Name: name, Description: description,
			Mode: Mode(f.byte()), Type: f.byte(), Decimal: f.byte() == 1, Exponent: int64(f.uint64()), Unit: f.name(),
		}
	case 20:
		id, members := f.uint32(), make([]uint32, f.count(uint64(f.byte())))
		for i := range members {
			members[i] = f.uint32()
		}
		d.Classes[id] = members
	case 21:
		d.Instances[f.uint32()] = Instance{f.uint32(), f.uint64()}
	case 22:
		d.Communicators[f.uint32()] = Communicator{f.name(), f.uint32(), Undefined}
	case 23:
		d.Parameters[f.uint32()] = f.name()
	case 33:
		d.Sources[f.uint32()] = Source{f.name(), f.uint32()}
	case 34:
		// OTF2 1.5 laid this out otherwise, so a misfit is no damage.
		lenient := *f
		if id, c := lenient.uint32(), (Context{lenient.uint32(), lenient.uint32(), lenient.uint32()}); !lenient.bad {
			d.Contexts[id] = c
		}
	case 43:
		d.Communicators[f.uint32()] = Communicator{f.name(), f.uint32(), f.uint32()}
	}
}

func (d *Definitions) addRegion(f *fields) {
	id, name, _, _ := f.uint32(), f.name(), f.name(), f.byte()
	r := Region{Name: name, Source: Source{f.name(), f.uint32()}}
	if f.uint32(); f.more() {
		_, r.Role, r.Paradigm = f.name(), Role(f.byte()), Paradigm(f.byte())
	}
	d.Regions[id] = r
}

func (d *Definitions) addGroup(f *fields) {
	const locations, allRanks, members, self = 1, 4, 5, 6
	id, _, oldType := f.uint32(), f.name(), f.byte()
	g := Group{Members: make([]uint64, f.count(uint64(f.uint32()))), Paradigm: MPI}
	for i := range g.Members {
		g.Members[i] = f.uint64()
	}
	kind := map[byte]byte{6: allRanks, 4: members, 5: self}[oldType]
	if f.more() {
		kind, g.Paradigm, g.Global = f.byte(), Paradigm(f.byte()), f.uint32()&1 != 0
	}
	// EZTrace gives one id to a group of each of the first two kinds.
	switch g.Self = kind == self; kind {
	case locations, allRanks:
		if kind == allRanks {
			d.Ranks[g.Paradigm] = g.Members
		}
		if _, taken := d.Groups[id]; !taken {
			g.OfLocations = true
			d.Groups[id] = g
		}
	case members, self:
		d.Groups[id] = g
	}
}
