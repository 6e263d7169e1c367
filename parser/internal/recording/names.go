package recording

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/symbols"
	"github.com/prvlens/prvlens/parser/internal/emit"
)

// names gives the addresses of a job their functions and lines.
type names struct {
	functions, lines *emit.Numbering
	modules          map[raw.Module]*module

	levels   int             // of the deepest stack
	hasLines bool            // for any address
	changed  map[string]bool // the paths of the modules that cannot be read as they were
}

// An owner says whose code a module is.
type owner uint8

const (
	program owner = iota
	system
	mpiLibrary
	threadRuntime // OpenMP's, or the recorder itself
)

var isCLibrary = regexp.MustCompile(`^(lib(c|pthread|dl|rt)[.-]|ld-|\[vdso\])`).MatchString

func ownerOf(name string) owner {
	switch {
	case isCLibrary(name):
		return system
	case symbols.IsMPILibrary(name):
		return mpiLibrary
	case symbols.IsOpenMPLibrary(name), strings.HasPrefix(name, symbols.RecorderLibrary):
		return threadRuntime
	}
	return program
}

type module struct {
	raw.Module
	name   string
	owner  owner
	table  *symbols.Table // nil if it has no names
	isRead bool
	frames map[uint64][]symbols.Frame
}

func newNames() *names {
	return &names{
		functions: emit.NewNumbering(extrae.FirstFunction), lines: emit.NewNumbering(extrae.FirstFunction),
		modules: map[raw.Module]*module{}, changed: map[string]bool{},
	}
}

// noModule stands for code that has no file, such as a just-in-time compiler makes.
var noModule = raw.Module{Path: "[generated code]"}

func (n *names) moduleOf(frame raw.Node) *module {
	key := noModule
	if frame.Module != nil {
		key = *frame.Module
	}
	m := n.modules[key]
	if m == nil {
		m = &module{Module: key, name: path.Base(key.Path), frames: map[uint64][]symbols.Frame{}}
		m.owner = ownerOf(m.name)
		n.modules[key] = m
	}
	return m
}

// hasMPILibrary reports whether any stack so far has a frame in MPI.
func (n *names) hasMPILibrary() bool {
	for _, m := range n.modules {
		if m.owner == mpiLibrary {
			return true
		}
	}
	return false
}

// tableOf returns a module's names, or nil.
func (n *names) tableOf(m *module) *symbols.Table {
	if m.isRead || !path.IsAbs(m.Path) {
		return m.table
	}
	m.isRead = true
	m.table = symbols.OpenUnchanged(m.Path, m.Size, m.Modified)
	if m.table == nil && m.owner == program {
		n.changed[m.Path] = true
	}
	return m.table
}

// framesAt returns the functions at the address of a frame, the innermost first, or none.
func (n *names) framesAt(frame raw.Node) []symbols.Frame {
	m := n.moduleOf(frame)
	frames, known := m.frames[frame.Address]
	if table := n.tableOf(m); !known && table != nil {
		frames = table.Frames(frame.Address)
		for len(frames) > 1 && symbols.IsLibraryHeader(frames[0].File) {
			frames = frames[1:]
		}
		if m.owner == system && len(frames) > 0 { // Its source is not the user's, even where its lines are known.
			frames = []symbols.Frame{{Function: frames[len(frames)-1].Function}}
		}
		m.frames[frame.Address] = frames
	}
	return frames
}

// nameless returns what stands for the function of a frame that has no name. The address tells one call from another.
func (n *names) nameless(frame raw.Node) symbols.Frame {
	if frame.Module == nil {
		return symbols.Frame{Function: noModule.Path}
	}
	return symbols.Frame{Function: fmt.Sprintf("%s+%#x", n.moduleOf(frame).name, frame.Address)}
}

// functionAt returns the function that begins at the address of a frame.
func (n *names) functionAt(frame raw.Node) symbols.Frame {
	if table := n.tableOf(n.moduleOf(frame)); table != nil {
		if function, found := table.Function(frame.Address); found {
			return function
		}
	}
	return n.nameless(frame)
}

