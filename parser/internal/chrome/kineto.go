package chrome

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/parser/internal/capture"
)

// This file has what only PyTorch's profiler writes.

const stepName = "ProfilerStep"

// cycleStart returns what the head of a file says of its cycle, or nil if the file is not Kineto's or has no time there.
func cycleStart(content *bufio.Reader) *capture.CycleStart {
	d, err := openDocument(content)
	if err != nil || !d.facts.isKineto {
		return nil
	}
	head, _ := d.text.Peek(headSize) // A shorter head serves too.
	var b batch
	b.parse(head, false)
	// Kineto begins with the names of its process, or with an operator. Time 0 stands for one that it failed to take.
	first := slices.IndexFunc(b.events, func(e event) bool { return e.hasTime && e.time != 0 })
	if first < 0 {
		return nil
	}
	e := &b.events[first]
	start := &capture.CycleStart{Rank: capture.UnknownRank, Process: string(e.pid), Time: d.facts.baseTime + e.time}
	if d.facts.hasRank {
		start.Rank = d.facts.rank
	}
	return start
}

// classifyByName finds the steps and the collectives among operators and ranges, and
// returns the slice's name. Older versions give them the category of operators.
func classifyByName(s *capture.Slice, name []byte) []byte {
	hasPrefix := func(prefix string) bool { return len(name) >= len(prefix) && string(name[:len(prefix)]) == prefix }
	switch {
	case hasPrefix("gloo:"), hasPrefix("mpi:"):
		s.Type = extrae.HostCollective
	case hasPrefix("nccl:"):
		s.Type = extrae.Range
	case hasPrefix(stepName + "#"):
		if step, ok := count(name[len(stepName+"#"):]); ok {
			s.Type = extrae.Range
			s.Step = int64(step) + 1
			return name[:len(stepName)]
		}
	}
	return name
}

func (t *translator) addWork(e *event) {
	w := capture.Work{
		Row: t.tracks.streamOf(e), Begin: e.time, End: e.end(), Arguments: t.file.Arguments(e.kept),
		Correlation: e.correlation, Bytes: e.bytes, Resources: capture.Resources{Grid: e.grid, Block: e.block},
	}
	if e.category.isCopy() {
		w.Type = extrae.Copy
		w.CopyKind = t.copyKind(e)
	} else {
		w.Type = extrae.Kernel
		w.Name = t.file.Name(e.name)
	}
	if e.isCollective {
		t.takeCollective(&w, e.args)
	}
	t.file.AddWork(w)
}

// copyKind remembers the last name, since copies of one kind often follow each other.
func (t *translator) copyKind(e *event) uint32 {
	const set = "memset"
	if len(e.cat) >= len(set) && bytes.EqualFold(e.cat[len(e.cat)-len(set):], []byte(set)) {
		return extrae.MemorySet
	}
	if t.lastCopyKind == 0 || t.lastCopyName != string(e.name) {
		t.lastCopyName = string(e.name)
		t.lastCopyKind = producer.CopyKindOf(t.lastCopyName)
	}
	return t.lastCopyKind
}

// takeCollective completes a communication kernel from its args.
func (t *translator) takeCollective(w *capture.Work, args []byte) {
	var elements, elementSize int64
	var group processGroup
	var ranks []byte
	for key, value := range members(args) {
		switch string(key) {
		case "Collective name":
			w.Operation = t.file.Name(unquoted(value))
		case "In msg nelems", "Out msg nelems":
			elements = max(elements, integerOrZero(value))
		case "dtype":
			elementSize = sizeOfType(string(unquoted(value)))
		case "Group size":
			group.size, _ = count(value)
		case "Process Group Name":
			group.name = textOf(value)
		case "Process Group Ranks":
			ranks = unquoted(value)
		case "Seq":
			w.Number = max(0, integerOrZero(value))
		}
	}
	if elements <= math.MaxInt64/maxElementSize {
		w.Bytes = cmp.Or(elements*elementSize, w.Bytes)
	}
	if group.name != "" || len(ranks) > 0 {
		w.Group = t.groupOf(group, ranks)
	}
}

