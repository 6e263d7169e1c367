package chrome

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/prvlens/prvlens/parser/internal/capture"
)

// otherFormats has the keys by which other JSON gives itself away.
var otherFormats = map[string]capture.Unrelated{
	"rocprofiler-sdk-tool": "is rocprofv3's own JSON, which prvlens does not read; record with --output-format rocpd, and open the .db",
}

// hasEvent reports whether the start of a list has an event. Its first may be damaged, or longer than that start.
func hasEvent(head []byte) bool {
	var b batch
	b.parse(head, false)
	if slices.ContainsFunc(b.events, isEvent) {
		return true
	}
	return len(b.events) == 0 && bytes.Contains(head, []byte(`"ph"`))
}

// hasTrace reports whether the start of a list has a whole trace in place of an event.
func hasTrace(head []byte) bool {
	beforeEvents, _, _ := bytes.Cut(head, []byte(`"ph"`))
	return !beginsWithEvent(head) && bytes.Contains(beforeEvents, []byte(`"traceEvents"`))
}

// isEvent tells an event from another object that has a ph, such as a measurement of acidity.
func isEvent(e event) bool { return 'A' <= e.phase && e.phase <= 'z' }

// beginsWithEvent reports whether the first object of a file is an event, as in a file with one on each line.
func beginsWithEvent(head []byte) bool {
	for key, value := range members(head) {
		if string(key) == "ph" {
			return len(value) == len(`"X"`) && value[0] == '"'
		}
	}
	return false
}

// isPerfetto reports whether a file begins with packets of Perfetto's protobuf. Each
// is a byte that is also a line feed, a length, and that many bytes.
func isPerfetto(head []byte) bool {
	const (
		packetTag = '\n'
		// enoughPackets rules out that text has such lengths by chance.
		enoughPackets = 3
	)
	isBinary := slices.ContainsFunc(head[:min(len(head), 64)], func(c byte) bool { return c < ' ' && !isSpace(c) })
	if !isBinary {
		return false
	}
	for range enoughPackets {
		if head[0] != packetTag {
			return false
		}
		length, size := binary.Uvarint(head[1:])
		if size <= 0 {
			return false
		}
		if length >= uint64(len(head)-1-size) {
			return true
		}
		head = head[1+size+int(length):]
	}
	return true
}
