// Package panics turns a bug in one computation into its error, so that the
// program and the user's views outlive it.
package panics

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Catch, when deferred, ends a panic and puts it in *err, with the line that raised it.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		*err = fmt.Errorf("a bug in prvlens, at %s: %v", origin(), cause)
	}
}

type failure struct{ error }

// Fail leaves all functions up to the next [Catch], which gets the error as it is.
func Fail(err error) { panic(failure{err}) }

func origin() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		if f, more := frames.Next(); !more || !strings.HasPrefix(f.Function, "runtime.") {
			return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(f.File)), path.Base(f.File), f.Line)
		}
	}
}
