package producer

import (
	"regexp"
	"strconv"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// rowNames has the names by which producers mark rows that are no threads of
// the host. A pattern's first group, if it has matched, is the device's number.
var rowNames = []struct {
	pattern *regexp.Regexp
	kind    trace.RowKind
}{
	{regexp.MustCompile(`^(?:CUDA|HIP|GPU)-D(\d+)\.S\d+`), trace.DeviceStream},       // Extrae and nsys2prv
	{regexp.MustCompile(`^CUDA-(\d+)\.\d+-`), trace.DeviceStream},                    // Extrae before 2020
	{regexp.MustCompile(`^(?:GPU_[\w-]+\.\d+|OpenCL-)`), trace.DeviceStream},         // Extrae
	{regexp.MustCompile(`^STREAM (?:.*?\w ?\[(\d+):\d+[\]:])?`), trace.DeviceStream}, // translated from OTF2
	{regexp.MustCompile(`, GPU (\d+) stream -?\d+`), trace.DeviceStream},             // imported from a capture
	{regexp.MustCompile(`, counters$`), trace.MetricsOnly},                           // imported from a capture
	{regexp.MustCompile(`^(?:METRICS |Metrics GPU(\d+))`), trace.MetricsOnly},        // translated from OTF2, and nsys2prv
}

// rowsOf returns the kind of each thread, or nil if all are threads of a host.
func rowsOf(objects *trace.Objects) []trace.Row {
	names := objects.Names[trace.Thread]
	if len(names) == 0 {
		return nil
	}
	var rows []trace.Row
	threads := objects.Count(trace.Thread)
	for thread, name := range names[:min(len(names), threads)] {
		row := rowNamed(name)
		if row.Kind == trace.HostThread {
			continue
		}
		if rows == nil {
			rows = make([]trace.Row, threads)
		}
		rows[thread] = row
	}
	return rows
}

func rowNamed(name string) trace.Row {
	for _, known := range rowNames {
		if !known.pattern.MatchString(name) {
			continue
		}
		row := trace.Row{Kind: known.kind}
		if match := known.pattern.FindStringSubmatch(name); len(match) > 1 {
			row.Device, _ = strconv.Atoi(match[1]) // A name without a number is of device 0.
		}
		return row
	}
	return trace.Row{}
}

// LinkKind returns what a message record stands for. A .prv has no other way
// to write the launch of a kernel or the creation of a task.
func LinkKind(info *trace.Info, m *trace.Message) trace.LinkKind {
	switch {
	case m.Kind != trace.LinkMessage:
		return m.Kind
	case m.Tag == extraeTaskTag, m.Tag == extrae.FlowTag && isImported(&info.Objects):
		return trace.LinkDependency
	case info.Kind(int(m.From)) == trace.DeviceStream || info.Kind(int(m.To)) == trace.DeviceStream:
		return trace.LinkLaunch
	}
	return trace.LinkMessage
}
