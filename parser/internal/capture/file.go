package capture

import (
	"fmt"
	"math"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// These limits hold for each file.
const (
	maxRows   = 1 << 18
	maxGroups = 1 << 16
)

// A File takes the content of one file, in any order, from one goroutine at a time. Its methods
// return no errors: a full disk or a limit ends the reader through [panics.Fail].
// The fields that are not sent are those that [keptFile] brings back, or that only reading needs.
type File struct {
	// ClockBase is added to all times of the file. With it they should count from 1970, if the file tells how.
	ClockBase int64
	// WorldSize is the number of ranks in the job, or 0 if that is unknown.
	WorldSize int
	// OnlySlices says that the meaning of the slices is unknown, and that the processes are no ranks.
	OnlySlices bool
	// OnlyGroup is the group of the collectives that name none. Set it if the job has no other.
	OnlyGroup *Group

	run      *run     `wire:"-"`
	member   member   `wire:"-"`
	sorters  *sorters `wire:"-"` // nil once the file is finished
	warnings []importer.Warning

	rows       []*Row
	groups     []*Group
	groupByKey map[string]*Group `wire:"-"`
	labels     map[uint32]string
	names      fileNames
	arguments  *store.StringSeries `wire:"-"`
	counters   map[Name]*counterRange
	// unsortedEndpoints is nil unless the file has messages.
	unsortedEndpoints *paged.Sorter[endpoint] `wire:"-"`

	// These fields are the first time other than 0, and the last time.
	firstTime, lastTime int64
	hasTimeZero         bool
	invalidTimes        int

	// These fields are set when the file is finished.
	processes []*Process
	items     paged.List[item]     `wire:"-"`
	works     paged.List[work]     `wire:"-"`
	flows     paged.List[flow]     `wire:"-"`
	endpoints paged.List[endpoint] `wire:"-"`
	ends      map[*Process]*collectiveEnds

	// These fields are set between the passes.
	shift          int64 // from the file's times to the trace's
	argumentsShift int64 // from Arguments to the numbers of strings
}

func newFile(r *run, m member, s *sorters) *File {
	return &File{
		run:        r,
		member:     m,
		sorters:    s,
		groupByKey: map[string]*Group{},
		labels:     map[uint32]string{},
		names:      newFileNames(r.names),
		arguments:  r.out.Builder.NewStringSeries(),
		counters:   map[Name]*counterRange{},
		firstTime:  math.MaxInt64,
		lastTime:   math.MinInt64,
		ends:       map[*Process]*collectiveEnds{},
	}
}

// Scratch returns a store for the reader's own lists, which lasts until the reader returns.
func (f *File) Scratch() *paged.Store { return f.sorters.scratch }

// Warn adds a warning about a line of the file, or about all of it if the line is 0.
func (f *File) Warn(line int64, format string, args ...any) {
	f.warnings = append(f.warnings, importer.Warning{File: f.member.name, Line: line, Text: fmt.Sprintf(format, args...)})
}

// Fail ends the reader with an error about the file, such as a limit that it exceeds.
func (f *File) Fail(format string, args ...any) {
	panics.Fail(InFile(f.member.path, fmt.Errorf(format, args...)))
}

// IsAlone reports whether the file is the whole capture. In a folder, a file that was cut
// short before its first event deserves only a warning, since the other ranks can still be shown.
func (f *File) IsAlone() bool { return f.member.name == "" }

// NewProcess returns a process of unknown rank.
func (f *File) NewProcess(id int64) *Process { return &Process{ID: id, Rank: UnknownRank, file: f} }

// NewThread returns a new row for slices, instants and events.
func (f *File) NewThread(p *Process, id int64) *Row {
	return f.addRow(&Row{Process: p, ID: id, kind: hostThread})
}

// NewStream returns a new row for work.
func (f *File) NewStream(p *Process, device int, id int64) *Row {
	return f.addRow(&Row{Process: p, ID: id, Device: device, kind: stream})
}

// NewCounters returns a new row for samples. All such rows of a process become one.
func (f *File) NewCounters(p *Process) *Row { return f.addRow(&Row{Process: p, kind: counters}) }

func (f *File) addRow(row *Row) *Row {
	if len(f.rows) == maxRows {
		f.Fail("has more than %d threads and streams", maxRows)
	}
	row.index = uint32(len(f.rows))
	f.rows = append(f.rows, row)
	return row
}

// Group returns the group with a key. Groups of different files are one if their keys are equal.
func (f *File) Group(key string) *Group {
	if group, known := f.groupByKey[key]; known {
		return group
	}
	if len(f.groups) == maxGroups {
		f.Fail("has more than %d groups of ranks", maxGroups)
	}
	group := &Group{key: key, index: uint32(len(f.groups) + 1), users: map[*Row]bool{}}
	f.groups = append(f.groups, group)
	f.groupByKey[key] = group
	return group
}

// usedBy notes a user of a group, which may be nil, and returns the group's index.
func (g *Group) usedBy(row *Row) uint32 {
	if g == nil {
		return 0
	}
	g.users[row] = true
	return g.index
}

// Name returns the name with a text. It does not keep the bytes.
func (f *File) Name(text []byte) Name { return f.names.of(text) }

// Arguments puts a JSON object in the index. Repeats cost little, so leave out ids that differ
// in each. It does not keep the bytes.
func (f *File) Arguments(object []byte) Arguments {
	number, err := f.arguments.Add(object)
	if err != nil {
		panics.Fail(err)
	}
	if number > math.MaxUint32 {
		f.Fail("has more than %d different lists of arguments", uint32(math.MaxUint32))
	}
	return Arguments(number)
}

// Label names an event type that producer.CaptureLabels lacks, such as that of an NVTX domain.
func (f *File) Label(eventType uint32, label string) { f.labels[eventType] = printable(label) }

// AddSlice adds a slice to its thread.
func (f *File) AddSlice(s Slice) {
	if !f.takeTimes(s.Begin, s.End) {
		return
	}
	it := item{
		begin: s.Begin, end: s.End, value: s.Correlation, row: s.Row.index, eventType: s.Type,
		name: f.names.orUnnamed(s.Name), arguments: s.Arguments, group: s.Group.usedBy(s.Row), state: s.State,
	}
	switch {
	case s.Value != 0:
		it.kind = numberedSlice
		it.value = s.Value
	case s.Step != 0:
		it.kind = stepSlice
		it.value = s.Step
	case s.Bytes != 0:
		it.kind = sizedSlice
		it.value = s.Bytes
	}
	if s.IsAsync {
		it.lane = 1
	}
	f.sorters.items.Add(it)
}

// AddWork adds a work to its stream.
func (f *File) AddWork(w Work) {
	if !f.takeTimes(w.Begin, w.End) {
		return
	}
	stored := work{
		begin: w.Begin, end: w.End, correlation: w.Correlation, bytes: w.Bytes, number: w.Number, resources: w.Resources,
		row: w.Row.index, eventType: w.Type, copyKind: w.CopyKind, group: w.Group.usedBy(w.Row),
		operation: w.Operation, arguments: w.Arguments,
	}
	if w.Type != extrae.Copy {
		stored.name = f.names.orUnnamed(w.Name)
	} else if w.CopyKind == 0 {
		stored.copyKind = extrae.CopyOther
	}
	f.sorters.worksByCorrelation.Add(stored)
}

// AddInstant adds a named moment to a thread.
func (f *File) AddInstant(at Place, name Name, arguments Arguments) {
	f.addPoint(at, item{kind: instant, eventType: extrae.Instant, name: f.names.orUnnamed(name), arguments: arguments})
}

// AddEvent adds an event to a thread. It follows the entries and exits of its time, so it
// is among the arguments of the innermost slice that begins then.
func (f *File) AddEvent(at Place, eventType uint32, value int64) {
	f.addPoint(at, item{kind: plainEvent, eventType: eventType, value: value})
}

// AddSample adds the value of a counter to a row of counters. The counter's name is its
// label, such as "GPU 0 memory allocated (bytes)". A value that is not finite is passed over.
func (f *File) AddSample(at Place, counter Name, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return
	}
	f.addPoint(at, item{kind: counterSample, name: f.names.orUnnamed(counter), value: int64(math.Float64bits(value))})
}

func (f *File) addPoint(at Place, it item) {
	if !f.takeTimes(at.Time, at.Time) {
		return
	}
	it.begin = at.Time
	it.end = at.Time
	it.row = at.Row.index
	f.sorters.items.Add(it)
}

// AddFlow adds an arrow that is no launch.
func (f *File) AddFlow(from, to Place) {
	if f.takeTimes(from.Time, from.Time) && f.takeTimes(to.Time, to.Time) {
		from.Row.records++
		to.Row.records++
		f.sorters.flows.Add(flow{begin: from.Time, end: to.Time, from: from.Row.index, to: to.Row.index})
	}
}

// takeTimes reports whether an interval is valid, and widens the file's span to it.
func (f *File) takeTimes(begin, end int64) bool {
	switch {
	case end < begin || begin < -MaxTime || end > MaxTime:
		f.invalidTimes++
		return false
	case begin == 0:
		f.hasTimeZero = true // It may be a stray, which would stretch the span.
	default:
		f.firstTime = min(f.firstTime, begin)
		f.lastTime = max(f.lastTime, end)
	}
	return true
}
