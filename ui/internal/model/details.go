package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// Details says what What/Where tells.
type Details struct {
	Value      bool   `json:"value"`
	Events     bool   `json:"events"`
	Messages   bool   `json:"messages"`
	WholeBurst bool   `json:"wholeBurst"`
	Width      int    `json:"widthPixels"` // of a click, to each side
	Format     string `json:"format"`      // "numbers" or "hex"; anything else means labels
}

// Probe returns the question for a pick.
func (d Details) Probe(p Pick) timeline.Probe {
	return timeline.Probe{
		Row: p.Row, From: p.From, To: p.To, Shown: p.Shown, IsShown: p.IsShown,
		Reach: int64(d.Width) * p.Pixel, WholeBurst: d.WholeBurst,
	}
}

// A Line is one line of What/Where.
type Line struct {
	Time, Name, Text string
	// Other, unless nil, is the other end of a message.
	Other *End
	// Wraps says that a long text is worth reading to its end.
	Wraps bool

	at int64
}

// An End is where a message was sent or received.
type End struct {
	Row  int
	Time int64
	// IsThread says that the row is a thread, which the picked view may not show, and no object of that view.
	IsThread bool
}

// Lines returns the text of an answer: the burst, and then its records in time order.
func (d Details) Lines(t *Trace, v *View, answer *timeline.Details) (lines []Line) {
	// A row of a whole GPU has the records of its host too, which would bury its kernels.
	isOfGPUs := v.RowSet == view.StreamRows && v.Window.Level != trace.Thread
	for _, e := range answer.Events {
		// A counter that is read as the burst begins has counted the time before it.
		countsEarlier := d.WholeBurst && e.Time == answer.Burst.Begin && t.Info().Role(e.Type) == trace.RoleCounter
		switch {
		case !d.Events || countsEarlier:
		case isOfGPUs && !beginsWork(t.Info(), e):
		case d.isText(t.Info(), e, answer.Texts):
			lines = append(lines, keyLines(d.event(t.Info(), e), answer.Texts[e.Value])...)
		default:
			lines = append(lines, d.event(t.Info(), e))
		}
	}
	if d.Messages && !isOfGPUs {
		for _, p := range answer.Messages {
			lines = append(lines, message(t, v, p))
		}
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.at, b.at) })
	for i := range lines {
		if i == 0 || lines[i].at != lines[i-1].at {
			lines[i].Time = t.Clock().Time(lines[i].at, 1)
		}
	}
	if answer.More && (len(lines) > 0 || !isOfGPUs) {
		lines = append(lines, Line{Text: "There are more records. Zoom in, or switch off Whole burst."})
	}
	if d.Value {
		lines = slices.Concat([]Line{d.burst(t, v, answer)}, counts(t.Info(), v, answer), lines)
	}
	return lines
}

func beginsWork(info *trace.Info, e trace.Event) bool {
	return e.Value != 0 && (info.Role(e.Type) == trace.RoleKernel || info.Role(e.Type) == trace.RoleCopy)
}

// counts returns a line with the instructions, IPC and frequency of a thread's
// burst. It returns none unless the counters were read at both its ends.
func counts(info *trace.Info, v *View, answer *timeline.Details) []Line {
	b := answer.Burst
	sums := map[producer.Detail]float64{}
	var readAtBegin, readAtEnd bool
	for _, e := range answer.Events {
		detail := producer.Lookup(&info.Labels, e.Type).Detail
		if detail != producer.Instructions && detail != producer.Cycles {
			continue
		}
		readAtBegin = readAtBegin || e.Time == b.Begin
		readAtEnd = readAtEnd || e.Time == b.End
		if b.Begin < e.Time && e.Time <= b.End {
			sums[detail] += float64(e.Value)
		}
	}
	instructions, cycles := sums[producer.Instructions], sums[producer.Cycles]
	if v.Window.Level != trace.Thread || answer.More || !readAtBegin || !readAtEnd || instructions == 0 {
		return nil
	}
	text := humanize.Comma(int64(instructions)) + " instructions"
	if cycles > 0 {
		nanoseconds := float64(b.End-b.Begin) * float64(info.Unit)
		text += fmt.Sprintf(", IPC %.2f, %.2f GHz", instructions/cycles, cycles/nanoseconds)
	}
	return []Line{{Name: "Counted in this burst", Text: text}}
}

