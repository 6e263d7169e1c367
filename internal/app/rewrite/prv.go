package rewrite

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/trace"
)

// writePrv writes the text of a trace. It formats one piece while the last is
// compressed and written.
func (j *job) writePrv(out io.Writer, records stream) error {
	const pieceSize = 1 << 20
	writing := panics.Group{Group: new(errgroup.Group)}
	var spare []byte
	text, lines := j.appendHead(nil), newFormatter(&j.info)
	err := records(func(r *record) error {
		if text = lines.append(text, r); len(text) < pieceSize {
			return nil
		}
		if err := writing.Wait(); err != nil {
			return err
		}
		full := text
		text, spare = spare[:0], full
		writing.Go(func() error {
			_, err := out.Write(full)
			return err
		})
		return nil
	})
	if err = cmp.Or(err, writing.Wait()); err == nil {
		_, err = out.Write(text)
	}
	return err
}

// appendHead appends all that precedes the records.
func (j *job) appendHead(b []byte) []byte {
	info := &j.info
	intercommunicators, comments := prvtext.Extras(j.source.Path)
	date := strings.NewReplacer("(", "", ")", "").Replace(oneLine(info.Date))
	b = fmt.Appendf(b, "#Paraver (%s):%d", cmp.Or(date, "01/01/1970 at 00:00"), info.End)
	if info.Unit != trace.Microseconds {
		b = fmt.Appendf(b, "_%v", info.Unit)
	}
	b = appendObjects(b, &info.Objects)
	if n := len(info.Communicators) + len(intercommunicators); n > 0 {
		b = fmt.Appendf(b, ",%d", n)
	}
	b = append(b, '\n')
	for _, c := range info.Communicators {
		b = fmt.Appendf(b, "c:%d:%d:%d", c.Application+1, c.ID, len(c.Tasks))
		for _, task := range c.Tasks {
			b = appendField(b, int64(task-info.FirstTask[c.Application]+1))
		}
		b = append(b, '\n')
	}
	for _, lines := range [][]string{intercommunicators, {j.note}, comments} {
		for _, line := range lines {
			if line != "" {
				b = append(append(b, line...), '\n')
			}
		}
	}
	return b
}

// appendObjects appends the header's resources and applications.
func appendObjects(b []byte, o *trace.Objects) []byte {
	list := func(separator string, first, end int, item func(int) string) {
		items := make([]string, end-first)
		for i := range items {
			items[i] = item(first + i)
		}
		if b = fmt.Appendf(b, "%s%d", separator, len(items)); len(items) > 0 {
			b = fmt.Appendf(b, "(%s)", strings.Join(items, ","))
		}
	}
	list(":", 0, o.Count(trace.Node), func(node int) string { return strconv.Itoa(o.FirstCPU[node+1] - o.FirstCPU[node]) })
	b = appendField(b, int64(o.Count(trace.Application)))
	for app := range o.Count(trace.Application) {
		list(":", o.FirstTask[app], o.FirstTask[app+1], func(task int) string {
			node := 0
			if o.TaskNode != nil {
				node = o.TaskNode[task] + 1
			}
			return fmt.Sprintf("%d:%d", o.FirstThread[task+1]-o.FirstThread[task], node)
		})
	}
	return b
}

// A formatter turns records into lines.
type formatter struct {
	objects []string // ":appl:task:thread", by thread

	// Most of a trace's digits are types, of which there are few, and repeated times.
	types [256]spelled
	time  spelled
}

// A spelled is a number with its text, which starts with a colon.
type spelled struct {
	number int64
	text   []byte
}

func (s *spelled) append(b []byte, number int64) []byte {
	if s.number != number || s.text == nil {
		s.number, s.text = number, appendField(s.text[:0], number)
	}
	return append(b, s.text...)
}

func newFormatter(info *trace.Info) *formatter {
	f := &formatter{objects: make([]string, info.Count(trace.Thread))}
	for thread := range f.objects {
		f.objects[thread] = ":" + strings.ReplaceAll(info.ID(trace.Thread, thread), ".", ":")
	}
	return f
}

func appendField(b []byte, n int64) []byte {
	if uint64(n) < 10 {
		return append(b, ':', '0'+byte(n))
	}
	return strconv.AppendInt(append(b, ':'), n, 10)
}

func (f *formatter) append(b []byte, r *record) []byte {
	b = appendField(append(b, '0'+byte(r.kind)), int64(r.cpu))
	b = f.time.append(append(b, f.objects[r.thread]...), r.time)
	switch m := r.message; r.kind {
	case stateKind:
		b = appendField(appendField(b, r.end), int64(r.state))
	case eventKind:
		for i := range r.pairs {
			e := &r.pairs[i]
			b = appendField(f.types[e.Type*0x9e3779b1>>24].append(b, int64(e.Type)), e.Value)
		}
	case messageKind:
		b = append(appendField(appendField(b, m.PhysicalSend), int64(m.ToCPU)), f.objects[m.To]...)
		for _, n := range [...]int64{m.LogicalRecv, m.PhysicalRecv, m.Size, m.Tag} {
			b = appendField(b, n)
		}
	}
	return append(b, '\n')
}
