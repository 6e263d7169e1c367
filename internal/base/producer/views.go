package producer

import (
	"maps"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/shortname"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/trace"
)

// This file has what the views need to know of a run on GPUs.

// These are the states of a stream that runs a kernel, and of one that copies.
const KernelState, CopyState = extrae.StateRunning, extrae.StateMemoryTransfer

// These are the states in which a trace does not show what a thread does.
const IdleState, NotCreatedState, NotTracedState = extrae.StateIdle, extrae.StateNotCreated, extrae.StateTracingDisabled

// DescribeForViews fills in the short names of a trace's kernels, and which threads have
// which types. It follows [Describe], and leaves a trace of hosts alone.
func DescribeForViews(tr *trace.Trace) {
	var kernels []string
	for _, eventType := range tr.TypesOf(trace.RoleKernel) {
		kernels = slices.AppendSeq(kernels, maps.Values(tr.Labels.Types[eventType].Values))
	}
	if len(kernels) > 0 {
		tr.Labels.ShortNames = shortname.Of(kernels, kernelName)
	}
	if tr.Rows == nil && !isImported(&tr.Objects) {
		return
	}
	tr.TypesByThread = make([][]uint32, tr.Count(trace.Thread))
	for thread := range tr.TypesByThread {
		tr.TypesByThread[thread] = tr.TypesOn(thread)
	}
}

// kernelName returns a kernel's name as its programmer wrote it. AMD's tools add a suffix to its symbol.
func kernelName(label string) string { return Demangle(strings.TrimSuffix(fullLabel(label), ".kd")) }

// IsFromProfiler reports whether a trace was imported from a profiler's files, or converted from such.
func IsFromProfiler(objects *trace.Objects) bool {
	return len(objects.Names[trace.Application]) > 0 && isImported(objects)
}

// HasStreams reports whether some row of a trace is a device's stream.
func HasStreams(objects *trace.Objects) bool {
	return slices.ContainsFunc(objects.Rows, func(row trace.Row) bool { return row.Kind == trace.DeviceStream })
}

// IsGauge reports whether the events of a type measure a level that holds until the next, such as the memory in use.
func IsGauge(info *trace.Info, eventType uint32) bool {
	const captureCounters = 100_000
	const firstMetric, lastMetric = 9400, 9499 // of nsys2prv
	switch {
	case info.Role(eventType) != trace.RoleNone || len(info.Labels.Types[eventType].Values) > 0:
		return false
	case firstMetric <= eventType && eventType <= lastMetric:
		return HasStreams(&info.Objects)
	}
	isCounter := extrae.FirstCaptureCounter <= eventType && eventType < extrae.FirstCaptureCounter+captureCounters
	return isCounter && IsFromProfiler(&info.Objects)
}

// CountsBytes reports whether the values of a type are the size of a copy, or a level in bytes.
func CountsBytes(info *trace.Info, eventType uint32) bool {
	isLevel := IsGauge(info, eventType) && strings.HasSuffix(info.Labels.Types[eventType].Label, "(bytes)")
	return isLevel || Lookup(&info.Labels, eventType).Detail == CopyBytes
}

// Nestings returns how each event type of a trace begins and ends slices.
func Nestings(info *trace.Info) map[uint32]trace.Nesting {
	nestings := map[uint32]trace.Nesting{}
	for _, eventType := range info.EventTypes {
		nestings[eventType] = Lookup(&info.Labels, eventType).Nesting
	}
	return nestings
}

// IsText reports whether the values of a type are the numbers of strings.
func IsText(info *trace.Info, eventType uint32) bool {
	return info.Role(eventType) == trace.RoleArgument && Lookup(&info.Labels, eventType).Detail == Text
}

// TextOf returns the string that a value of such a type stands for. A .prv has it as the value's label.
func TextOf(tr *trace.Trace, eventType uint32, value int64) (string, error) {
	labels := tr.Labels.Types[eventType].Values
	if label, isLabelled := labels[value]; isLabelled || tracefile.IsPRV(tr.Path) {
		return label, nil
	}
	return tr.Text(value)
}

// Texts returns the strings that some of some events stand for, by their values.
func Texts(tr *trace.Trace, events []trace.Event) (texts map[int64]string, err error) {
	for _, e := range events {
		if !IsText(&tr.Info, e.Type) {
			continue
		}
		if texts == nil {
			texts = map[int64]string{}
		}
		texts[e.Value], err = TextOf(tr, e.Type, e.Value)
		if err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// ShapeOf returns "Grid" or "Block" for a type that has one side of that of a kernel, and else "".
func ShapeOf(labels *trace.Labels, eventType uint32) string {
	const sides = 3
	side := int64(eventType) - extrae.FirstDimension
	switch {
	case side < 0 || side >= 2*sides || labels.Types[eventType].Label != CaptureLabels[eventType]:
		return ""
	case side < sides:
		return "Grid"
	}
	return "Block"
}
