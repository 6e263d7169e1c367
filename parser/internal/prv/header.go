package prv

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// maxObjects bounds the objects of a level, so that a slip in the header is
// an error and does not exhaust the memory.
const maxObjects = store.MaxThreads

var (
	// The date is free text with colons, so it is cut off first.
	headerStart = regexp.MustCompile(`^(?i:#paraver)([^)]*)\)`)

	// A header that goes on with a record has swallowed the lines after it.
	swallowedLine = regexp.MustCompile(`\r\s*[1-3cC]:`)

	leadingInteger = regexp.MustCompile(`^\s*[-+]?\d+`)
	leadingReal    = regexp.MustCompile(`^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`)

	// A count of communicators stands alone before the next application's number
	// of tasks, which a parenthesis follows.
	countBetweenApplications = regexp.MustCompile(`^\s*(\d+)\s*[:,](\s*\d+\D*\()`)
)

var errNewFormat = errors.New(`the trace is in Paraver's experimental "new format", which cannot be read`)

// parseHeader reads
//
//	#Paraver (DATE):END[_UNIT]:RESOURCES:NAPPL:APPL[,APPL]...[,NCOMM]
//
// into info and returns the number of communicators that it announces.
//
// Producers test their headers only against Paraver, so this is as lenient. A
// field reaches up to the punctuation that must end it, and only the number at
// its start counts. Any character may follow a closing parenthesis.
func parseHeader(line string, info *trace.Info) (communicators int, err error) {
	start := headerStart.FindStringSubmatch(line)
	switch {
	case line == "new format":
		return 0, errNewFormat
	case start == nil:
		return 0, fmt.Errorf("not a Paraver trace: want a header that starts with \"#Paraver (date)\", found %.24q", line)
	case swallowedLine.MatchString(line):
		return 0, errOnlyCR
	}
	info.Date = dateOf(start[1])

	h := &headerScanner{info: info, rest: strings.ToLower(line[len(start[0]):])}
	h.skipSeparator()
	h.duration()
	h.resources()
	communicators = h.applications()
	if h.ignored != "" {
		h.warn("the header has more than its counts announce; %.16q is ignored, as in Paraver", h.ignored)
	}
	return communicators, h.err
}

// dateOf returns the date in the text between "#Paraver" and ")". It is a copy,
// which lets a long line go.
func dateOf(text string) string {
	if _, date, found := strings.Cut(text, "("); found {
		return strings.Clone(date)
	}
	return strings.Clone(strings.TrimSpace(text))
}

// A headerScanner consumes the header. After its first error it reads zeros.
type headerScanner struct {
	info    *trace.Info
	rest    string
	ignored string // the first text with a number that followed a field's number
	err     error
}

func (h *headerScanner) warn(format string, args ...any) {
	h.info.Warnings = append(h.info.Warnings, h.info.Path+": "+fmt.Sprintf(format, args...))
}

// fail reports the text that was found in place of what the message asks for.
func (h *headerScanner) fail(text, format string, args ...any) {
	if h.err == nil {
		found := fmt.Sprintf("%.16q", text)
		if text == "" && h.rest == "" {
			found = "the end of the line"
		}
		h.err = fmt.Errorf("header: %s, found %s", fmt.Sprintf(format, args...), found)
	}
	h.rest = ""
}

// field consumes the text up to and including end, or else the rest of the line.
func (h *headerScanner) field(end string) string {
	field, rest, _ := strings.Cut(h.rest, end)
	h.rest = rest
	return field
}

