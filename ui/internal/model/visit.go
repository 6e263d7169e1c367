package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// This file has what What/Where tells of a kernel, a copy or a slice of a profiled host, and the way along its links.

// VisitLines returns the lines about a slice that was picked in a timeline.
func (d Details) VisitLines(t *Trace, v *View, answer *timeline.Details, visit *engine.Visit) (lines []Line) {
	if d.Value {
		whole := *answer
		whole.Burst.Begin = visit.From
		whole.Burst.End = visit.To
		line := d.burst(t, v, &whole)
		line.Wraps = hasLongName(t, visit)
		lines = append(lines, line)
	}
	return append(lines, d.aboutVisit(t, visit)...)
}

// hasLongName reports whether a slice's name would push its duration out of a line. The slice may be nil.
func hasLongName(t *Trace, visit *engine.Visit) bool {
	const maxName = 50
	return visit != nil && len(t.Info().Labels.Short(visit.Name)) > maxName
}

// aboutVisit returns a slice's first link, its arguments, and its other links, which may be many.
func (d Details) aboutVisit(t *Trace, visit *engine.Visit) (lines []Line) {
	var links []Line
	if d.Messages {
		links = linkLines(t, visit)
	}
	first := min(1, len(links))
	lines = append(lines, links[:first]...)
	if d.Events {
		lines = append(lines, d.arguments(t.Info(), visit.Arguments, visit.Texts)...)
	}
	if d.Value && t.Info().Labels.Short(visit.Name) != visit.Name {
		lines = append(lines, Line{Name: "Whole name", Text: visit.Name, Wraps: true})
	}
	return append(lines, links[first:]...)
}

func endOf(link engine.Link) End { return End{Row: link.Thread, Time: link.Time, IsThread: true} }

func linkLines(t *Trace, visit *engine.Visit) (lines []Line) {
	info := t.Info()
	clock := t.Clock()
	var threads timeline.View
	for _, link := range visit.Links {
		other := endOf(link)
		line := Line{Time: clock.Time(link.Time, 1), Other: &other}
		line.Text = threads.RowLabel(info, link.Thread)
		if link.Name != "" {
			line.Text = info.Labels.Short(link.Name) + ", on " + line.Text
		}
		switch toStream := info.Kind(link.Thread) == trace.DeviceStream; {
		case link.Kind == trace.LinkLaunch && toStream:
			line.Name = "Launches"
		case link.Kind == trace.LinkLaunch:
			line.Name = "Launched by"
			if delay := visit.From - link.Time; delay >= 0 {
				line.Text += ", " + clock.Duration(delay) + " earlier"
			}
		case link.Outgoing:
			line.Name = "Leads to"
		default:
			line.Name = "Comes from"
		}
		lines = append(lines, line)
	}
	if visit.MoreLinks {
		lines = append(lines, Line{Text: "There are more links. Pick a slice inside this one."})
	}
	return lines
}

// arguments returns a line for each event, but one for the three sides of a grid, and one for each key of a text.
func (d Details) arguments(info *trace.Info, events []trace.Event, texts map[int64]string) (lines []Line) {
	for _, e := range events {
		line := d.event(info, e)
		shape := producer.ShapeOf(&info.Labels, e.Type)
		last := len(lines) - 1
		switch {
		case d.isText(info, e, texts):
			lines = append(lines, keyLines(line, texts[e.Value])...)
		case shape != "" && last >= 0 && lines[last].Name == shape:
			lines[last].Text += " × " + line.Text
		default:
			line.Name = cmp.Or(shape, line.Name)
			lines = append(lines, line)
		}
	}
	return lines
}

// isText reports whether an event is to be shown as the string that it stands for.
func (d Details) isText(info *trace.Info, e trace.Event, texts map[int64]string) bool {
	return d.Format != "numbers" && d.Format != "hex" && texts[e.Value] != "" && producer.IsText(info, e.Type)
}

// keyLines returns a line for each key of a JSON object, in their order. Any other text goes into the event's own line.
func keyLines(event Line, text string) (lines []Line) {
	event.Text = text
	event.Wraps = true
	decoder := json.NewDecoder(strings.NewReader(text))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return []Line{event}
	}
	for decoder.More() {
		key, err := decoder.Token()
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return []Line{event}
		}
		line := Line{at: event.at, Name: fmt.Sprint(key), Wraps: true}
		if json.Unmarshal(value, &line.Text) != nil || line.Text == "" { // Only a string loses its quotes.
			line.Text = string(value)
		}
		line.Text = strings.Join(strings.Fields(line.Text), " ")
		lines = append(lines, line)
	}
	return lines
}

// Follow picks the other end of a message or a link.
func (t *Trace) Follow(end End) {
	if !end.IsThread {
		t.GoTo(t.Pick.View, end.Row, end.Time)
		return
	}
	if v := t.timelineWith(end.Row); v != nil {
		t.GoTo(v.ID, end.Row, end.Time)
	}
}

// timelineWith returns the timeline in which a thread's end of a link is best seen, and adds one if there is none.
func (t *Trace) timelineWith(thread int) *View {
	info := t.Info()
	wanted, suits := view.Builtin(view.KernelsAndCalls, info)
	if !suits || !hasRow(&wanted, info, thread) {
		wanted, suits = view.Builtin(view.Slices, info)
	}
	if !suits {
		return t.threadTimeline()
	}
	for _, v := range t.DockedTimelines() {
		if !v.Stacked && reflect.DeepEqual(v.Window, wanted.Window) {
			return v
		}
	}
	t.Add(wanted)
	return t.Timeline()
}

func hasRow(v *view.View, info *trace.Info, row int) bool {
	all := v.AllRows(info)
	return all == nil || slices.Contains(all, row)
}
