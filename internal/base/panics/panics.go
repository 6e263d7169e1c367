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
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a bug in prvlens, at %s: %v", origin(), cause)
	}
}

func origin() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		if f, more := frames.Next(); !more || !strings.HasPrefix(f.Function, "runtime.") {
			return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(f.File)), path.Base(f.File), f.Line)
		}
	}
}
