package ranks

import (
	"debug/elf"
	"fmt"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A process is an entry of /proc. It may end at any time, so what cannot be read of it is empty.
type process struct {
	pid, parent int
	uid         int
	name        string
	started     uint64

	// Both are read when first needed.
	environment func() map[string]string
	hasMPI      func() bool
}

// A table has the processes of the node, by PID.
type table map[int]*process

func readProcesses() (table, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	t := table{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, err := readProcess(pid); err == nil {
			t[pid] = p
		}
	}
	return t, nil
}

var effectiveUID = regexp.MustCompile(`(?m)^Uid:\s+\d+\s+(\d+)`)

func readProcess(pid int) (*process, error) {
	const stateField, parentField, startField = 0, 1, 19 // after the name
	p := &process{pid: pid}
	stat := p.read("stat")
	// The name is in parentheses, and may have any of its own.
	nameBegin, nameEnd := strings.Index(stat, "(")+1, strings.LastIndex(stat, ")")
	fields := strings.Fields(stat[nameEnd+1:])
	uid := effectiveUID.FindStringSubmatch(p.read("status"))
	if nameEnd < nameBegin || len(fields) <= startField || uid == nil || fields[stateField] == "Z" {
		return nil, fmt.Errorf("process %d has ended", pid)
	}
	p.name = stat[nameBegin:nameEnd]
	p.environment = sync.OnceValue(p.readEnvironment)
	p.hasMPI = sync.OnceValue(p.findMPI)
	_, err := fmt.Sscan(fields[parentField]+" "+fields[startField]+" "+uid[1], &p.parent, &p.started, &p.uid)
	return p, err
}

func (p *process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p.pid, name) }

func (p *process) read(name string) string {
	text, _ := os.ReadFile(p.path(name))
	return string(text)
}

func (p *process) isOwn() bool { return p.uid == os.Geteuid() }

func (p *process) executable() string {
	path, _ := os.Readlink(p.path("exe"))
	return strings.TrimSuffix(path, " (deleted)")
}

func (p *process) command() []string {
	return strings.Split(strings.TrimRight(p.read("cmdline"), "\x00"), "\x00")
}

func (p *process) variable(name string) string { return p.environment()[name] }

func (p *process) readEnvironment() map[string]string {
	if !p.isOwn() {
		return nil
	}
	variables := map[string]string{}
	for variable := range strings.SplitSeq(p.read("environ"), "\x00") {
		name, value, _ := strings.Cut(variable, "=")
		if _, isSet := variables[name]; !isSet { // getenv takes the first.
			variables[name] = value
		}
	}
	return variables
}

var mapsMPI = regexp.MustCompile(`/lib(mpich|mpi|mpi_[a-z0-9_]+)\.so[^/\n]*\n`).MatchString

// findMPI reports whether the process has loaded MPI's library, or has MPI linked into it.
func (p *process) findMPI() bool {
	if mapsMPI(p.read("maps")) {
		return true
	}
	if _, isNumbered := p.rank(); !isNumbered {
		return false
	}
	file, err := elf.Open(p.path("exe"))
	if err != nil {
		return false
	}
	defer file.Close()
	symbols, _ := file.Symbols()
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "PMPI_Init" && s.Section != elf.SHN_UNDEF })
}

// ancestors returns those of a process, from its parent.
func (t table) ancestors(p *process) (line []*process) {
	// The table is not read in one instant, so reused PIDs could form a loop.
	for a := t[p.parent]; a != nil && len(line) < len(t); a = t[a.parent] {
		line = append(line, a)
	}
	return line
}

// descends reports whether a process is top, or one of its descendants.
func (t table) descends(p, top *process) bool {
	return p == top || slices.Contains(t.ancestors(p), top)
}

func userName(uid int) string {
	if u, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		return u.Username
	}
	return fmt.Sprint("user ", uid)
}

func commaList[T any](items []T) string {
	var words []string
	for _, item := range items {
		words = append(words, fmt.Sprint(item))
	}
	return strings.Join(words, ", ")
}
