package outfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/tracefile"
)

// An inputSet is the files that one call has protected.
type inputSet struct {
	local  []input
	remote []Stamp
}

// protected holds the inputs of the whole program, so that a writer cannot
// forget to ask about one.
var protected struct {
	sync.Mutex
	sets []*inputSet
}

// An input is a protected file or folder on this machine.
type input struct {
	name string      // as the user knows it
	path string      // absolute, with its links followed
	info fs.FileInfo // nil if the file does not exist
}

// Protect keeps every output away from some files, until release is called. A
// file need not exist yet. A folder stands for all the files directly in it.
func Protect(paths ...string) (release func()) {
	return protect(&inputSet{local: resolve(paths)})
}

// ProtectStamped is like [Protect] for the files of another machine, which may
// share a file system with this one.
func ProtectStamped(stamps []Stamp) (release func()) {
	return protect(&inputSet{remote: stamps})
}

func protect(set *inputSet) (release func()) {
	protected.Lock()
	defer protected.Unlock()
	protected.sets = append(protected.sets, set)
	return func() {
		protected.Lock()
		defer protected.Unlock()
		protected.sets = slices.DeleteFunc(protected.sets, func(other *inputSet) bool { return other == set })
	}
}

func protectedSets() []*inputSet {
	protected.Lock()
	defer protected.Unlock()
	return slices.Clone(protected.sets)
}

// resolve returns the inputs that some paths stand for.
func resolve(paths []string) []input {
	var inputs []input
	for _, path := range paths {
		in := newInput(path)
		inputs = append(inputs, in)
		if !in.isFolder() {
			continue
		}
		entries, _ := os.ReadDir(path) // a folder that cannot be listed still protects its names
		for _, entry := range entries {
			if !entry.IsDir() {
				inputs = append(inputs, newInput(filepath.Join(path, entry.Name())))
			}
		}
	}
	return inputs
}

func newInput(name string) input {
	in := input{name: name, path: followLinks(name)}
	if info, err := os.Stat(name); err == nil {
		in.info = info
	}
	return in
}

func (in input) isFolder() bool { return in.info != nil && in.info.IsDir() }
func (in input) isFile() bool   { return in.info != nil && in.info.Mode().IsRegular() }

// isAlteredBy reports whether writing a file would change what the input gives.
func (in input) isAlteredBy(output input) bool {
	switch {
	case in.isFolder():
		return Same(in.path, filepath.Dir(output.path))
	case in.isFile() && output.isFile() && os.SameFile(in.info, output.info):
		// The input may be gone by now, and a new file may have its inode.
		return Same(in.path, output.path)
	}
	return sameName(in.path, output.path)
}

// sameName reports whether two paths are one name in one folder. The file need not exist.
func sameName(a, b string) bool {
	return filepath.Base(a) == filepath.Base(b) && Same(filepath.Dir(a), filepath.Dir(b))
}

// Check returns the error with which [WriteAll] would refuse some paths, so
// that a caller can give up before long work. An output must not be a protected
// input. Nor may it be the .pcf or .row of a trace, unless that trace is among
// the paths too.
func Check(paths ...string) error {
	for _, path := range paths {
		output := newInput(path)
		if output.info != nil && !output.isFile() {
			continue // a device or a pipe holds nothing to lose
		}
		if name, found := findInput(output); found {
			return fmt.Errorf("the output %s would overwrite the input %s", path, name)
		}
		if owner, found := findOwner(output, paths); found {
			return fmt.Errorf("the output %s would change the names in the trace %s; choose another name", path, owner)
		}
	}
	return nil
}

// findInput returns the name of a protected input that an output would alter.
func findInput(output input) (name string, found bool) {
	for _, set := range protectedSets() {
		for _, in := range set.local {
			if in.isAlteredBy(output) {
				return in.name, true
			}
		}
		for _, stamp := range set.remote {
			if output.isFile() && stamp.Matches(output.stamp()) {
				return stamp.Name, true
			}
		}
	}
	return "", false
}

// findOwner returns a trace that would take an output for its .pcf or .row, and
// is not among the files that are being written.
func findOwner(output input, written []string) (trace string, found bool) {
	for _, trace := range slices.Concat(tracefile.Owners(output.name), tracefile.Owners(output.path)) {
		info, err := os.Stat(trace)
		if err != nil || info.IsDir() {
			continue
		}
		if !slices.ContainsFunc(written, func(path string) bool { return Same(path, trace) }) {
			return trace, true
		}
	}
	return "", false
}
