package otf2

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// A Kind is the type of an event's record.
type Kind byte

// The kinds of event that are decoded. Others come with only their kind and time.
const (
	End                Kind = endOfData
	BufferFlush        Kind = 10
	MeasurementOnOff   Kind = 11
	Enter              Kind = 12
	Leave              Kind = 13
	Send               Kind = 14
	Isend              Kind = 15
	IsendComplete      Kind = 16
	IrecvRequest       Kind = 17
	Recv               Kind = 18
	Irecv              Kind = 19
	RequestCancelled   Kind = 21
	CollectiveEnd      Kind = 23
	Metric             Kind = 31
	ParameterInt       Kind = 33
	ParameterUnsigned  Kind = 34
	Put                Kind = 46
	Get                Kind = 47
	TransferComplete   Kind = 49
	Fork               Kind = 53
	Join               Kind = 54
	TeamBegin          Kind = 55
	TeamEnd            Kind = 56
	AcquireLock        Kind = 57
	ReleaseLock        Kind = 58
	ThreadBegin        Kind = 63
	ThreadEnd          Kind = 65
	ContextEnter       Kind = 66
	ContextLeave       Kind = 67
	ContextSample      Kind = 68
	CollectiveRequest  Kind = 85
	CollectiveComplete Kind = 86
)

// The kinds of event that are only skipped or replaced.
const (
	requestTest     Kind = 20
	oldFork         Kind = 24
	oldJoin         Kind = 25
	oldAcquireLock  Kind = 26
	oldReleaseLock  Kind = 27
	oldTaskCreate   Kind = 28
	oldTaskSwitch   Kind = 29
	oldTaskComplete Kind = 30
	parameterText   Kind = 32
	atomicOperation Kind = 48
	laterComplete   Kind = 50 // It ends a transfer that did not block.
	firstFileEvent  Kind = 69
	lastFileEvent   Kind = 82
)

// replacedBy has the successors of the OpenMP events of OTF2 1.0 and 1.1.
var replacedBy = map[Kind]Kind{oldFork: Fork, oldJoin: Join, oldAcquireLock: AcquireLock, oldReleaseLock: ReleaseLock}

// Topic names the measurement that is lost with the events of a kind that is not decoded, or is "".
func (k Kind) Topic() string {
	switch {
	case k == parameterText:
		return "text parameters"
	case k == Put, k == Get, k == atomicOperation:
		return "one-sided transfers"
	case firstFileEvent <= k && k <= lastFileEvent:
		return "file operations"
	}
	return ""
}

// These are the operations of collectives that the translation tells apart.
const (
	BarrierOperation = 0
	// Operations from FirstManagingOperation on create and free handles, and move no data.
	FirstManagingOperation = 17
)

// RootIsSelf is the root that the root itself records on an intercommunicator.
const RootIsSelf = Undefined - 1

// An Event is one record of a location. Only the fields of its kind are meaningful.
// Ids and times are global, not the location's own.
type Event struct {
	Kind Kind
	Time uint64 // Time is in ticks.

	ID        uint32 // ID names a region, context, communicator, window, metric or parameter.
	Peer, Tag uint32 // The peer of a collective is its root.
	Request   uint64 // Request also ties a transfer to its completion.

	Bytes, Received uint64
	Operation       byte // Operation says which collective ends.
	Paradigm        Paradigm
	Off             bool
	Until           uint64   // Until is the end of a flush.
	Values          []uint64 // Values holds the raw bits of each value.
}

// A Stream reads the events of one location.
type Stream struct {
	// Event is the event that was last read.
	Event

	// HasDefinitions reports whether the location has a file of local definitions.
	HasDefinitions bool

	local
	file    *file
	hasTime bool
}

