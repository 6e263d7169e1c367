package engine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/wire"
)

// revision must grow when the encoding or the meaning of a value changes. A
// change of the questions or their types is noticed without it.
const revision = 1

// protocol returns a digest of all that two ends must agree on.
func protocol() (string, error) {
	digest := sha256.New()
	var problems error
	types := []reflect.Type{reflect.TypeFor[statusMessage]()}
	for _, name := range slices.Sorted(maps.Keys(declarations)) {
		_, _ = fmt.Fprintln(digest, revision, name)
		types = append(types, declarations[name].question, declarations[name].answer)
	}
	for _, t := range types {
		text, err := wire.Describe(t)
		_, _ = fmt.Fprintln(digest, text)
		problems = errors.Join(problems, err)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:6]), problems
}

// Build describes this program to another.
var Build = sync.OnceValue(func() remote.Build {
	b := remote.Build{Version: "(devel)"}
	b.Protocol, _ = protocol() // a question that is not plain fails when it is asked, and in the tests
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		b.Version = info.Main.Version
	}
	return b
})
