package prv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode"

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
		if line.Kind == prvtext.JobFact {
			if err := prvtext.ParseJobFact(line.Text, &in.info); err != nil {
				in.damage.note(fmt.Sprintf("line %d is skipped: %v", in.source.Line, err))
			}
			continue
		}
		if line.Kind == prvtext.Comment {
			continue
		}
		found++
		fields := countFields(line.Text)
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
// Paraver reads only the first letter of these lines, so their punctuation varies.
func parseCommunicator(line prvtext.Line, info *trace.Info) (ok bool) {
	var fields []int64
	for word := range bytes.FieldsFuncSeq(line.Text, isPunctuation) {
		number, ok := parseNumber(word)
		if ok {
			fields = append(fields, number)
		} else if len(fields) > 0 {
			return false // Only the line's first word is no number.
		}
	}
	if len(fields) < communicatorFields {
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

// countFields returns the most fields that a communicator's line can have after its letter.
func countFields(line []byte) (count int) {
	for _, c := range line {
		if isPunctuation(rune(c)) {
			count++
		}
	}
	return count
}

func isPunctuation(r rune) bool { return r != '-' && !isDigit(r) && !unicode.IsLetter(r) }
