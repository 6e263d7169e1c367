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
	evFlush             = 10
	evOnOff             = 11
	evEnter             = 12
	evLeave             = 13
	evSend              = 14
	evIsend             = 15
	evIsendDone         = 16
	evPost              = 17
	evRecv              = 18
	evIrecv             = 19
	evCancel            = 21
	evCollective        = 23
	evMetric            = 31
	evParameter         = 33
	evPut               = 46
	evGet               = 47
	evTransferDone      = 49
	evTransferDoneLater = 50
	evFork              = 53
	evJoin              = 54
	evTeamBegin         = 55
	evTeamEnd           = 56
	evAcquire           = 57
	evRelease           = 58
	evThreadBegin       = 63
	evThreadEnd         = 65
	evContextEnter      = 66
	evContextLeave      = 67
	evSample            = 68
	evCollectiveRequest = 85
	evCollectiveDone    = 86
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
	defWindow       = 24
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
	first int // It is the number of the chunk's first event.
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
	a.define(defClock, int(1e9), 0, 0)
	var ranks []any
	for rank, count := range threads {
		ranks = append(ranks, rank)
		if rank%2 == 0 {
			a.define(defNode, rank/2, text(fmt.Sprint("node", rank/2)), text("node"), nothing)
		}
		a.define(defProcess, rank, text(fmt.Sprint("Rank ", rank)), byte(1), rank/2)
		for thread := range count {
			a.define(defLocation, locationID(rank, thread), text(fmt.Sprint("T", thread)), cpuThread, 0, rank)
		}
	}
	a.group(100, allRanks, ranks...)
	a.communicator(0, someRanks, ranks...)
	return a
}

func (a *archive) group(id int, kind byte, members ...any) {
	a.define(defGroup, slices.Concat([]any{id, text(""), byte(0), len(members)}, members, []any{kind, mpi, 0})...)
}

func (a *archive) communicator(id int, kind byte, members ...any) {
	a.group(id, kind, members...)
	a.define(defCommunicator, id, text(fmt.Sprint("comm", id)), id, nothing)
}

// region defines a region at a line of a.c, unless it is known.
func (a *archive) region(name string, paradigm, role byte, line int) int {
	if _, known := a.regions[name]; !known {
		a.regions[name] = len(a.regions)
		a.define(defRegion, a.regions[name], text(name), text(""), byte(0), text("a.c"), line, line, text(name), role, paradigm, 0)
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
				a.define(defString, a.texts[string(v)], string(v))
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

// byteOrder returns the mark of the byte order.
func (a *archive) byteOrder() byte {
	if a.big {
		return 0x23
	}
	return 0x42
}

// add appends a record to a file, and starts a chunk if it must.
func (a *archive) add(f *recordFile, record []byte) {
	if used := len(f.data) % chunkSize; used+len(record)+2 > chunkSize {
		f.data = append(f.data, make([]byte, chunkSize-used)...)
	}
	if len(f.data)%chunkSize == 0 {
		f.first = f.count + 1
		f.data = append(f.data, a.encode(byte(3), a.byteOrder(), fixed(f.first), fixed(0))...)
	}
	f.count++
	const lastEventOffset = 10 // A chunk's header has the number of its last event here.
	chunk := f.data[len(f.data)/chunkSize*chunkSize:]
	copy(chunk[lastEventOffset:], a.encode(fixed(f.count)))
	f.data = append(f.data, record...)
}

// framed returns a record with its type and length.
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
		record = slices.Delete(record, 1, 2) // These events have no length.
	}
	a.add(a.file(location, ".evt"), append(a.encode(byte(5), fixed(time)), record...))
}

// call writes an MPI call of 10 ns, with an event in its middle.
func (a *archive) call(location, time int, name string, kind byte, fields ...any) {
	region := a.region(name, mpi, roleUnknown, 0)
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
		byte(3), a.byteOrder(), "OTF2", byte(1), byte(2), byte(3), byte(0), byte(0), fixed(chunkSize), fixed(chunkSize),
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