func (d Details) burst(t *Trace, v *View, answer *timeline.Details) Line {
	b := answer.Burst
	clock := t.Clock()
	return Line{
		Time: clock.Time(b.Begin, 1),
		Name: v.RowLabel(t.Info(), answer.Row) + " · " + v.Name,
		Text: fmt.Sprintf("%s, for %s, until %s", d.value(v, t.Info(), answer), clock.Duration(b.End-b.Begin), clock.Time(b.End, 1)),
	}
}

// NoData stands for a value of 0 that no event gave.
const NoData = "no data"

func (d Details) value(v *View, info *trace.Info, answer *timeline.Details) string {
	switch x, _ := v.Splitter(info)(answer.Burst.Value); {
	case answer.NoData:
		return NoData
	case d.Format == "hex" && answer.Exact != nil:
		return fmt.Sprintf("%#x", uint64(answer.Exact.Number))
	case d.Format == "numbers" && answer.Exact != nil:
		return strconv.FormatInt(answer.Exact.Number, 10)
	case d.Format == "hex" && x == float64(int64(x)):
		return fmt.Sprintf("%#x", int64(x))
	case d.Format == "hex" || d.Format == "numbers":
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return v.Describe(info, answer)
}

// event writes the value from its integer, which a float64 could round.
func (d Details) event(info *trace.Info, e trace.Event) Line {
	line := Line{at: e.Time, Name: fmt.Sprint("type ", e.Type), Text: strconv.FormatInt(e.Value, 10)}
	switch labels := info.Labels.Types[e.Type]; {
	case d.Format == "hex":
		line.Text = fmt.Sprintf("%#x", uint64(e.Value))
	case d.Format != "numbers":
		if labels.Precision > 0 {
			line.Text = strconv.FormatFloat(float64(e.Value)*labels.Scale(), 'f', labels.Precision, 64)
		}
		line.Name = cmp.Or(labels.Label, line.Name)
		line.Text = cmp.Or(info.Labels.Short(labels.Values[e.Value]), line.Text)
	}
	return line
}

func message(t *Trace, v *View, p trace.Point) Line {
	m := p.Message
	info := t.Info()
	clock := t.Clock()
	var threads timeline.View
	line := Line{at: p.Time, Name: "Message from " + threads.RowLabel(info, int(m.From))}
	other := End{Row: info.RowOf(v.Window.Level, int(m.From), m.FromCPU), Time: m.LogicalSend}
	if p.Kind == trace.LogicalSend {
		line.Name = "Message to " + threads.RowLabel(info, int(m.To))
		// The burst that waited for the message ends as the message arrives.
		other = End{Row: info.RowOf(v.Window.Level, int(m.To), m.ToCPU), Time: max(m.LogicalRecv, m.Arrival()-1)}
	}
	if other.Row >= 0 {
		line.Other = &other
	}
	if kind := producer.LinkKind(info, m); kind != trace.LinkMessage && info.TypesByThread != nil {
		return asLink(line, p, kind, t)
	}
	line.Text = fmt.Sprintf("%s bytes, tag %d · logical %s to %s · physical %s to %s", humanize.Comma(m.Size), m.Tag,
		clock.Time(m.LogicalSend, 1), clock.Time(m.LogicalRecv, 1), clock.Time(m.PhysicalSend, 1), clock.Time(m.PhysicalRecv, 1))
	return line
}

// asLink rewords the line of a message that stands for a launch, or for a profiler's arrow.
func asLink(line Line, p trace.Point, kind trace.LinkKind, t *Trace) Line {
	m := p.Message
	noun := "Link"
	if kind == trace.LinkLaunch {
		noun = "Launch"
	}
	line.Name = noun + strings.TrimPrefix(line.Name, "Message")
	line.Text = fmt.Sprintf("from %s to %s", t.Clock().Time(m.LogicalSend, 1), t.Clock().Time(m.Arrival(), 1))
	line.Other = &End{Row: int(m.From), Time: m.LogicalSend, IsThread: true}
	if p.Kind == trace.LogicalSend {
		line.Other = &End{Row: int(m.To), Time: m.Arrival(), IsThread: true}
	}
	return line
}

// Text joins lines, with tabs between their parts.
func Text(lines []Line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.Time + "\t" + l.Name + "\t" + l.Text + "\n")
	}
	return text.String()
}
