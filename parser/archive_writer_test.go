package parser_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// Types of OTF2 event.
const (
	evFlush, evOnOff, evEnter, evLeave                    = 10, 11, 12, 13
	evSend, evIsend, evIsendDone, evPost, evRecv, evIrecv = 14, 15, 16, 17, 18, 19
	evCancel, evCollective, evMetric, evParameter, evPut  = 21, 23, 31, 33, 45
	evFork, evJoin, evTeamBegin, evTeamEnd                = 53, 54, 55, 56
	evAcquire, evRelease                                  = 57, 58
	evThreadBegin, evThreadEnd                            = 63, 65
	evContextEnter, evContextLeave, evSample              = 66, 67, 68
	evCollectiveRequest, evCollectiveDone                 = 85, 86
)

// Types of global definition.
const (
	defClock        = 5
	defString       = 10
	defNode         = 12
	defProcess      = 13
	defLocation     = 14
	defRegion       = 15
	defGroup        = 18
	defMember       = 19
	defClass        = 20
	defInstance     = 21
	defCommunicator = 22
	defParameter    = 23
	defSource       = 33
	defContext      = 34
	defInterComm    = 43
)

// Types of local definition.
const (
	defMapping     = 5
	defClockOffset = 6
)

// Paradigms.
const (
	userCode   byte = 1
	compiled   byte = 2
	openMP     byte = 3
	mpi        byte = 4
	cuda       byte = 5
	measuring  byte = 6
	pthreads   byte = 7
	noParadigm byte = 22
)

// Roles of regions.
const (
	roleUnknown         byte = 0
	roleFunction        byte = 1
	roleWrapper         byte = 2
	roleLoop            byte = 3
	roleParallel        byte = 5
	roleCritical        byte = 12
	roleCriticalBlock   byte = 13
	roleAtomic          byte = 14
	roleBarrier         byte = 15
	roleImplicitBarrier byte = 16
	roleOrdered         byte = 18
	roleTask            byte = 20
	roleTaskWait        byte = 22
	roleFileIO          byte = 27
	roleArtificial      byte = 31
	roleThreadCreate    byte = 32
	roleAllocate        byte = 35
)

// Types of location.
const (
	cpuThread   byte = 1
	gpuStream   byte = 2
	metricsOnly byte = 3
)

// Types of group.
const (
	allRanks  byte = 4
	someRanks byte = 5
	selfGroup byte = 6
)

// Types of a metric's values.
const (
	unsignedValue byte = 4
	doubleValue   byte = 10
)

// nothing is the reference to nothing.
const nothing = -1

const chunkSize = 256 << 10

// An archive is an OTF2 archive that a test writes. It counts in nanoseconds,
// and its communicator 0 is the world.
type archive struct {
	big     bool
	defs    *recordFile
	files   map[string]*recordFile
	texts   map[string]int
	regions map[string]int
}

type recordFile struct {
	data  []byte
	first int // the number of the chunk's first event
	count int
}

// A fixed field has eight bytes. An int is compressed, and a byte is itself.
type fixed uint64

// A text is the id of a string.
type text string

func locationID(rank, thread int) int { return thread<<32 | rank }

// newArchive defines a process with each number of threads, two to a node.
func newArchive(big bool, threads ...int) *archive {
	a := &archive{big: big, defs: new(recordFile), files: map[string]*recordFile{}, texts: map[string]int{}, regions: map[string]int{}}
	a.define(5, int(1e9), 0, 0)
	var ranks []any
	for rank, count := range threads {
		if ranks = append(ranks, rank); rank%2 == 0 {
			a.define(12, rank/2, text(fmt.Sprint("node", rank/2)), text("node"), nothing)
		}
		a.define(13, rank, text(fmt.Sprint("Rank ", rank)), byte(1), rank/2)
		for thread := range count {
			a.define(14, locationID(rank, thread), text(fmt.Sprint("T", thread)), byte(1), 0, rank)
		}
	}
	a.group(100, 4, ranks...)
	a.communicator(0, 5, ranks...)
	return a
}

func (a *archive) group(id int, kind byte, members ...any) {
	a.define(18, slices.Concat([]any{id, text(""), byte(0), len(members)}, members, []any{kind, mpi, 0})...)
}

func (a *archive) communicator(id int, kind byte, members ...any) {
	a.group(id, kind, members...)
	a.define(22, id, text(fmt.Sprint("comm", id)), id, nothing)
}

