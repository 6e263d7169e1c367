package producer

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// fullLabel returns the bracketed part of a label like "short [in full]", or
// else the whole label. Extrae shortens long names by their middle, and those
// of C++ by their end.
func fullLabel(label string) string {
	label = strings.TrimSpace(label)
	short, rest, found := strings.Cut(label, " [")
	full, closed := strings.CutSuffix(rest, "]")
	if !found || !closed {
		return label
	}
	stem, _, _ := strings.Cut(short, "..")
	if strings.Contains(full, stem) {
		return full
	}
	return label
}

// unresolved has what tracers write for an address that they could not look up.
var unresolved = map[string]bool{"Unresolved": true, "_NOT_Found": true, "??": true, "": true}

// FunctionName returns the name of a function as its programmer wrote it, and
// whether the tracer could tell it.
func FunctionName(labels *trace.Labels, eventType uint32, value int64) (name string, resolved bool) {
	label, labelled := labels.Types[eventType].Values[value]
	if !labelled {
		return fmt.Sprint("function ", value), value != 0
	}
	name = fullLabel(label)
	if unresolved[name] {
		return "Unresolved", false
	}
	return Demangle(name), value != 0
}

// pythonFrame matches a function as PyTorch's profiler names it, such as "train.py(12): step".
var pythonFrame = regexp.MustCompile(`^(.+\.py)\((\d+)\): (.+)$`)

// CutPythonFrame splits the name of a Python function from its first line. Any other name has no line.
func CutPythonFrame(name string) (function string, line Line) {
	match := pythonFrame.FindStringSubmatch(name)
	if match == nil {
		return name, Line{}
	}
	return match[3], newLine(match[1], match[2])
}

// fortranNames has the ways in which compilers join a module and its procedure:
// those of GNU, Intel, Flang and Cray.
var fortranNames = []struct {
	pattern *regexp.Regexp
	plain   string
}{
	{regexp.MustCompile(`^__(\w+?)_MOD_(\w+)(\..*)?$`), "$1::$2$3"},
	{regexp.MustCompile(`^(\w+?)_mp_(\w+?)_$`), "$1::$2"},
	{regexp.MustCompile(`^_QM([a-z0-9_]+)P([a-z0-9_]+)$`), "$1::$2"},
	{regexp.MustCompile(`^_QP([a-z0-9_]+)$`), "$1"},
	{regexp.MustCompile(`^(\w+)\$(\w+?)_$`), "$2::$1"},
	{regexp.MustCompile(`^(?:MAIN__|_QQmain)(\..*)?$`), "MAIN$1"},
}

// Demangle turns the symbol of a C++ or Fortran function into its name. It
// returns any other text as it is.
func Demangle(symbol string) string {
	if strings.HasPrefix(symbol, "_Z") {
		return demangle.Filter(symbol)
	}
	for _, name := range fortranNames {
		if name.pattern.MatchString(symbol) {
			return name.pattern.ReplaceAllString(symbol, name.plain)
		}
	}
	return symbol
}

// A Line is one of a source file. It is none if its number is 0.
type Line struct {
	File   string // without its folder
	Number int
	Folder string // where the file was when the program was built, if the trace says
}

func (l Line) String() string { return fmt.Sprintf("%s:%d", l.File, l.Number) }

var (
	// Extrae writes "24 (solve.c, program)" before 4.3.
	numberFirst = regexp.MustCompile(`^(\d+) \(([^,()]+)`)
	// From 4.3 on it writes "solve.c:24 [/path/solve.c:24, program]".
	fileFirst     = regexp.MustCompile(`^(.+?):(\d+)(?:$|[ ,])`)
	fileInBracket = regexp.MustCompile(` \[(.+?):(\d+)[,\]]`)
)

// SourceLine returns the line that a value of a type stands for.
func SourceLine(labels *trace.Labels, eventType uint32, value int64) Line {
	label := strings.TrimSpace(labels.Types[eventType].Values[value])
	if match := numberFirst.FindStringSubmatch(fullLabel(label)); match != nil {
		return newLine(match[2], match[1])
	}
	for _, pattern := range []*regexp.Regexp{fileInBracket, fileFirst} {
		if match := pattern.FindStringSubmatch(label); match != nil {
			return newLine(match[1], match[2])
		}
	}
	return Line{}
}

func newLine(file, number string) Line {
	folder, name := path.Split(strings.TrimSpace(file))
	n, err := strconv.Atoi(number)
	if err != nil || n == 0 || unresolved[name] {
		return Line{}
	}
	return Line{File: name, Number: n, Folder: folder}
}

// MPICallName returns the name of the call that a value of an MPI type enters.
func MPICallName(labels *trace.Labels, eventType uint32, value int64) string {
	if label := fullLabel(labels.Types[eventType].Values[value]); label != "" {
		return label
	}
	for _, known := range extrae.MPICalls {
		if known.Value == value && eventType >= extrae.PointToPoint {
			return known.Name
		}
	}
	return fmt.Sprint("MPI call ", value)
}
