package ranks

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/internal/base/symbols"
)

// A process is an entry of /proc. It may end at any time, so what cannot be read of it is empty.
type process struct {
	pid, parent int
	name        string
	started     uint64

	// These are read when first needed.
	uid         func() int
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
	programs := map[string]bool{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, err := readProcess(pid); err == nil {
			p.hasMPI = sync.OnceValue(func() bool { return p.findMPI(programs) })
			t[pid] = p
		}
	}
	return t, nil
}

var effectiveUID = regexp.MustCompile(`\nUid:\s+\d+\s+(\d+)`)

func readProcess(pid int) (*process, error) {
	const stateField, parentField, startField = 0, 1, 19 // after the name
	p := &process{pid: pid}
	stat := p.read("stat")
	// The name is in parentheses, and may have any of its own.
	nameBegin, nameEnd := strings.Index(stat, "(")+1, strings.LastIndex(stat, ")")
	fields := strings.Fields(stat[nameEnd+1:])
	if nameEnd < nameBegin || len(fields) <= startField || fields[stateField] == "Z" {
		return nil, fmt.Errorf("process %d has ended", pid)
	}
	p.name = stat[nameBegin:nameEnd]
	p.uid = sync.OnceValue(p.readUID)
	p.environment = sync.OnceValue(p.readEnvironment)
	_, err := fmt.Sscan(fields[parentField]+" "+fields[startField], &p.parent, &p.started)
	return p, err
}

func (p *process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p.pid, name) }

func (p *process) read(name string) string {
	text, _ := os.ReadFile(p.path(name))
	return string(text)
}

// readUID returns the effective user, or -1 if the process has ended.
func (p *process) readUID() int {
	match := effectiveUID.FindStringSubmatch(p.read("status"))
	if match == nil {
		return -1
	}
	uid, _ := strconv.Atoi(match[1]) // The kernel has written it.
	return uid
}

func (p *process) isOwn() bool { return p.uid() == os.Geteuid() }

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

// namesMPI matches a text that has the name of MPI's library.
var namesMPI = regexp.MustCompile(`libmpi(ch|chfort|_[a-z0-9_]+)?\.so`).MatchString

// findMPI reports whether the process has MPI's code. Listing its mappings is slow, so
// its executable is tried first. The answers for those are kept in programs, by path.
func (p *process) findMPI(programs map[string]bool) bool {
	if _, isNumbered := p.rank(); isNumbered {
		path := p.executable()
		if _, isKnown := programs[path]; !isKnown {
			programs[path] = linksMPI(p.path("exe"))
		}
		if programs[path] {
			return true
		}
	}
	return namesMPI(p.read("maps"))
}

// linksMPI reports whether an executable needs MPI's library, or has MPI linked into it.
func linksMPI(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries() // A static executable has none.
	return slices.ContainsFunc(libraries, namesMPI) || symbols.DefinesMPI(path)
}

// isHidden reports whether the kernel keeps a process from its own user.
func (p *process) isHidden() bool {
	_, err := os.Readlink(p.path("exe"))
	return p.isOwn() && errors.Is(err, fs.ErrPermission)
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