// region defines one at a line of a.c, unless it is known.
func (a *archive) region(name string, paradigm, role byte, line int) int {
	if _, known := a.regions[name]; !known {
		a.regions[name] = len(a.regions)
		a.define(15, a.regions[name], text(name), text(""), byte(0), text("a.c"), line, line, text(name), role, paradigm, 0)
	}
	return a.regions[name]
}

func (a *archive) encode(fields ...any) (data []byte) {
	ordered := func(b []byte) []byte {
		if a.big {
			slices.Reverse(b)
		}
		return b
	}
	for _, field := range fields {
		switch v := field.(type) {
		case byte:
			data = append(data, v)
		case string:
			data = append(append(data, v...), 0)
		case fixed:
			data = append(data, ordered(binary.LittleEndian.AppendUint64(nil, uint64(v)))...)
		case text:
			if _, known := a.texts[string(v)]; !known {
				a.texts[string(v)] = len(a.texts)
				a.define(10, a.texts[string(v)], string(v))
			}
			data = append(data, a.encode(a.texts[string(v)])...)
		case int:
			var digits []byte
			for n := uint64(v); n > 0; n >>= 8 {
				digits = append(digits, byte(n))
			}
			if v == nothing {
				data = append(data, 0xff)
			} else {
				data = append(append(data, byte(len(digits))), ordered(digits)...)
			}
		}
	}
	return data
}

func (a *archive) flag() byte { return map[bool]byte{false: 0x42, true: 0x23}[a.big] }

func (a *archive) add(f *recordFile, record []byte) {
	if used := len(f.data) % chunkSize; used+len(record)+2 > chunkSize {
		f.data = append(f.data, make([]byte, chunkSize-used)...)
	}
	if len(f.data)%chunkSize == 0 {
		f.first = f.count + 1
		f.data = append(f.data, a.encode(byte(3), a.flag(), fixed(f.first), fixed(0))...)
	}
	f.count++
	copy(f.data[len(f.data)/chunkSize*chunkSize+10:], a.encode(fixed(f.count)))
	f.data = append(f.data, record...)
}

func (a *archive) framed(kind byte, fields ...any) []byte {
	payload := a.encode(fields...)
	if len(payload) >= 255 {
		return append(a.encode(kind, byte(255), fixed(len(payload))), payload...)
	}
	return append([]byte{kind, byte(len(payload))}, payload...)
}

func (a *archive) define(kind byte, fields ...any) { a.add(a.defs, a.framed(kind, fields...)) }

func (a *archive) file(location int, suffix string) *recordFile {
	name := fmt.Sprint("t/", location, suffix)
	if a.files[name] == nil {
		a.files[name] = new(recordFile)
	}
	return a.files[name]
}

func (a *archive) defineLocally(location int, kind byte, fields ...any) {
	a.add(a.file(location, ".def"), a.framed(kind, fields...))
}

func (a *archive) event(location, time int, kind byte, fields ...any) {
	record := a.framed(kind, fields...)
	if slices.Contains([]byte{evEnter, evLeave, evIsendDone, evPost, evCancel}, kind) {
		record = slices.Delete(record, 1, 2)
	}
	a.add(a.file(location, ".evt"), append(a.encode(byte(5), fixed(time)), record...))
}

// call writes an MPI call of 10 ns, with an event in its middle.
func (a *archive) call(location, time int, name string, kind byte, fields ...any) {
	region := a.region(name, mpi, 0, 0)
	a.event(location, time, evEnter, region)
	a.event(location, time+5, kind, fields...)
	a.event(location, time+10, evLeave, region)
}

// visit writes the entry and the exit of a region.
func (a *archive) visit(location, begin, end, region int) {
	a.event(location, begin, evEnter, region)
	a.event(location, end, evLeave, region)
}

func (a *archive) fileSystem() fstest.MapFS {
	ended := func(f *recordFile) *fstest.MapFile { return &fstest.MapFile{Data: append(slices.Clip(f.data), 2, 1)} }
	files := fstest.MapFS{"t.def": ended(a.defs), "t.otf2": {Data: a.encode(
		byte(3), a.flag(), "OTF2", byte(1), byte(2), byte(3), byte(0), byte(0), fixed(chunkSize), fixed(chunkSize),
		byte(1), byte(1), fixed(0), fixed(0), "", "test", "")}}
	for name, f := range a.files {
		files[name] = ended(f)
	}
	return files
}

func (a *archive) open(t testing.TB) *trace.Trace {
	t.Helper()
	tr, err := parser.OpenFS(t.Context(), a.fileSystem(), "t.otf2", parser.Options{})
	check(t, err)
	return tr
}
