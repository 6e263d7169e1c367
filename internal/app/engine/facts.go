package engine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// Facts says what a trace holds. Scripts rely on its JSON keys.
type Facts struct {
	Path         string      `json:"path"`
	Date         string      `json:"date"`
	Duration     int64       `json:"duration_ns"`
	Applications int64       `json:"applications"`
	Tasks        int64       `json:"tasks"`
	Threads      int64       `json:"threads"`
	Nodes        int64       `json:"nodes"`
	CPUs         int64       `json:"cpus"`
	States       int64       `json:"states"`
	Events       int64       `json:"events"`
	Messages     int64       `json:"messages"`
	EventTypes   []EventType `json:"event_types"`
	Warnings     []string    `json:"warnings"`
}

// An EventType is a type of which the trace has events.
type EventType struct {
	Type  uint32 `json:"type"`
	Label string `json:"label"`
}

// Facts describes the trace.
func (s *Snapshot) Facts() *Facts {
	info := s.Info
	count := func(level trace.Level) int64 { return int64(info.Count(level)) }
	f := &Facts{
		Path:         info.Path,
		Date:         info.Date,
		Duration:     info.End * int64(info.Unit),
		Applications: count(trace.Application),
		Tasks:        count(trace.Task),
		Threads:      count(trace.Thread),
		Nodes:        count(trace.Node),
		CPUs:         count(trace.CPU),
		States:       info.Counts.States,
		Events:       info.Counts.Events,
		Messages:     info.Counts.Messages,
		// JSON gets empty lists here, and never null.
		EventTypes: []EventType{},
		Warnings:   append([]string{}, info.Warnings...),
	}
	for _, t := range s.recorded {
		f.EventTypes = append(f.EventTypes, EventType{t, info.Labels.Types[t].Label})
	}
	return f
}

// Remarks returns the trace's warnings, and says so if its .pcf has no names to show.
func (s *Snapshot) Remarks() []string {
	labels := &s.Info.Labels
	hasNames := len(labels.States) > 0 || slices.ContainsFunc(s.recorded, func(t uint32) bool { return labels.Types[t].Label != "" })
	hasPCF := slices.ContainsFunc(s.Info.Files, func(file string) bool { return strings.EqualFold(filepath.Ext(file), ".pcf") })
	if hasNames || !hasPCF {
		return s.Info.Warnings
	}
	return append(slices.Clip(s.Info.Warnings), s.Info.Path+": its .pcf is empty or has none of its events, so values show as numbers")
}

// Lines returns the facts, but for the warnings, as pairs of a name and a text.
func (f *Facts) Lines() [][]string {
	lines := [][]string{
		{"Trace", f.Path},
		{"Date", f.Date},
		{"Duration", timeline.Clock{Unit: trace.Nanoseconds}.Time(f.Duration, 1)},
		{"Applications", humanize.Comma(f.Applications)},
		{"Tasks", humanize.Comma(f.Tasks)},
		{"Threads", humanize.Comma(f.Threads)},
		{"Nodes", humanize.Comma(f.Nodes)},
		{"CPUs", humanize.Comma(f.CPUs)},
		{"States", humanize.Comma(f.States)},
		{"Events", humanize.Comma(f.Events)},
		{"Messages", humanize.Comma(f.Messages)},
	}
	name := "Event types"
	for _, t := range f.EventTypes {
		lines = append(lines, []string{name, fmt.Sprintf("%-9d %s", t.Type, t.Label)})
		name = "" // only the first type has the heading
	}
	return lines
}
