package prv

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/prvlens/prvlens/trace"
)

// maxObjects bounds the objects of a level, so that a slip in the header is
// an error and does not exhaust the memory.
const maxObjects = 1 << 22

var (
	// The date is free text with colons, so it is cut off first.
	headerStart = regexp.MustCompile(`^(?i:#paraver)\s*\(([^)]*)\)`)
	duration    = regexp.MustCompile(`^(\d+)(?:\.\d*)?(?:_([a-z]*))?$`)
)

// parseHeader reads
//
//	#Paraver (DATE):END[_UNIT]:RESOURCES:NAPPL:APPL[,APPL]...[,NCOMM]
//
// into info and returns the number of communicators that it announces.
func parseHeader(line string, info *trace.Info) (communicators int, err error) {
	start := headerStart.FindStringSubmatch(line)
	if start == nil {
		return 0, fmt.Errorf("not a Paraver trace: want a header that starts with \"#Paraver (date)\", found %.24q", line)
	}
	info.Date = strings.Clone(start[1]) // and let a long line go
	h := &headerScanner{rest: strings.Map(plainRune, line[len(start[0]):])}

	h.expect(":", "the date")
	h.duration(info)
	h.expect(":", "the duration")
	h.resources(&info.Objects)
	h.expect(":", "the resources")
	communicators = h.applications(&info.Objects)
	if h.rest != "" {
		h.fail("want the end of the line after the last application")
	}
	return communicators, h.err
}

// plainRune drops spaces and letter case.
func plainRune(r rune) rune {
	if unicode.IsSpace(r) {
		return -1
	}
	return unicode.ToLower(r)
}

// A headerScanner consumes the header. After its first error it reads zeros.
type headerScanner struct {
	rest string
	err  error
}

func (h *headerScanner) fail(format string, args ...any) {
	if h.err == nil {
		found := fmt.Sprintf("%.16q", h.rest)
		if h.rest == "" {
			found = "the end of the line"
		}
		h.err = fmt.Errorf("header: %s, found %s", fmt.Sprintf(format, args...), found)
	}
	h.rest = ""
}

func (h *headerScanner) accept(prefix string) (found bool) {
	h.rest, found = strings.CutPrefix(h.rest, prefix)
	return found
}

func (h *headerScanner) expect(prefix, after string) {
	if !h.accept(prefix) {
		h.fail("want %q after %s", prefix, after)
	}
}

// number reads the field called name, with an optional ordinal such as "task 3".
func (h *headerScanner) number(low, high int, name string, of ...any) int {
	after := strings.TrimLeft(h.rest, "0123456789")
	n, err := strconv.Atoi(h.rest[:len(h.rest)-len(after)])
	if err != nil || n < low || n > high {
		h.fail("%s must be a number from %d to %d", fmt.Sprintf(name, of...), low, high)
		return 0
	}
	h.rest = after
	return n
}

func (h *headerScanner) duration(info *trace.Info) {
	field, _, _ := strings.Cut(h.rest, ":")
	parts := duration.FindStringSubmatch(field)
	if parts == nil {
		h.fail("the duration must be a number with an optional unit, such as 1000_ns")
		return
	}
	end, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil || end > latestTime {
		h.fail("the duration must be at most %d", int64(latestTime))
		return
	}
	info.End, info.Unit, h.rest = end, trace.Microseconds, h.rest[len(field):]
	switch parts[2] {
	case "ns":
		info.Unit = trace.Nanoseconds
	case "ms":
		info.Unit = trace.Milliseconds
	case "", "us":
	default:
		info.Warnings = append(info.Warnings, fmt.Sprintf("%s: the header's unit %.16q is not ns, us or ms; times are read as us, as in Paraver", info.Path, parts[2]))
	}
}

// resources reads 0, NNODES or NNODES(CPUS,CPUS,...).
func (h *headerScanner) resources(o *trace.Objects) {
	nodes := h.number(0, maxObjects, "the number of nodes")
	if nodes == 0 {
		if h.accept("(") {
			_, h.rest, _ = strings.Cut(h.rest, ")")
		}
		return
	}
	listed := h.accept("(")
	o.FirstCPU = []int{0}
	for node := 0; node < nodes && h.err == nil; node++ {
		cpus := 1
		if listed {
			if node > 0 && !h.accept(",") {
				h.fail("want the CPUs of each of the %d nodes", nodes)
			}
			cpus = h.number(0, maxObjects-o.FirstCPU[node], "the number of CPUs of node %d", node+1)
		}
		o.FirstCPU = append(o.FirstCPU, o.FirstCPU[node]+cpus)
	}
	if listed {
		h.expect(")", fmt.Sprintf("the CPUs of the %d nodes", nodes))
	}
}

// communicatorCount matches a number that stands alone, where an application's
// number of tasks would be followed by a parenthesis.
var communicatorCount = regexp.MustCompile(`^,\d+(?:[,:]|$)`)

func (h *headerScanner) applications(o *trace.Objects) (communicators int) {
	count := h.number(1, maxObjects, "the number of applications")
	o.FirstTask, o.FirstThread = []int{0}, []int{0}
	for app := 0; app < count && h.err == nil; app++ {
		if h.rest == "" {
			h.fail("want application %d of %d", app+1, count)
			break
		}
		h.rest = h.rest[1:] // any separator
		h.tasks(o, app+1)
		if communicatorCount.MatchString(h.rest) {
			h.accept(",")
			communicators += h.number(0, math.MaxInt32, "the number of communicators")
		}
	}
	h.accept(",")
	return communicators
}

// tasks reads NTASKS(THREADS:NODE,...).
func (h *headerScanner) tasks(o *trace.Objects, app int) {
	count := h.number(1, maxObjects, "the number of tasks of application %d", app)
	h.expect("(", "the number of tasks")
	nodes := o.Count(trace.Node)
	for task := 1; task <= count && h.err == nil; task++ {
		if task > 1 && !h.accept(",") {
			h.fail("want each of the %d tasks of application %d", count, app)
		}
		before := o.Count(trace.Thread)
		o.FirstThread = append(o.FirstThread, before+h.number(1, maxObjects-before, "the number of threads of task %d.%d", app, task))
		h.expect(":", "a task's number of threads")
		if nodes > 0 {
			o.TaskNode = append(o.TaskNode, h.number(1, nodes, "the node of task %d.%d", app, task)-1)
		} else {
			h.number(0, math.MaxInt32, "the node of task %d.%d", app, task)
		}
	}
	h.expect(")", fmt.Sprintf("the %d tasks of application %d", count, app))
	o.FirstTask = append(o.FirstTask, len(o.FirstThread)-1)
}