// groupOf returns a group, whose ranks are given as text. Groups that were split off may share a name, so that text is part of its key.
func (t *translator) groupOf(described processGroup, ranks []byte) *capture.Group {
	group := t.file.Group(described.name + " " + string(ranks))
	if _, known := t.groups[group]; !known {
		t.groups[group] = described.name
		group.Size = described.size
		group.Ranks = parseRanks(ranks)
	}
	return group
}

const maxElementSize = 16

var typeSizes = map[string]int64{
	"Bool": 1, "Byte": 1, "Char": 1, "QInt8": 1, "QUInt8": 1,
	"Short": 2, "UInt16": 2, "Half": 2, "BFloat16": 2,
	"Int": 4, "UInt32": 4, "Float": 4, "ComplexHalf": 4, "QInt32": 4,
	"Long": 8, "UInt64": 8, "Double": 8, "ComplexFloat": 8,
	"ComplexDouble": maxElementSize,
}

// sizeOfType returns the bytes of an element of a tensor, or 0 if its type is unknown.
func sizeOfType(dtype string) int64 {
	if strings.HasPrefix(dtype, "Float8") {
		return 1
	}
	return typeSizes[dtype]
}

// addMemory adds the samples of a [memory] event, and reports whether it has any.
func (t *translator) addMemory(e *event) bool {
	var deviceType, device, change int64
	var allocated, reserved []byte
	for key, value := range members(e.args) {
		switch string(key) {
		case "Device Type":
			deviceType = integerOrZero(value)
		case "Device Id":
			device = integerOrZero(value)
		case "Bytes":
			change = integerOrZero(value)
		case "Total Allocated":
			allocated = value
		case "Total Reserved":
			reserved = value
		}
	}
	track := t.tracks.of(e)
	at := e.at(t.tracks.countersOf(track))
	total, hasTotal := integer(allocated)
	switch {
	case hasTotal:
		t.file.AddSample(at, t.memoryName(deviceType, device, "allocated"), float64(total))
	case change != 0:
		// Old files have no totals, and lack what was allocated before the profiler began.
		t.marks.addChange(track, e.time, t.memoryName(deviceType, device, "allocated since the start"), change)
	default:
		return false
	}
	if total, ok := integer(reserved); ok && deviceType != hostDeviceType {
		t.file.AddSample(at, t.memoryName(deviceType, device, "reserved"), float64(total))
	}
	return true
}

const hostDeviceType = 0

func (t *translator) memoryName(deviceType, device int64, quantity string) capture.Name {
	if deviceType == hostDeviceType {
		t.label = append(t.label[:0], "CPU"...)
	} else {
		t.label = append(t.label[:0], "GPU "...)
		t.label = strconv.AppendInt(t.label, device, 10)
	}
	t.label = append(t.label, " memory "...)
	t.label = append(t.label, quantity...)
	t.label = append(t.label, " (bytes)"...)
	return t.file.Name(t.label)
}

// finishKineto makes the file one rank, although each of its devices has a pid of its own.
func (t *translator) finishKineto() {
	p := t.file.NewProcess(0)
	if t.facts.hasRank {
		p.Rank = t.facts.rank
	}
	t.tracks.join(p)
	t.file.WorldSize = t.facts.worldSize

	configured := t.facts.groups
	for group, name := range t.groups {
		i := slices.IndexFunc(configured, func(g processGroup) bool { return g.name == name })
		if i >= 0 && group.Ranks == nil {
			group.Ranks = configured[i].ranks
			group.Size = cmp.Or(group.Size, configured[i].size)
		}
	}
	if len(configured) == 1 {
		only := configured[0]
		t.file.OnlyGroup = t.groupOf(only, []byte(strings.ReplaceAll(fmt.Sprint(only.ranks), " ", ", ")))
	}
}
