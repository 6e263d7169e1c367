package raw

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
)

// A Stream reads the records of one file. The file is open only while a
// buffer is filled, since a job may have more threads than a process has descriptors.
type Stream struct {
	Record
	Nodes []Node
	// Damage says why the stream has ended early, or is nil.
	Damage error

	fsys    fs.FS
	path    string
	modules []*Module
	text    string // of the current record

	buffer []byte
	unread []byte // the end of buffer
	offset int64  // in the file, of the end of buffer
	atEnd  bool   // The buffer reaches the end of the file.
	done   bool

	hasHeader bool // It has been read.

	lastCommunicator, lastRequest uint64
}

const (
	maxText    = 4096
	maxRecord  = 1 + 4*binary.MaxVarintLen64 + maxText
	bufferSize = 32 << 10
	// maxNodes is as many as the recorder's tree holds, and bounds the modules too.
	maxNodes = 1 << 18
)

var streamHeader = fmt.Sprintf("prvlens stream %d\n", version)

// NewStream returns a stream before its first record.
func NewStream(fsys fs.FS, path string) *Stream {
	return &Stream{fsys: fsys, path: path, Nodes: []Node{{}}}
}

// Offset returns how many bytes have been read.
func (s *Stream) Offset() int64 { return s.offset - int64(len(s.unread)) }

// Next reads a record, and reports whether there is one. The error is that of the file system.
func (s *Stream) Next() (bool, error) {
	for !s.done {
		if len(s.unread) < maxRecord && !s.atEnd {
			if err := s.fill(); err != nil {
				return false, err
			}
			continue
		}
		at := s.Offset()
		time := s.Time
		if err := s.decode(); err != nil {
			s.Damage = fmt.Errorf("%s: byte %d: %w", s.path, at, err)
			s.Record = Record{Time: time}
		}
		s.done = s.Kind == end
		if s.Kind >= Enter {
			return true, nil
		}
	}
	s.buffer = nil
	return false, nil
}

// Resume lets a stream that has reached its end read what the job has written since.
func (s *Stream) Resume() {
	if !s.done || s.Damage != nil {
		return
	}
	s.offset = s.Offset()
	if !s.hasHeader {
		s.offset = 0
	}
	s.unread = nil
	s.atEnd = false
	s.done = false
}

func (s *Stream) fill() error {
	file, err := s.fsys.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	source, canSeek := file.(io.ReaderAt)
	if !canSeek {
		return fmt.Errorf("%s: is no regular file", s.path)
	}
	if s.buffer == nil {
		s.buffer = make([]byte, bufferSize)
	}
	kept := copy(s.buffer, s.unread)
	n, err := source.ReadAt(s.buffer[kept:], s.offset)
	if err != nil && err != io.EOF {
		return err
	}
	s.atEnd = err == io.EOF
	s.offset += int64(n)
	s.unread = s.buffer[:kept+n]
	if s.hasHeader {
		return nil
	}
	if written := bytes.TrimRight(s.unread, "\x00"); strings.HasPrefix(streamHeader, string(written)) {
		s.unread = nil // The process was killed before its first record, or the disk was full.
		s.atEnd = true
		return nil
	}
	header, rest, _ := bytes.Cut(s.unread, []byte("\n"))
	if err := checkHeader(string(header), "stream"); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	s.unread = rest
	s.hasHeader = true
	return nil
}

var errCutShort = errors.New("a record is cut short")

func (s *Stream) decode() error {
	s.Record = Record{Time: s.Time}
	if len(s.unread) == 0 || Kind(s.unread[0]) == end {
		return nil
	}
	s.Kind = Kind(s.unread[0])
	if s.Kind >= numKinds {
		return fmt.Errorf("no record has the kind %d", s.Kind)
	}
	s.unread = s.unread[1:]
	numbers := s.Numbers[:]
	for _, f := range layouts[s.Kind] {
		value, size := binary.Uvarint(s.unread)
		if size <= 0 {
			return errCutShort
		}
		s.unread = s.unread[size:]
		if f == number {
			numbers[0] = int64(min(value, math.MaxInt64))
			numbers = numbers[1:]
		} else if err := s.set(f, value); err != nil {
			return err
		}
	}
	return s.define()
}

func (s *Stream) set(f field, value uint64) error {
	switch f {
	case step:
		if value >= uint64(maxTime-s.Time) {
			return errors.New("a time is too large")
		}
		s.Time += int64(value)
	case node:
		if value >= uint64(len(s.Nodes)) {
			return fmt.Errorf("node %d is not defined", value)
		}
		s.Node = int(value)
	case communicator:
		s.lastCommunicator += uint64(Zigzag(value))
		s.Communicator = s.lastCommunicator
	case parent:
		s.lastCommunicator += uint64(Zigzag(value))
		s.Parent = s.lastCommunicator
	case request:
		s.lastRequest += uint64(Zigzag(value))
		s.Request = s.lastRequest
	case formerRequest:
		s.lastRequest += uint64(Zigzag(value))
		s.FormerRequest = s.lastRequest
	case peer:
		s.Peer = int64(value&math.MaxUint32) + NoPeer
	case tag:
		s.Tag = int64(value&math.MaxUint32) - 1
	case text:
		if value > uint64(min(maxText, len(s.unread))) {
			return errCutShort
		}
		s.text = string(s.unread[:value])
		s.unread = s.unread[value:]
	}
	return nil
}

// define keeps the module or the node of the current record, if it has one.
func (s *Stream) define() error {
	n := s.Numbers
	switch {
	case s.Kind >= Enter:
	case len(s.Nodes) > maxNodes || len(s.modules) > maxNodes:
		return fmt.Errorf("there are more than %d nodes or modules", maxNodes)
	case s.Kind == module:
		s.modules = append(s.modules, &Module{Path: s.text, Size: n[0], Modified: n[1]})
	case s.Kind == site:
		if n[0] == int64(Frame) || n[0] >= int64(numClasses) {
			return fmt.Errorf("no site has the class %d", n[0])
		}
		s.Nodes = append(s.Nodes, Node{Parent: s.Node, Class: Class(n[0]), Name: strings.ToValidUTF8(s.text, "?")})
	case n[0] > int64(len(s.modules)):
		return fmt.Errorf("module %d is not defined", n[0])
	case n[0] == 0:
		s.Nodes = append(s.Nodes, Node{Parent: s.Node})
	default:
		s.Nodes = append(s.Nodes, Node{Parent: s.Node, Module: s.modules[n[0]-1], Address: uint64(n[1])})
	}
	return nil
}
