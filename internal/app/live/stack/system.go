package stack

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/symbols"
)

// UnknownCallers ends a stack that could not be followed to its start.
var UnknownCallers = Frame{Function: "[callers unknown]"}

// At returns the frames of an address in a library, of which there are several if calls were
// inlined there. One without a name is called by its address. The table may be nil.
func At(names *symbols.Table, library string, address uint64) (frames Stack) {
	if names != nil {
		for _, f := range names.Frames(address) {
			frames = append(frames, Frame{Function: f.Function, File: f.File, Line: f.Line, Library: library})
		}
	}
	if len(frames) == 0 {
		return Stack{{Function: fmt.Sprintf("%s+%#x", library, address), Library: library}}
	}
	return frames
}

var isSystemLibrary = regexp.MustCompile(`^(lib(c|m|pthread|dl|rt|gcc_s|stdc\+\+|c\+\+|gfortran)[.-]|ld-|\[vdso\])`).MatchString

func (f Frame) isRecorder() bool { return strings.HasPrefix(f.Library, symbols.RecorderLibrary) }

func (f Frame) isNameless() bool { return strings.HasPrefix(f.Function, f.Library+"+0x") }

// IsOpenMP reports whether the frame is in OpenMP's runtime.
func (f Frame) IsOpenMP() bool { return symbols.IsOpenMPLibrary(f.Library) }

// IsSystem reports whether the frame is in the C library, a compiler's runtime or our recorder.
func (f Frame) IsSystem() bool { return isSystemLibrary(f.Library) || f.IsOpenMP() || f.isRecorder() }

// ForPeople returns the program's frames, after the one call of MPI or of the system that it is in.
// What has started the program or the thread is left out, as is the runtime around a parallel region.
func (s Stack) ForPeople() Stack {
	s = s.withoutStart().CutAtMPI()
	if len(s) == 0 {
		return Stack{}
	}
	call := 0
	for s[call].IsSystem() && call+1 < len(s) && s[call+1].IsSystem() {
		call++
	}
	innermost := s[call]
	if innermost.isNameless() { // Its address changes as it runs.
		innermost.Function = innermost.Library
	}
	if innermost.IsSystem() { // Its source is not the user's, even where its lines are known.
		innermost = Frame{Function: innermost.Function, Library: innermost.Library}
	}
	callers := slices.DeleteFunc(slices.Clone(s[call+1:]), func(f Frame) bool { return f.IsOpenMP() || f.isRecorder() })
	return append(Stack{innermost}, callers...)
}

// withoutStart drops the system's frames that have called main, or a thread's function.
func (s Stack) withoutStart() Stack {
	isSystem := func(i int) bool { return i > 0 && s[i].IsSystem() }
	end := len(s)
	if end > 0 && s[end-1] != UnknownCallers && !isSystem(end-1) && isSystem(end-2) && s[end-1].File == "" {
		end-- // That is _start, even if it has no name.
	}
	for isSystem(end-1) || end > 1 && s[end-1].InLibraryHeader() {
		end--
	}
	if end > 1 && s[end-1].Function == "main" && symbols.IsFortran(s[end-1].File) {
		end-- // The compiler has written that function, which calls the Fortran program.
	}
	return s[:end]
}

// Site returns the innermost frame that has a line, or else the zero frame.
func (s Stack) Site() Frame {
	for _, f := range s {
		if f.Place() != "" && !symbols.IsLibraryHeader(f.File) {
			return f
		}
	}
	return Frame{}
}

// InLibraryHeader reports whether the frame is of a template or an inline function that the system has supplied.
func (f Frame) InLibraryHeader() bool { return symbols.IsLibraryHeader(f.File) }
