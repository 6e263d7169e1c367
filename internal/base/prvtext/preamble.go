package prvtext

import (
	"bytes"
	"io"
	"iter"
	"os"
)

// A Kind says what a line of the preamble is.
type Kind int

// The lines that may stand between the header and the first record.
const (
	Comment           Kind = iota // starts with #
	Communicator                  // starts with c
	Intercommunicator             // starts with i
	JobFact                       // a comment in which prvlens tells how it recorded the run
)

var kinds = map[byte]Kind{
	'#': Comment,
	'c': Communicator, 'C': Communicator,
	'i': Intercommunicator, 'I': Intercommunicator,
}

func kindOf(text []byte) Kind {
	if bytes.HasPrefix(text, []byte(jobPrefix)) || bytes.HasPrefix(text, []byte(rankPrefix)) {
		return JobFact
	}
	return kinds[text[0]]
}

// A Line is a line of the preamble, without the space around it.
type Line struct {
	Kind Kind
	Text []byte
}

// Header returns the first line that is not blank, without the space around it.
// The error is [io.EOF] if there is none.
func (r *Reader) Header() (string, error) {
	for {
		line, err := r.readLine()
		if header := bytes.TrimSpace(line); len(header) > 0 {
			return string(header), nil
		}
		if err != nil {
			return "", err
		}
	}
}

// Preamble yields the lines after the header that are not blank, and leaves the
// reader at the first record.
func (r *Reader) Preamble() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for r.atPreambleLine() {
			text, err := r.readLine()
			if err != nil && err != io.EOF {
				yield(Line{}, err)
				return
			}
			text = bytes.TrimSpace(text)
			if len(text) > 0 && !yield(Line{Kind: kindOf(text), Text: text}, nil) {
				return
			}
		}
	}
}

// atPreambleLine reports whether the next line is blank or of one of the kinds.
func (r *Reader) atPreambleLine() bool {
	const maxIndent = 256
	ahead, _ := r.Peek(maxIndent)
	ahead = bytes.TrimLeft(ahead, " \t\r")
	if len(ahead) == 0 {
		return false
	}
	_, known := kinds[ahead[0]]
	return known || ahead[0] == '\n'
}

// Extras returns the lines of a .prv file's preamble that an opened trace does
// not hold, for a tool that copies them. A file that cannot be read again, such
// as a pipe, has none. Nor has a file of another format.
func Extras(path string) (intercommunicators, comments []string) {
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	r, err := NewReader(file)
	if err != nil {
		return nil, nil
	}
	defer r.Close()
	if header, err := r.Header(); err != nil || header[0] != '#' {
		return nil, nil
	}

	const maxExtras = 64 << 20 // bytes
	size := 0
	for line, err := range r.Preamble() {
		if err != nil || size > maxExtras {
			break
		}
		switch line.Kind {
		case Communicator, JobFact:
			continue
		case Intercommunicator:
			intercommunicators = append(intercommunicators, string(line.Text))
		case Comment:
			comments = append(comments, string(line.Text))
		}
		size += len(line.Text)
	}
	return intercommunicators, comments
}