// Stream reads a location's definitions and its first event.
func (a *Archive) Stream(ctx context.Context, l *Location) (*Stream, error) {
	const allWindows = 64 << 20 // The windows of all locations share this many bytes.
	eventsName, definitionsName := a.Files(l)
	s := new(Stream)
	definitions, err := a.open(definitionsName, a.defChunk, maxWindow)
	if err == nil {
		s.HasDefinitions = true
		err = definitions.each(ctx, s.add)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	window := max(minWindow, min(maxWindow, allWindows/len(a.Locations)))
	s.file, err = a.open(eventsName, a.eventChunk, window)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && l.Events == 0:
		s.Kind = End
		return s, nil
	case missing:
		return nil, fmt.Errorf("%s: %s is missing; an archive is its whole folder", a.Path, eventsName)
	case err != nil:
		return nil, err
	}
	s.file.isEvents = true
	return s, s.Next()
}

// Fork returns a stream that reads on from the same event, and leaves this one
// where it is. It is valid until this one reads another event.
func (s *Stream) Fork() *Stream {
	file := *s.file
	file.sharesWindow = true
	fork := *s
	fork.file = &file
	fork.Values = nil
	return &fork
}

// Offset returns how many bytes of events have been read.
func (s *Stream) Offset() int64 {
	switch {
	case s.file == nil:
		return 0
	case s.Kind == End:
		return s.file.size
	}
	return s.file.at
}

// Damaged returns an error that tells where the last event is.
func (s *Stream) Damaged(format string, args ...any) error { return s.file.damaged(format, args...) }

// Next reads an event. After the last comes one of the kind [End].
func (s *Stream) Next() error {
	var f fields
	for {
		kind, err := s.file.next(&f)
		switch {
		case err != nil:
			return err
		case kind == timestamp:
			s.Time = s.correct(f.fixed(8))
			s.hasTime = true
		case kind == endOfData:
			s.Kind = End
			s.file.window = nil
			return nil
		case !s.hasTime:
			return s.Damaged("an event has no time")
		case kind != attributes:
			s.decode(Kind(kind), &f)
			if f.failed {
				return s.file.malformed(kind)
			}
			return nil
		}
	}
}

func (s *Stream) decode(kind Kind, f *fields) {
	s.Kind = kind
	switch kind {
	case Enter, Leave:
		s.ID = s.global(regionIDs, f.uint32())
	case Send, Recv, Isend, Irecv:
		s.Peer = f.uint32()
		s.ID = s.global(communicatorIDs, f.uint32())
		s.Tag = f.uint32()
		s.Bytes = f.uint64()
		if kind == Isend || kind == Irecv {
			s.Request = f.uint64()
		}
	case IsendComplete, IrecvRequest, RequestCancelled, CollectiveRequest:
		s.Request = f.uint64()
	case CollectiveEnd, CollectiveComplete:
		s.Operation = f.byte()
		s.ID = s.global(communicatorIDs, f.uint32())
		s.Peer = f.uint32()
		s.Bytes = f.uint64()
		s.Received = f.uint64()
		if kind == CollectiveComplete {
			s.Request = f.uint64()
		}
	case Put, Get:
		s.ID = s.global(windowIDs, f.uint32())
		s.Peer = f.uint32()
		s.Bytes = f.uint64()
		s.Request = f.uint64()
	case TransferComplete, laterComplete:
		s.Kind = TransferComplete
		s.ID = s.global(windowIDs, f.uint32())
		s.Request = f.uint64()
	case Metric:
		s.ID = s.global(metricIDs, f.uint32())
		s.Values = s.Values[:0]
		for range f.byte() {
			f.byte() // Skip the value's type, which the definition has too.
			s.Values = append(s.Values, f.uint64())
		}
	case ParameterInt, ParameterUnsigned:
		s.ID = s.global(parameterIDs, f.uint32())
		s.Values = append(s.Values[:0], f.uint64())
	case ContextEnter, ContextLeave, ContextSample:
		s.ID = s.global(contextIDs, f.uint32())
	case Fork, Join, AcquireLock, ReleaseLock:
		s.Paradigm = Paradigm(f.byte())
	case BufferFlush:
		s.Until = s.correct(f.fixed(8))
	case MeasurementOnOff:
		const off = 2
		s.Off = f.byte() == off
	default:
		if successor, old := replacedBy[kind]; old {
			s.Kind = successor
			s.Paradigm = OpenMP
		}
	}
}