// skipSeparator consumes whatever stands between a closing parenthesis and the next number.
func (h *headerScanner) skipSeparator() {
	h.rest = strings.TrimSpace(h.rest)
	if h.rest != "" && !isDigit(rune(h.rest[0])) {
		h.rest = h.rest[1:]
	}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// ignore passes over text. Punctuation and zeros mean nothing, but another
// number may be a lost object.
func (h *headerScanner) ignore(text string) {
	if h.ignored == "" && strings.ContainsAny(text, "123456789") {
		h.ignored = text
	}
}

// number returns the number that a field starts with. The field's name is a
// format, such as "the node of task %d", and its arguments.
func (h *headerScanner) number(field string, low, high int, name string, args ...any) int {
	n, err := strconv.Atoi(field)
	if err != nil {
		digits := leadingInteger.FindString(field)
		h.ignore(field[len(digits):])
		n, err = strconv.Atoi(strings.TrimSpace(digits))
	}
	if err != nil || n < low || n > high {
		h.fail(field, "%s must be a number from %d to %d", fmt.Sprintf(name, args...), low, high)
		return 0
	}
	return n
}

// itemEnd returns what ends an item, counted from 1, of a list in parentheses.
func itemEnd(item, count int) string {
	if item == count {
		return ")"
	}
	return ","
}

// duration reads END[_UNIT].
func (h *headerScanner) duration() {
	field := h.field(":")
	text, unit, hasUnit := strings.Cut(field, "_")
	number := leadingReal.FindString(text)
	if number == "" {
		h.fail(field, "the duration must be a number with an optional unit, such as 1000_ns")
		return
	}
	h.info.End = h.parseEnd(strings.TrimSpace(number))

	unit = strings.TrimSpace(unit)
	switch unit {
	case "ns":
		h.info.Unit = trace.Nanoseconds
	case "ms":
		h.info.Unit = trace.Milliseconds
	case "us", "":
		h.info.Unit = trace.Microseconds
	default:
		h.info.Unit = trace.Microseconds
		h.warn("the header's unit %.16q is not ns, us or ms; times are read as us, as in Paraver", unit)
	}
	if !hasUnit && strings.ContainsAny(text[len(number):], "nm") {
		h.warn("the header's duration %.24q has no _ before its unit; times are read as us, as in Paraver", field)
	}
}

func (h *headerScanner) parseEnd(number string) int64 {
	end, err := strconv.ParseInt(number, 10, 64) // A float would round a large one.
	if err == nil && isTime(end) {
		return end
	}
	approximate, err := strconv.ParseFloat(number, 64)
	if err == nil && approximate >= 0 && approximate < latestTime {
		return int64(approximate)
	}
	h.warn("the header's duration %.24q is negative or too large; the trace ends with its last record", number)
	return 0
}

// resources reads 0, NNODES or NNODES(CPUS,CPUS,...), and the colon after it.
func (h *headerScanner) resources() {
	if strings.HasPrefix(strings.TrimSpace(h.rest), "0") {
		h.field(":")
		return
	}
	beforeColon, _, _ := strings.Cut(h.rest, ":")
	listed := strings.Contains(beforeColon, "(")
	end := ":"
	if listed {
		end = "("
	}
	nodes := h.number(h.field(end), 0, maxObjects, "the number of nodes")
	firstCPU := []int{0}
	for node := 1; node <= nodes && h.err == nil; node++ {
		before := firstCPU[node-1]
		cpus := 1
		if listed {
			cpus = h.number(h.field(itemEnd(node, nodes)), 0, maxObjects-before, "the number of CPUs of node %d", node)
		}
		firstCPU = append(firstCPU, before+cpus)
	}
	if listed {
		h.skipSeparator()
	}
	if nodes > 0 {
		h.info.FirstCPU = firstCPU
	}
}

// applications reads NAPPL:APPL[,APPL]...[,NCOMM]. Some producers count
// communicators after each application.
func (h *headerScanner) applications() (communicators int) {
	count := h.number(h.field(":"), 1, maxObjects, "the number of applications")
	h.info.FirstTask = []int{0}
	h.info.FirstThread = []int{0}
	for app := 1; app <= count && h.err == nil; app++ {
		h.tasks(app)
		h.skipSeparator()
		if app < count {
			communicators += h.communicatorsBetween()
		}
	}
	if !leadingInteger.MatchString(h.rest) {
		h.ignore(h.rest)
		return communicators
	}
	return communicators + h.number(h.rest, math.MinInt32, math.MaxInt32, "the number of communicators")
}

func (h *headerScanner) communicatorsBetween() int {
	match := countBetweenApplications.FindStringSubmatch(h.rest)
	if match == nil {
		return 0
	}
	count := match[1]
	tasks := match[2]
	h.rest = h.rest[len(match[0])-len(tasks):]
	return h.number(count, 0, math.MaxInt32, "the number of communicators")
}

// tasks reads NTASKS(THREADS:NODE,...).
func (h *headerScanner) tasks(app int) {
	o := &h.info.Objects
	nodes := o.Count(trace.Node)
	count := h.number(h.field("("), 1, maxObjects, "the number of tasks of application %d", app)
	for task := 1; task <= count && h.err == nil; task++ {
		before := o.Count(trace.Thread)
		threads := h.number(h.field(":"), 1, maxObjects-before, "the number of threads of task %d.%d", app, task)
		o.FirstThread = append(o.FirstThread, before+threads)

		field := h.field(itemEnd(task, count))
		if nodes == 0 {
			h.number(field, math.MinInt, math.MaxInt, "the node of task %d.%d", app, task)
			continue
		}
		node := h.number(field, 1, nodes, "the node of task %d.%d", app, task)
		o.TaskNode = append(o.TaskNode, node-1)
	}
	o.FirstTask = append(o.FirstTask, len(o.FirstThread)-1)
}
