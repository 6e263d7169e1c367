package capture

import (
	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/store"
)

// recordsPerTurn is how many slices a writer collects before it hands them to the builder.
const recordsPerTurn = 2 << 10

// A fileWriter is the second pass over a file. No record has a CPU, since profilers do not tell it.
type fileWriter struct {
	file    *File
	out     *store.Writer
	threads [][]threadWriter // by row and lane
	line    []int64          // types and values
	written int
}

func (f *File) write(out *store.Writer) error {
	w := &fileWriter{file: f, out: out, threads: make([][]threadWriter, len(f.rows))}
	for _, it := range f.items.All() {
		w.writeItem(it)
		if err := w.count(); err != nil {
			return err
		}
	}
	for _, lanes := range w.threads {
		for i := range lanes {
			w.finishThread(&lanes[i])
		}
	}
	for _, stored := range f.works.All() {
		w.writeWork(stored)
		if err := w.count(); err != nil {
			return err
		}
	}
	for _, arrow := range f.flows.All() {
		message := link(f.rows[arrow.from].thread, arrow.begin+f.shift, f.rows[arrow.to].thread, arrow.end+f.shift)
		message.Kind = store.LinkDependency
		message.Tag = extrae.FlowTag
		out.Message(&message)
		if err := w.count(); err != nil {
			return err
		}
	}
	return f.run.takeTurn(out, w.written%recordsPerTurn)
}

func (f *File) records() int { return f.items.Len() + f.works.Len() + f.flows.Len() }

// count follows each record, and takes a turn after some.
func (w *fileWriter) count() error {
	w.written++
	if w.written%recordsPerTurn != 0 {
		return nil
	}
	return w.file.run.takeTurn(w.out, recordsPerTurn)
}

func link(from int, begin int64, to int, end int64) store.Message {
	return store.Message{From: int32(from), LogicalSend: begin, PhysicalSend: begin, To: int32(to), LogicalRecv: end, PhysicalRecv: end}
}

func (w *fileWriter) add(eventType uint32, value int64) {
	w.line = append(w.line, int64(eventType), value)
}

func (w *fileWriter) addIfKnown(eventType uint32, value int64) {
	if value != 0 {
		w.add(eventType, value)
	}
}

func (w *fileWriter) addArguments(arguments Arguments) {
	if arguments != 0 {
		w.add(extrae.Arguments, int64(arguments)+w.file.argumentsShift)
	}
}

func (w *fileWriter) addGroup(group *Group) {
	if group != nil {
		w.add(extrae.Communicator, group.id)
		w.addIfKnown(extrae.GroupSize, int64(group.Size))
	}
}

// groupOr returns the group with an index, or another if that is 0.
func (f *File) groupOr(index uint32, otherwise *Group) *Group {
	if index == 0 {
		return otherwise
	}
	return f.groups[index-1]
}

func (w *fileWriter) endLine(thread int, time int64) {
	w.out.Events(thread, 0, time, w.line)
	w.line = w.line[:0]
}

func (w *fileWriter) writeWork(stored *work) {
	f := w.file
	thread := f.rows[stored.row].thread + int(stored.lane)
	begin, end := stored.begin+f.shift, stored.end+f.shift
	state := uint32(extrae.StateRunning)
	tag := int64(extrae.KernelLaunchTag)

	switch stored.eventType {
	case extrae.Copy:
		state = extrae.StateMemoryTransfer
		tag = extrae.CopyLaunchTag
		w.add(extrae.Copy, int64(stored.copyKind))
	case extrae.CommunicationKernel:
		state = extrae.StateGroupCommunication
		w.add(stored.eventType, f.names.number(stored.name))
		w.addIfKnown(extrae.CollectiveName, f.names.number(stored.operation))
		w.addGroup(f.groupOr(stored.group, f.OnlyGroup))
		w.addIfKnown(extrae.CollectiveNumber, stored.number)
	default:
		w.add(stored.eventType, f.names.number(stored.name))
	}
	w.addIfKnown(extrae.CopyBytes, stored.bytes)
	w.addResources(&stored.resources)
	w.addIfKnown(extrae.Correlation, stored.correlation)
	w.addIfKnown(extrae.LaunchOperator, f.names.number(stored.launchOperator))
	w.addIfKnown(extrae.LaunchRange, f.names.number(stored.launchRange))
	w.addArguments(stored.arguments)
	w.endLine(thread, begin)

	w.add(stored.eventType, 0)
	if stored.launchOperator != 0 {
		w.add(extrae.LaunchOperator, 0)
	}
	if stored.launchRange != 0 {
		w.add(extrae.LaunchRange, 0)
	}
	w.endLine(thread, end)

	if end > begin {
		w.out.State(thread, 0, begin, end, state)
	}
	if stored.launchRow != 0 {
		message := link(f.rows[stored.launchRow-1].thread+int(stored.launchLane), stored.launchTime+f.shift, thread, begin)
		message.Kind = store.LinkLaunch
		message.Tag = tag
		if stored.eventType == extrae.Copy {
			message.Size = stored.bytes
		}
		w.out.Message(&message)
	}
}

func (w *fileWriter) addResources(r *Resources) {
	for i, size := range r.Grid {
		w.addIfKnown(extrae.FirstDimension+uint32(i), int64(size))
	}
	for i, size := range r.Block {
		w.addIfKnown(extrae.FirstDimension+uint32(len(r.Grid)+i), int64(size))
	}
	w.addIfKnown(extrae.StaticShared, int64(r.StaticShared))
	w.addIfKnown(extrae.DynamicShared, int64(r.DynamicShared))
	w.addIfKnown(extrae.LocalMemory, int64(r.LocalMemory))
	w.addIfKnown(extrae.Registers, int64(r.Registers))
}