// A stack is the program's part of a recorded one, from its innermost frame.
type stack struct {
	frames []symbols.Frame
	// inRuntime is set if it was recorded inside a runtime, and inTeam if a runtime has called its outermost frame.
	inRuntime, inTeam bool
}

// stackOf returns the stack that ends at a node. That of a sample ends where the thread was, and not at a call.
func (n *names) stackOf(nodes []raw.Node, innermost int, isSample bool) (s stack) {
	const maxFrames = 256
	var path []raw.Node
	for i := innermost; i != 0 && len(path) < maxFrames; i = nodes[i].Parent {
		path = append(path, nodes[i])
	}
	is := func(frame raw.Node, some ...owner) bool { return slices.Contains(some, n.moduleOf(frame).owner) }
	inner := []owner{system, threadRuntime}
	if !isSample {
		inner = append(inner, mpiLibrary)
	}
	// The frames of a runtime go, with those of the system that it has called.
	first := 0
	for i := 0; i < len(path) && is(path[i], inner...); i++ {
		if !is(path[i], system) {
			first = i + 1
		}
	}
	s.inRuntime = first > 0
	path = path[first:]
	if end := slices.IndexFunc(path, func(frame raw.Node) bool { return is(frame, threadRuntime) }); end >= 0 {
		path = path[:end]
		s.inTeam = true
	} else {
		path = path[:n.startOfProgram(path)]
	}
	for i, frame := range path {
		switch frames := n.framesAt(frame); {
		case len(frames) > 0:
			s.frames = append(s.frames, frames...)
		case isSample && i == 0 && !s.inRuntime:
			s.frames = append(s.frames, symbols.Frame{Function: n.moduleOf(frame).name})
		default:
			s.frames = append(s.frames, n.nameless(frame))
		}
	}
	return s
}

// startOfProgram returns the length of a path without the system's code that has called main.
func (n *names) startOfProgram(path []raw.Node) int {
	isSystem := func(i int) bool { return i > 0 && n.moduleOf(path[i]).owner == system }
	end := len(path)
	if !isSystem(end-1) && isSystem(end-2) {
		end-- // That is _start.
	}
	for isSystem(end - 1) {
		end--
	}
	return end
}

// isOutlined matches the functions that compilers make of a region or a task.
var isOutlined = regexp.MustCompile(`\._omp_fn\.\d|omp_outlined|omp_task_entry`).MatchString

// within renames the outermost frames to the region or the task that the thread is in, so that
// the two are seen to be one. Clang makes several functions of each, all without a useful name.
func (s stack) within(name string) []symbols.Frame {
	if !s.inTeam || name == "" || len(s.frames) == 0 {
		return s.frames
	}
	last := slices.IndexFunc(s.frames, func(f symbols.Frame) bool { return isOutlined(f.Function) })
	if last < 0 {
		last = len(s.frames) - 1
	}
	frames := slices.Clone(s.frames[:last+1])
	frames[last].Function = name
	return frames
}

// valuesOf returns the values of a frame's function and line. That of an unknown line is 0.
func (n *names) valuesOf(f symbols.Frame) (function, line int64) {
	n.hasLines = n.hasLines || f.File != ""
	if f.File != "" && f.Line > 0 { // An optimiser gives line 0 to code that it has merged from several lines.
		line = n.lines.Of(fmt.Sprintf("%s:%d [%s:%d]", path.Base(f.File), f.Line, f.File, f.Line))
	}
	return n.functions.Of(f.Function), line
}

// pairsOf returns some frames as the types and values of events, with the types that follow two given ones.
func (n *names) pairsOf(frames []symbols.Frame, functionType, lineType int64) (pairs []int64) {
	const maxLevels = 96 // Extrae has types for 99.
	frames = frames[:min(len(frames), maxLevels)]
	n.levels = max(n.levels, len(frames))
	for level, f := range frames {
		function, line := n.valuesOf(f)
		pairs = append(pairs, functionType+int64(level), function)
		if line != 0 {
			pairs = append(pairs, lineType+int64(level), line)
		}
	}
	return pairs
}
