package stack

import (
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/symbols"
)

var (
	// isCName matches the names of C's binding, which the standard keeps from programs. Fortran's
	// are not enough to tell MPI by, since a program may well have a subroutine mpi_exchange.
	isCName = regexp.MustCompile(`^P?MPIX?_[A-Z][a-z][a-z0-9_]*$`).MatchString
	// bindingName matches, in lower case, what any binding calls a function, such as pmpi_recv_f08ts_.
	bindingName = regexp.MustCompile(`^(?:\w+::)?(?:p?mpi_([a-z]\w*?)(?:_f08(?:ts)?(?:_large)?)?_*|ompi_(\w+)_f)$`)
)

func (f Frame) isMPI() bool { return symbols.IsMPILibrary(f.Library) || isCName(f.Function) }

// InMPI reports whether any frame is MPI's.
func (s Stack) InMPI() bool { return slices.ContainsFunc(s, Frame.isMPI) }

// CutAtMPI returns the stack from the program's call of MPI outwards, with that call under the name
// that C gives it. What lies within is a polling loop, which would tell apart ranks that wait alike.
func (s Stack) CutAtMPI() Stack {
	for i, frame := range slices.Backward(s) {
		if frame.isMPI() {
			call := Frame{Function: callName(s[:i+1]), Library: frame.Library}
			return append(Stack{call}, s[i+1:]...)
		}
	}
	return s
}

// callName returns the name of the outermost of MPI's functions among some frames.
func callName(inner Stack) string {
	for _, frame := range slices.Backward(inner) {
		if isCName(frame.Function) {
			return strings.TrimPrefix(frame.Function, "P")
		}
		if match := bindingName.FindStringSubmatch(strings.ToLower(frame.Function)); match != nil {
			name := match[1] + match[2]
			return "MPI_" + strings.ToUpper(name[:1]) + name[1:]
		}
	}
	return "MPI"
}
