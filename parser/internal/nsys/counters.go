package nsys

import (
	"fmt"

	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// readMemory sums the allocations on each device, which --cuda-memory-usage records.
func (r *reader) readMemory() {
	const pinned, deallocation = 1, 1
	type usage struct {
		counter capture.Name
		bytes   int64
	}
	var time, global, device, bytes, kind, operation int64
	columns := []sqlite.Column{
		sqlite.Int("start", &time), sqlite.IntOr("globalPid", &global, 0), sqlite.IntOr("deviceId", &device, 0),
		sqlite.IntOr("bytes", &bytes, 0), sqlite.IntOr("memKind", &kind, 0), sqlite.IntOr("memoryOperationType", &operation, 0),
	}
	usages := map[deviceID]*usage{}
	r.db.Select(sqlite.Query{Table: "CUDA_GPU_MEMORY_USAGE_EVENTS", OrderBy: "start"}, columns, func() {
		if kind <= pinned { // That memory is the host's.
			return
		}
		p := r.process(global)
		id := deviceID{processOf(global), device}
		if usages[id] == nil {
			usages[id] = &usage{counter: r.file.Name(fmt.Appendf(nil, "GPU %d memory allocated (bytes)", r.gpu(p, device)))}
		}
		u := usages[id]
		if operation == deallocation {
			u.bytes = max(0, u.bytes-bytes) // The allocation may have come before the recording.
		} else {
			u.bytes += bytes
		}
		r.file.AddSample(capture.Place{Row: r.counters(p), Time: time}, u.counter, float64(u.bytes))
	})
}

// A metricID is one metric of one source. The lowest byte of the source is its GPU.
type metricID struct{ source, metric int64 }

func (id metricID) gpu() int { return int(uint8(id.source)) }

// readMetrics reads the samples of --gpu-metrics-devices, which describe a whole GPU.
func (r *reader) readMetrics() {
	type counter struct {
		row  *capture.Row
		name capture.Name
	}
	var id metricID
	var name []byte
	source, metric := sqlite.Int("typeId", &id.source), sqlite.Int("metricId", &id.metric)
	counters := map[metricID]counter{}
	r.db.Scan("TARGET_INFO_GPU_METRICS", []sqlite.Column{source, metric, sqlite.Text("metricName", &name)}, func() {
		counters[id] = counter{row: r.counters(r.userOf(id.gpu())), name: r.file.Name(fmt.Appendf(nil, "GPU %d %s", id.gpu(), name))}
	})
	var time, value int64
	r.db.Scan("GPU_METRICS", []sqlite.Column{source, metric, sqlite.Int("timestamp", &time), sqlite.IntOr("value", &value, 0)}, func() {
		if c, known := counters[id]; known {
			r.file.AddSample(capture.Place{Row: c.row, Time: time}, c.name, float64(value))
		}
	})
}

// userOf returns the first process that uses a GPU, or else the first of all.
func (r *reader) userOf(gpu int) *process {
	sorted := r.sortedProcesses()
	for _, p := range sorted {
		if p.gpus[gpu] {
			return p
		}
	}
	if len(sorted) == 0 {
		return r.process(0)
	}
	return sorted[0]
}
