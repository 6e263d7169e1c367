package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/hardware"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// Facts says what a trace holds. Scripts rely on its JSON keys.
type Facts struct {
	Path         string `json:"path"`
	Date         string `json:"date"`
	Duration     int64  `json:"duration_ns"`
	Applications int64  `json:"applications"`
	Tasks        int64  `json:"tasks"`
	Threads      int64  `json:"threads"`
	Nodes        int64  `json:"nodes"`
	CPUs         int64  `json:"cpus"`
	States       int64  `json:"states"`
	Events       int64  `json:"events"`
	Messages     int64  `json:"messages"`
	DeviceWork
	EventTypes []EventType `json:"event_types"`
	Warnings   []string    `json:"warnings"`
	// Job is nil unless prvlens has recorded the run.
	Job      *trace.Job `json:"job"`
	Hardware []Hardware `json:"hardware"` // by rank

	hasStreams bool
}

// Hardware is what one rank ran on. What the trace does not tell is nil.
type Hardware struct {
	Host      *string  `json:"host"`
	CPU       *string  `json:"cpu"`
	Cores     []int    `json:"cores"`
	OtherLoad *float64 `json:"other_load"`
}

func hardwareOf(info *trace.Info) []Hardware {
	known := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	ranks := make([]Hardware, info.Count(trace.Task))
	for task := range ranks {
		hosts := info.Names[trace.Node]
		switch {
		case info.Job != nil && task < len(info.Job.Ranks):
			h := info.Job.Ranks[task]
			ranks[task] = Hardware{Host: known(h.Host), CPU: known(h.CPU), Cores: h.Cores, OtherLoad: h.OtherLoad}
		case task < len(info.TaskNode) && info.TaskNode[task] >= 0 && info.TaskNode[task] < len(hosts):
			ranks[task].Host = known(hosts[info.TaskNode[task]])
		}
	}
	return ranks
}

// An EventType is a type of which the trace has events.
type EventType struct {
	Type  uint32 `json:"type"`
	Label string `json:"label"`
}

// CountedFacts is like [Snapshot.Facts], but also reads the streams of a run on GPUs. It counts
// their kernels, and tells launches from messages.
func (s *Snapshot) CountedFacts(ctx context.Context) (*Facts, error) {
	work, err := s.deviceWork(ctx)
	if err != nil {
		return nil, err
	}
	f := s.Facts()
	f.DeviceWork = work
	f.Messages -= work.Launches + work.Dependencies
	f.hasStreams = producer.HasStreams(&s.Info.Objects)
	return f, nil
}

// Facts describes the trace, as far as that takes no records.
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
		Job:          info.Job,
		Hardware:     hardwareOf(info),
		// JSON gets empty lists here, and never null.
		EventTypes: []EventType{},
		Warnings:   append([]string{}, slices.Concat(info.Warnings, hardware.Cautions(info.Job))...),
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
	if f.Dependencies > 0 {
		lines = append(lines, []string{"Dependencies", humanize.Comma(f.Dependencies)})
	}
	if f.hasStreams {
		length := timeline.Clock{Unit: trace.Nanoseconds}.Duration(f.KernelTime)
		lines = append(lines, []string{"Launches", humanize.Comma(f.Launches)})
		lines = append(lines, []string{"Kernels", humanize.Comma(f.Kernels) + ", of " + length + " in all"})
	}
	lines = append(lines, hardware.Lines(f.Job)...)
	name := "Event types"
	for _, t := range f.EventTypes {
		lines = append(lines, []string{name, fmt.Sprintf("%-9d %s", t.Type, t.Label)})
		name = "" // only the first type has the heading
	}
	return lines
}
