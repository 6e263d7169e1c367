package nsys

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// These are the values of eventType that are read.
const (
	markEvent   = 34
	threadEvent = 39
	nestedRange = 59
	freeRange   = 60
	domainEvent = 75
)

// These domains are not the program's own.
const (
	mpiDomain  = "MPI"
	ncclDomain = "NCCL"
)

// A domainID is a domain as one process numbers it. The default domain is 0.
type domainID struct{ process, domain int64 }

// An annotation is a row of NVTX's table.
type annotation struct {
	start, end, kind, thread, endThread, domain, category int64
	text, payload                                         []byte
}

// A rangeReader reads what a program and its libraries have marked with NVTX.
type rangeReader struct {
	*reader
	domains map[domainID]string
	types   map[string]uint32
	nccl    ncclReader
	steps   capture.StepFinder
	late    int
}

// scanAnnotations visits the rows that meet a condition.
func (r *reader) scanAnnotations(where string, visit func(*annotation)) {
	var a annotation
	var textID, payloadID int64
	var registered []byte
	columns := []sqlite.Column{
		sqlite.Int("start", &a.start), sqlite.Int("end", &a.end), sqlite.Int("eventType", &a.kind),
		sqlite.IntOr("globalTid", &a.thread, 0), sqlite.IntOr("endGlobalTid", &a.endThread, 0),
		sqlite.IntOr("domainId", &a.domain, 0), sqlite.IntOr("category", &a.category, 0),
		sqlite.Text("text", &a.text), sqlite.IntOr("textId", &textID, -1),
		sqlite.Text("jsonText", &a.payload), sqlite.IntOr("jsonTextId", &payloadID, -1),
	}
	r.db.Select(sqlite.Query{Table: rangeTable, Where: where}, columns, func() {
		if len(a.text) == 0 {
			registered = append(registered[:0], r.texts[textID]...)
			a.text = registered
		}
		if len(a.payload) == 0 && payloadID >= 0 {
			a.payload = []byte(r.texts[payloadID])
		}
		visit(&a)
	})
}

func (r *reader) readRanges() {
	ranges := &rangeReader{reader: r, domains: map[domainID]string{}, nccl: newNCCLReader(r.file), steps: capture.StepFinder{}}
	r.scanAnnotations(fmt.Sprintf("eventType IN (%d, %d)", threadEvent, domainEvent), ranges.define)
	var own []string
	for _, name := range ranges.domains {
		if name != mpiDomain && name != ncclDomain && name != "" {
			own = append(own, name)
		}
	}
	ranges.types = r.file.RangeTypes(own)
	r.scanAnnotations("", ranges.add)
	ranges.steps.Finish(r.file)
	if ranges.late > 0 {
		r.file.Warn(0, "NVTX ranges that begin long after the recording has ended are left out: %d", ranges.late)
	}
}

var rankName = regexp.MustCompile(`^MPI Rank (\d{1,9})$`)

// define takes the name of a domain or a thread.
func (r *rangeReader) define(a *annotation) {
	if a.kind == domainEvent {
		r.domains[domainID{processOf(a.thread), a.domain}] = string(a.text)
		return
	}
	match := rankName.FindSubmatch(a.text)
	if match == nil {
		r.threadNames[a.thread] = string(a.text)
		return
	}
	r.process(a.thread).mpiRank, _ = strconv.Atoi(string(match[1])) // The pattern takes only numbers that fit.
}

var ncclCall = regexp.MustCompile(`^nccl[A-Z]`)

// domainOf returns the name of an annotation's domain. A recording that was cut may lack that.
func (r *rangeReader) domainOf(a *annotation) string {
	if a.domain == 0 {
		return ""
	}
	name, isNamed := r.domains[domainID{processOf(a.thread), a.domain}]
	if !isNamed && ncclCall.Match(a.text) {
		return ncclDomain
	}
	return name
}

// isLate reports whether a time cannot be one of the recording. Nsight Systems
// may leave the time of a range that is never closed on another clock.
func (r *rangeReader) isLate(start int64) bool {
	return r.duration > 0 && start/2 > r.duration+int64(time.Second)
}

func (r *rangeReader) add(a *annotation) {
	switch {
	case a.kind != markEvent && a.kind != nestedRange && a.kind != freeRange:
	case r.isLate(a.start):
		r.late++
	case a.kind == markEvent:
		r.file.AddInstant(capture.Place{Row: r.thread(a.thread), Time: a.start}, r.file.Name(a.text), r.argumentsOf(a, nil))
	default:
		r.addRange(a)
	}
}

func (r *rangeReader) addRange(a *annotation) {
	domain := r.domainOf(a)
	s := capture.Slice{Row: r.thread(a.thread), Begin: a.start, End: r.endOf(a.start, a.end)}
	if domain == mpiDomain && emit.IsMPI(string(a.text), true) {
		r.mpi.addRange(s, string(a.text))
		return
	}
	name, details := capture.SplitRangeName(a.text)
	s.Type = cmp.Or(r.types[domain], extrae.Range)
	s.Name = r.file.Name(name)
	s.Arguments = r.argumentsOf(a, details)
	s.IsAsync = a.endThread != 0 && a.endThread != a.thread
	if domain == ncclDomain {
		s.Type = extrae.NCCLRange
		r.nccl.describe(&s, name, a.payload)
	} else if r.steps.Take(s, name) {
		return
	}
	r.file.AddSlice(s)
}

// argumentsOf returns an annotation's payload, or else its category and the sizes from its name.
func (r *rangeReader) argumentsOf(a *annotation, sizes []byte) capture.Arguments {
	const maxBytes = 64 << 10
	if len(a.payload)+len(sizes) > maxBytes {
		return 0
	}
	if bytes.HasPrefix(a.payload, []byte("{")) && json.Valid(a.payload) {
		return r.file.Arguments(a.payload)
	}
	if a.category == 0 && len(sizes) == 0 {
		return 0
	}
	object, _ := json.Marshal(struct { // These types always encode.
		Category int64  `json:"category,omitempty"`
		Sizes    string `json:"sizes,omitempty"`
	}{a.category, string(sizes)})
	return r.file.Arguments(object)
}
