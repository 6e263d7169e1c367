package chrome

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/prvlens/prvlens/parser/internal/capture"
)

// unnumbered is the ID of a process or thread that has a word for its id. It puts that after the others.
const unnumbered = math.MaxInt64

// A process is what has one pid. The number 2 and the string "2" are the same.
type process struct {
	*capture.Process
	pid      string
	tracks   map[string]*track // by tid
	counters *capture.Row      // nil until it has a sample
}

// A track is what has one pid and tid.
type track struct {
	process *process
	tid     string
	number  uint32 // in its file
	thread  *capture.Row
	stream  *capture.Row // of its last work, or nil
}

// tracks finds the rows of events.
type tracks struct {
	file      *capture.File
	all       []*track
	last      *track
	processes map[string]*process
	streams   map[streamKey]*capture.Row
	counters  []*capture.Row
}

type streamKey struct{ device, stream int64 }

func (ts *tracks) of(e *event) *track {
	if t := ts.last; t != nil && t.tid == string(e.tid) && t.process.pid == string(e.pid) {
		return t
	}
	p := ts.processes[string(e.pid)]
	if p == nil {
		p = ts.addProcess(string(e.pid))
	}
	ts.last = p.tracks[string(e.tid)]
	if ts.last == nil {
		ts.last = ts.addTrack(p, string(e.tid))
	}
	return ts.last
}

// idOf returns the number of a pid or tid, or else the name that it is.
func idOf(text, ifEmpty string) (id int64, name string) {
	if id, isNumber := integer([]byte(text)); isNumber {
		return id, ""
	}
	return unnumbered, cmp.Or(text, ifEmpty)
}

func (ts *tracks) addProcess(pid string) *process {
	id, name := idOf(pid, "process")
	p := &process{Process: ts.file.NewProcess(id), pid: pid, tracks: map[string]*track{}}
	p.Name = name
	ts.processes[pid] = p
	return p
}

func (ts *tracks) addTrack(p *process, tid string) *track {
	id, name := idOf(tid, "thread")
	t := &track{process: p, tid: tid, number: uint32(len(ts.all)), thread: ts.file.NewThread(p.Process, id)}
	t.thread.Name = name
	t.thread.IsFirst = tid == p.pid
	p.tracks[tid] = t
	ts.all = append(ts.all, t)
	return t
}

// streamOf returns the row of a work. Its args name that, or else its pid and tid, as in 0 and "stream 7".
func (ts *tracks) streamOf(e *event) *capture.Row {
	const maxDevice = 1 << 10 // A larger pid is that of a host's process.
	t := ts.of(e)
	key := streamKey{device: e.device, stream: e.stream}
	if !e.hasDevice {
		key.device = t.process.ID
	}
	if key.device < 0 || key.device > maxDevice {
		key.device = 0
	}
	if !e.hasStream {
		key.stream = integerOrZero(bytes.TrimSpace(bytes.TrimPrefix(e.tid, []byte("stream"))))
	}
	if t.stream == nil || key != (streamKey{device: int64(t.stream.Device), stream: t.stream.ID}) {
		if ts.streams[key] == nil {
			ts.streams[key] = ts.file.NewStream(t.process.Process, int(key.device), key.stream)
		}
		t.stream = ts.streams[key]
	}
	return t.stream
}

func (ts *tracks) countersOf(t *track) *capture.Row {
	p := t.process
	if p.counters == nil {
		p.counters = ts.file.NewCounters(p.Process)
		ts.counters = append(ts.counters, p.counters)
	}
	return p.counters
}

// name takes the name of a process or a thread from an event of metadata.
func (ts *tracks) name(e *event) {
	var name string
	for key, value := range members(e.args) {
		if string(key) == "name" {
			name = strings.TrimSpace(textOf(value))
		}
	}
	if name == "" {
		return
	}
	switch string(e.name) {
	case "process_name":
		p := ts.of(e).process
		p.Name = withID("process", p.pid, name)
	case "thread_name":
		t := ts.of(e)
		t.thread.Name = withID("thread", t.tid, name)
	}
}

// withID returns a name in Kineto's form, "thread 12 (python)", since many processes and threads have the same.
func withID(kind, id, name string) string {
	prefix := strings.TrimSpace(kind + " " + id)
	switch {
	case name == id:
		return prefix
	case strings.HasPrefix(name, prefix+" ("):
		return name
	}
	return fmt.Sprintf("%s (%s)", prefix, name)
}

// join gives all rows to one process.
func (ts *tracks) join(p *capture.Process) {
	for _, t := range ts.all {
		t.thread.Process = p
	}
	for _, row := range ts.streams {
		row.Process = p
	}
	for _, row := range ts.counters {
		row.Process = p
	}
}
