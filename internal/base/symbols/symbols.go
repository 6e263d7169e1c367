// Package symbols finds the functions and source lines of the addresses in an executable or a library,
// and tells the files of MPI, OpenMP and the system from those of the program.
//
// It reads the debugging information where the file has some, and else its table of symbols.
// A unit of compilation is indexed once, when an address first falls in it.
package symbols

import (
	"cmp"
	"debug/elf"
	"os"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/prvlens/prvlens/internal/base/producer"
)

// A Frame is a function, at a line. Its File is empty without debugging information.
type Frame struct {
	Function string
	File     string
	Line     int
}

// A Table has the names of one file.
type Table struct {
	functions spans[string] // by their symbols
	debug     *debugInfo    // may be nil
}

// OpenUnchanged reads the names of an ELF file that still has some size and time of last change, in
// seconds since 1970. It returns nil for any other, since a file that has been built anew would give wrong names.
func OpenUnchanged(path string, size, modified int64) *Table {
	stat, err := os.Stat(path)
	if err != nil || !stat.Mode().IsRegular() || stat.Size() != size || stat.ModTime().Unix() != modified {
		return nil
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	return Read(file)
}

// Read reads the names of a file that is open, and need not stay so.
func Read(file *elf.File) *Table {
	t := &Table{functions: functionsOf(file)}
	if data, err := file.DWARF(); err == nil { // A file without it still has its symbols.
		t.debug = newDebugInfo(data)
	}
	return t
}

func symbolsOf(file *elf.File) []elf.Symbol {
	own, _ := file.Symbols() // A stripped file has only those that it exports.
	exported, _ := file.DynamicSymbols()
	return append(own, exported...)
}

func functionsOf(file *elf.File) (functions spans[string]) {
	all := symbolsOf(file)
	// Of several names for one function, the plainest stays.
	slices.SortStableFunc(all, func(a, b elf.Symbol) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(len(a.Name), len(b.Name)))
	})
	for _, s := range all {
		isNew := len(functions) == 0 || functions[len(functions)-1].begin != s.Value
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && isNew {
			functions = append(functions, span[string]{begin: s.Value, end: s.Value + s.Size, value: s.Name})
		}
	}
	return functions
}

// Frames returns the function that has an address, after those that are inlined there, the
// innermost first. It returns none if the file has no name for the address.
func (t *Table) Frames(address uint64) []Frame {
	if frames := t.debug.frames(address); len(frames) > 0 {
		return frames
	}
	if symbol, found := t.functions.at(address); found {
		return []Frame{{Function: plainName(symbol)}}
	}
	return nil
}

// Function returns the function that begins at an address, with its first line.
func (t *Table) Function(address uint64) (_ Frame, found bool) {
	frames := t.Frames(address)
	if len(frames) == 0 {
		return Frame{}, false
	}
	function := frames[len(frames)-1]
	if function.File != "" {
		function.File, function.Line = t.debug.firstLine(address)
	}
	return function, true
}

// cloneSuffix ends the names of the copies and parts that an optimiser makes of a function.
var cloneSuffix = regexp.MustCompile(`\.(constprop|isra|part|cold|lto_priv|localalias|llvm)(\.\d+)?`)

// plainName returns a function's name as its programmer would say it. One of C++ loses its
// parameters and template arguments, which may fill a page.
func plainName(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, "@") // A version follows.
	symbol = cloneSuffix.ReplaceAllString(symbol, "")
	if !strings.HasPrefix(symbol, "_Z") {
		return producer.Demangle(symbol)
	}
	mangled, _, _ := strings.Cut(symbol, ".")
	return demangle.Filter(mangled, demangle.NoParams, demangle.NoTemplateParams) + symbol[len(mangled):]
}

// A span gives a value to the addresses from begin up to end.
type span[T any] struct {
	begin, end uint64
	value      T
}

// spans are sorted by their begin, and do not overlap.
type spans[T any] []span[T]

func (s spans[T]) sort() {
	slices.SortStableFunc(s, func(a, b span[T]) int { return cmp.Compare(a.begin, b.begin) })
}

// add adds a value for each of some ranges. The linker moves those of code that it has dropped to 0.
func (s *spans[T]) add(ranges [][2]uint64, value T) {
	for _, r := range ranges {
		if r[0] != 0 && r[0] < r[1] {
			*s = append(*s, span[T]{begin: r[0], end: r[1], value: value})
		}
	}
}

func (s spans[T]) at(address uint64) (value T, found bool) {
	i := sort.Search(len(s), func(i int) bool { return s[i].begin > address }) - 1
	if i < 0 || address >= s[i].end {
		return value, false
	}
	return s[i].value, true
}
