package rewrite

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/trace"
)

// writePrv writes the text of a trace.
func (j *job) writePrv(ctx context.Context, out io.Writer, records stream) error {
	if _, err := out.Write(j.appendHead(nil)); err != nil {
		return err
	}
	return records.writeLines(ctx, out, newFormatter(&j.info))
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
	for _, line := range slices.Concat(intercommunicators, []string{j.note}, comments, prvtext.JobFacts(info.Job)) {
		if line != "" {
			b = fmt.Appendln(b, line)
		}
	}
	return b
}

// appendObjects appends the header's resources and applications.
func appendObjects(b []byte, o *trace.Objects) []byte {
	appendList := func(first, end int, item func(int) string) {
		items := make([]string, end-first)
		for i := range items {
			items[i] = item(first + i)
		}
		b = appendField(b, int64(len(items)))
		if len(items) > 0 {
			b = fmt.Appendf(b, "(%s)", strings.Join(items, ","))
		}
	}
	appendList(0, o.Count(trace.Node), func(node int) string { return strconv.Itoa(o.FirstCPU[node+1] - o.FirstCPU[node]) })
	b = appendField(b, int64(o.Count(trace.Application)))
	for app := range o.Count(trace.Application) {
		appendList(o.FirstTask[app], o.FirstTask[app+1], func(task int) string {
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
	types [256]cachedField // by typeSlot
	time  cachedField
}

// typeSlot spreads event types over the slots of a formatter, by Fibonacci hashing.
func typeSlot(eventType uint32) uint8 {
	const goldenRatio = 0x9e3779b1 // as a fraction of 2^32
	return uint8(eventType * goldenRatio >> 24)
}

// A cachedField is a number with its text, which starts with a colon.
type cachedField struct {
	number int64
	text   []byte
}

func (s *cachedField) append(b []byte, number int64) []byte {
	if s.number != number || s.text == nil {
		s.number = number
		s.text = appendField(s.text[:0], number)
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

// appendField appends a colon and a number.
func appendField(b []byte, n int64) []byte {
	if 0 <= n && n <= 9 {
		return append(b, ':', '0'+byte(n))
	}
	return strconv.AppendInt(append(b, ':'), n, 10)
}

func (f *formatter) append(b []byte, r *record) []byte {
	b = append(b, '0'+byte(r.kind))
	b = appendField(b, int64(r.cpu))
	b = append(b, f.objects[r.thread]...)
	b = f.time.append(b, r.time)
	switch m := r.message; r.kind {
	case stateKind:
		b = appendField(b, r.end)
		b = appendField(b, int64(r.state))
	case eventKind:
		for i := range r.pairs {
			e := &r.pairs[i]
			b = f.types[typeSlot(e.Type)].append(b, int64(e.Type))
			b = appendField(b, e.Value)
		}
	case messageKind:
		b = appendField(b, m.PhysicalSend)
		b = appendField(b, int64(m.ToCPU))
		b = append(b, f.objects[m.To]...)
		for _, n := range [...]int64{m.LogicalRecv, m.PhysicalRecv, m.Size, m.Tag} {
			b = appendField(b, n)
		}
	}
	return append(b, '\n')
}
