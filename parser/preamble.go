package parser

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

// longestLine bounds the memory that a file without line ends can take.
const longestLine = 64 << 20

// mostMembers bounds the tasks that all communicators list, with a few more for each one.
const mostMembers = 1 << 25

var (
	errLongLine = fmt.Errorf("the line is longer than %d MB", longestLine>>20)
	errOnlyCR   = errors.New("the lines end in CR alone; convert that to LF")
)

// readPreamble reads the header and the communicator lines after it.
func readPreamble(ctx context.Context, src *source, info *trace.Info, damage *damage) error {
	var header []byte
	for len(header) == 0 {
		line, err := src.readLine()
		if header = bytes.TrimSpace(line); err != nil && len(header) == 0 {
			if err == io.EOF {
				return fmt.Errorf("%s: the file is empty", src.path)
			}
			return src.errorf("%w", err)
		}
	}
	declared, err := parseHeader(string(header), info)
	if err != nil && header[0] == '#' && bytes.ContainsRune(header, '\r') {
		err = errOnlyCR
	}
	if err != nil {
		return src.errorf("%w", err)
	}

	found, members := 0, 0
	for src.atPreambleLine() {
		if err := ctx.Err(); err != nil {
			return err
		}
		line, err := src.readLine()
		if err != nil && err != io.EOF {
			return src.errorf("%w", err)
		}
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' {
			continue
		}
		found++
		fields := bytes.Count(line, []byte(":"))
		if members += fields + 8; members > mostMembers {
			return src.errorf("the communicators have more than %d members in all", mostMembers)
		}
		if fields > mostObjects+3 || !parseCommunicator(line, info) {
			damage.add(badCommunicator, src.lines)
		}
	}
	if found < declared {
		damage.note(fmt.Sprintf("the header announces %d communicators, but %d follow it", declared, found))
	}
	return nil
}

// atPreambleLine reports whether the next line is blank, a comment or a communicator.
func (s *source) atPreambleLine() bool {
	ahead, _ := s.Peek(64)
	ahead = bytes.TrimLeft(ahead, " \t\r")
	return len(ahead) > 0 && strings.IndexByte("cCiI#\n", ahead[0]) >= 0
}

func (s *source) readLine() (line []byte, err error) {
	s.lines++
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		if len(line) > longestLine {
			return nil, errLongLine
		}
		var part []byte
		part, err = s.ReadSlice('\n')
		line = append(line, part...)
	}
	return line, err
}

// parseCommunicator reads c:APPL:ID:N:TASK..., and passes over an
// intercommunicator, which starts with i.
func parseCommunicator(line []byte, info *trace.Info) (ok bool) {
	kind, rest, _ := bytes.Cut(line, []byte(":"))
	fields, ok := splitAny(nil, rest)
	if !ok || len(fields) < 3 || fields[0] < 1 || fields[0] > int64(info.Count(trace.Application)) {
		return false
	}
	if bytes.EqualFold(bytes.TrimSpace(kind), []byte("i")) {
		return true
	}
	c := trace.Communicator{Application: int(fields[0] - 1), ID: fields[1]}
	first, end := info.Within(trace.Application, c.Application, trace.Task)
	for _, task := range fields[3:] {
		if task >= 1 && task <= int64(end-first) { // old tracers write -1 for "whoever uses it"
			c.Tasks = append(c.Tasks, first+int(task)-1)
		}
	}
	info.Communicators = append(info.Communicators, c)
	return true
}
