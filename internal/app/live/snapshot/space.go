package snapshot

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path"
	"sort"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// An addressSpace has the code that one process has mapped.
type addressSpace struct {
	reader     *Reader
	pid        int
	executable string    // its name, without the folder
	mappings   []mapping // ascending
	pages      string    // the size of all its mappings
}

type mapping struct {
	begin, end, offset uint64
	file               fileID
}

// A fileID is a file as /proc/PID/maps names it.
type fileID struct{ device, inode, path string }

// deletedMark follows the path of a file that has been removed or built anew.
const deletedMark = " (deleted)"

func (id fileID) name() string { return path.Base(strings.TrimSuffix(id.path, deletedMark)) }

// spaceOf returns the space of the last look unless its size has changed, since listing the mappings is most of a look's work.
func (r *Reader) spaceOf(pid int) (*addressSpace, error) {
	pages, _, _ := strings.Cut(readProc(pid, "statm"), " ")
	if s := r.spaces[pid]; s != nil && s.pages == pages {
		return s, nil
	}
	s, err := r.readSpace(pid)
	if err != nil {
		return nil, err
	}
	if r.spaces == nil {
		r.spaces = map[int]*addressSpace{}
	}
	s.pages = pages
	r.spaces[pid] = s
	return s, nil
}

func (r *Reader) readSpace(pid int) (*addressSpace, error) {
	const columns = 6
	executable, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)) // The process has then no mappings either.
	s := &addressSpace{reader: r, pid: pid, executable: fileID{path: executable}.name()}
	for line := range strings.Lines(readProc(pid, "maps")) {
		if _, rest, _ := strings.Cut(line, " "); !strings.HasPrefix(rest, "r-x") && !strings.HasPrefix(rest, "rwx") {
			continue
		}
		fields := strings.SplitN(line, " ", columns)
		if len(fields) < columns {
			continue
		}
		begin, end, _ := strings.Cut(fields[0], "-")
		file := fileID{device: fields[3], inode: fields[4], path: strings.TrimSpace(fields[5])}
		if file.path != "" {
			s.mappings = append(s.mappings, mapping{begin: hex(begin), end: hex(end), offset: hex(fields[2]), file: file})
		}
	}
	if len(s.mappings) == 0 {
		return nil, ErrEnded
	}
	return s, nil
}

func hex(digits string) uint64 {
	number, _ := strconv.ParseUint(digits, 16, 64) // The kernel has written it.
	return number
}

// A location is an address as its file counts it. The file is nil for generated code.
type location struct {
	file    *objectFile
	address uint64
}

func (s *addressSpace) locate(address uint64) location {
	i := sort.Search(len(s.mappings), func(i int) bool { return s.mappings[i].end > address })
	if i == len(s.mappings) || address < s.mappings[i].begin {
		return location{}
	}
	m := s.mappings[i]
	file := s.fileOf(m)
	return location{file: file, address: file.addressOf(address - m.begin + m.offset)}
}

func (s *addressSpace) fileOf(m mapping) *objectFile {
	r := s.reader
	if r.files == nil {
		r.files = map[fileID]*objectFile{}
	}
	if r.files[m.file] == nil {
		r.files[m.file] = s.readFile(m)
	}
	return r.files[m.file]
}

// readFile reads the file of a mapping as the process sees it, which may be in a container.
func (s *addressSpace) readFile(m mapping) *objectFile {
	file := &objectFile{name: m.file.name()}
	var contents *elf.File
	var err error
	switch {
	case m.file.path == "[vdso]":
		image := make([]byte, m.end-m.begin)
		contents, err = elf.NewFile(bytes.NewReader(image[:readMemory(s.pid, m.begin, image)]))
	case file.name == s.executable: // This link still leads to a program that has been built anew.
		contents, err = elf.Open(fmt.Sprintf("/proc/%d/exe", s.pid))
	default:
		contents, err = elf.Open(fmt.Sprintf("/proc/%d/root%s", s.pid, m.file.path))
	}
	if err != nil {
		return file // Its frames have no names, and end the stack.
	}
	defer contents.Close()
	_ = file.read(contents) // What was read before any damage still serves.
	return file
}

// name returns the frames of a walk, with those of inlined functions.
func (s *addressSpace) name(w walk) (frames stack.Stack) {
	for _, l := range w.locations {
		if l.file == nil {
			frames = append(frames, stack.Frame{Function: "[generated code]"})
		} else {
			frames = append(frames, l.file.framesAt(l.address)...)
		}
	}
	if !w.isWhole {
		frames = append(frames, stack.UnknownCallers)
	}
	return frames
}
