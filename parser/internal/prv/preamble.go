package prv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/trace"
)

// maxMembers bounds the tasks that all communicators list. A communicator itself
// takes the memory of communicatorWeight members.
const (
	maxMembers         = 1 << 25
	communicatorWeight = 8
)

var errOnlyCR = errors.New("the lines end in CR alone; convert that to LF")

// readPreamble reads the header and the communicator lines after it.
func (in *input) readPreamble(ctx context.Context) error {
	header, err := in.source.Header()
	if err == io.EOF {
		return fmt.Errorf("%s: the file is empty", in.source.path)
	}
	if err != nil {
		return in.source.errorf("%w", err)
	}
	announced, err := parseHeader(header, &in.info)
	if err != nil && header[0] == '#' && strings.ContainsRune(header, '\r') {
		err = errOnlyCR
	}
	if err != nil {
		return in.source.errorf("%w", err)
	}
	found, err := in.readCommunicators(ctx)
	if err != nil {
		return in.source.errorf("%w", err)
	}
	if found < announced {
		in.damage.note(fmt.Sprintf("the header announces %d communicators, but %d follow it", announced, found))
	}
	return nil
}

// readCommunicators returns the number of their lines, sound or not.
func (in *input) readCommunicators(ctx context.Context) (found int, _ error) {
	members := 0
	for line, err := range in.source.Preamble() {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return 0, err
		}
		if line.Kind == prvtext.Comment {
			continue
		}
		found++
		fields := bytes.Count(line.Text, []byte(":"))
		members += fields + communicatorWeight
		if members > maxMembers {
			return 0, fmt.Errorf("the communicators have more than %d members in all", maxMembers)
		}
		if fields > communicatorFields+maxObjects || !parseCommunicator(line, &in.info) {
			in.damage.add(badCommunicator, in.source.Line)
		}
	}
	return found, nil
}

// communicatorFields is the number of fields before a communicator's tasks.
const communicatorFields = 3

// parseCommunicator reads c:APPL:ID:N:TASK..., and passes over an intercommunicator.
func parseCommunicator(line prvtext.Line, info *trace.Info) (ok bool) {
	_, rest, _ := bytes.Cut(line.Text, []byte(":"))
	fields, ok := splitAny(nil, rest)
	if !ok || len(fields) < communicatorFields {
		return false
	}
	application := fields[0]
	if application < 1 || application > int64(info.Count(trace.Application)) {
		return false
	}
	if line.Kind == prvtext.Intercommunicator {
		return true
	}
	c := trace.Communicator{Application: int(application - 1), ID: fields[1]}
	first, end := info.Within(trace.Application, c.Application, trace.Task)
	for _, task := range fields[communicatorFields:] {
		// Old tracers write -1 for whichever task uses the communicator.
		if task >= 1 && task <= int64(end-first) {
			c.Tasks = append(c.Tasks, first+int(task)-1)
		}
	}
	info.Communicators = append(info.Communicators, c)
	return true
}
