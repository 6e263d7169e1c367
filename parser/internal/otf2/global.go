package otf2

import (
	"context"
	"fmt"
)

// maxLocations bounds the memory that the readers of all locations take.
const maxLocations = 1 << 20

// The types of the global definitions that are read.
const (
	clockRecord        = 5
	stringRecord       = 10
	nodeRecord         = 12
	processRecord      = 13
	locationRecord     = 14
	regionRecord       = 15
	groupRecord        = 18
	memberRecord       = 19
	classRecord        = 20
	instanceRecord     = 21
	communicatorRecord = 22
	parameterRecord    = 23
	windowRecord       = 24
	sourceRecord       = 33
	contextRecord      = 34
	interCommRecord    = 43
)

func (d *Definitions) read(ctx context.Context, file *file) error {
	*d = Definitions{
		Strings:       map[Text]string{},
		Nodes:         map[uint32]Node{},
		Processes:     map[uint32]Process{},
		Regions:       map[uint32]Region{},
		Groups:        map[uint32]Group{},
		Ranks:         map[Paradigm][]uint64{},
		Communicators: map[uint32]Communicator{},
		Windows:       map[uint32]uint32{},
		Members:       map[uint32]Member{},
		Classes:       map[uint32][]uint32{},
		Instances:     map[uint32]Instance{},
		Parameters:    map[uint32]Text{},
		Sources:       map[uint32]Source{},
		Contexts:      map[uint32]Context{},
	}
	err := file.each(ctx, d.add)
	switch {
	case err != nil:
		return err
	case d.TicksPerSecond == 0:
		return fmt.Errorf("%s: the clock's resolution is not defined", file.name)
	case len(d.Locations) > maxLocations:
		return fmt.Errorf("%s: it defines more than %d locations", file.name, maxLocations)
	}
	return nil
}

// add reads one definition. Go evaluates the calls in a composite literal from
// left to right, so its fields stand in the order of the file.
func (d *Definitions) add(kind byte, f *fields) {
	switch kind {
	case clockRecord:
		d.addClock(f)
	case stringRecord:
		id := f.name()
		d.Strings[id] = f.text()
	case nodeRecord:
		id := f.uint32()
		d.Nodes[id] = Node{Name: f.name()}
	case processRecord:
		d.addProcess(f)
	case locationRecord:
		l := Location{ID: f.uint64(), Name: f.name(), Type: f.byte(), Events: f.uint64(), Process: f.uint32()}
		d.Locations = append(d.Locations, l)
	case regionRecord:
		d.addRegion(f)
	case groupRecord:
		d.addGroup(f)
	case memberRecord:
		d.addMember(f)
	case classRecord:
		d.addClass(f)
	case instanceRecord:
		id := f.uint32()
		d.Instances[id] = Instance{Class: f.uint32(), Recorder: f.uint64()}
	case communicatorRecord:
		id := f.uint32()
		d.Communicators[id] = Communicator{Name: f.name(), Group: f.uint32(), Other: Undefined}
	case interCommRecord:
		id := f.uint32()
		d.Communicators[id] = Communicator{Name: f.name(), Group: f.uint32(), Other: f.uint32()}
	case windowRecord:
		id := f.uint32()
		f.name()
		d.Windows[id] = f.uint32()
	case parameterRecord:
		id := f.uint32()
		d.Parameters[id] = f.name()
	case sourceRecord:
		id := f.uint32()
		d.Sources[id] = Source{File: f.name(), Line: f.uint32()}
	case contextRecord:
		d.addContext(*f)
	}
}

func (d *Definitions) addClock(f *fields) {
	d.TicksPerSecond = f.uint64()
	d.Offset = f.uint64()
	f.uint64() // Skip the trace's length, which some writers get wrong.
	if !f.hasMore() {
		return
	}
	if epoch := f.uint64(); int64(epoch) > 0 {
		d.Epoch = epoch
	}
}

func (d *Definitions) addProcess(f *fields) {
	id := f.uint32()
	p := Process{Name: f.name(), Creator: Undefined}
	f.byte() // Skip the group's type.
	p.Node = f.uint32()
	if f.hasMore() {
		p.Creator = f.uint32()
	}
	d.Processes[id] = p
}

func (d *Definitions) addRegion(f *fields) {
	id := f.uint32()
	r := Region{Name: f.name()}
	f.name() // Skip the description.
	f.byte() // Skip the type that OTF2 1.0 had in place of role and paradigm.
	r.Source = Source{File: f.name(), Line: f.uint32()}
	f.uint32() // Skip the number of the last line.
	if f.hasMore() {
		f.name() // Skip the mangled name.
		r.Role = Role(f.byte())
		r.Paradigm = Paradigm(f.byte())
	}
	d.Regions[id] = r
}

// The types of group that are read.
const (
	locationsGroup = 1 // The group lists any locations.
	allRanksGroup  = 4 // The group lists the location of each rank of a paradigm.
	ranksGroup     = 5 // The group lists ranks.
	selfGroup      = 6
)

// oldGroupTypes translates the types that came before OTF2 1.2.
var oldGroupTypes = map[byte]byte{4: ranksGroup, 5: selfGroup, 6: allRanksGroup}

func (d *Definitions) addGroup(f *fields) {
	const globalFlag = 1
	id := f.uint32()
	f.name()
	groupType := oldGroupTypes[f.byte()]
	count := f.count(uint64(f.uint32()))
	g := Group{Members: make([]uint64, count), Paradigm: MPI}
	for i := range g.Members {
		g.Members[i] = f.uint64()
	}
	if f.hasMore() {
		groupType = f.byte()
		g.Paradigm = Paradigm(f.byte())
		g.Global = f.uint32()&globalFlag != 0
	}
	if groupType == allRanksGroup {
		d.Ranks[g.Paradigm] = g.Members
	}
	switch groupType {
	case ranksGroup, selfGroup:
		g.Self = groupType == selfGroup
		d.Groups[id] = g
	case locationsGroup, allRanksGroup:
		// EZTrace gives the same id to a group of ranks, which its communicators mean.
		if _, taken := d.Groups[id]; !taken {
			g.OfLocations = true
			d.Groups[id] = g
		}
	}
}

func (d *Definitions) addMember(f *fields) {
	const decimalBase = 1
	id := f.uint32()
	m := Member{Name: f.name(), Description: f.name()}
	f.byte() // Skip the source of the values, such as PAPI.
	m.Mode = Mode(f.byte())
	m.Type = f.byte()
	m.Decimal = f.byte() == decimalBase
	m.Exponent = int64(f.uint64())
	m.Unit = f.name()
	d.Members[id] = m
}

func (d *Definitions) addClass(f *fields) {
	id := f.uint32()
	members := make([]uint32, f.count(uint64(f.byte())))
	for i := range members {
		members[i] = f.uint32()
	}
	d.Classes[id] = members
}

// addContext takes a copy of the fields. OTF2 1.5 laid this record out
// otherwise, so one that does not fit is skipped and is no damage.
func (d *Definitions) addContext(f fields) {
	id := f.uint32()
	c := Context{Region: f.uint32(), Source: f.uint32(), Parent: f.uint32()}
	if !f.failed {
		d.Contexts[id] = c
	}
}
