package diagnosis

import (
	"fmt"
	"strconv"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// RecordHeader names the columns of [Report.Records].
var RecordHeader = []string{"kind", "name", "rank", "value", "text"}

// A record is one line of a report as CSV.
type record struct {
	kind, name, rank string
	value            *float64
	text             string
}

type records [][]string

func (list *records) add(r record) {
	value := ""
	if r.value != nil {
		value = strconv.FormatFloat(*r.value, 'f', -1, 64)
	}
	*list = append(*list, []string{r.kind, r.name, r.rank, value, r.text})
}

// Records lists a report's numbers, one to a line. Times are in seconds.
func (r *Report) Records() [][]string {
	var list records
	list.addEfficiency(r.Efficiency)
	for _, f := range r.Findings {
		list.add(record{kind: "finding", name: f.Pattern, value: &f.Seconds, text: f.Text})
	}
	for _, w := range r.Waits {
		if w.Seconds == 0 {
			continue
		}
		for rank := range w.ByRank {
			list.add(record{kind: "wait", name: w.Pattern, rank: strconv.Itoa(rank), value: &w.ByRank[rank]})
		}
	}
	for _, c := range r.Causes {
		list.add(record{kind: "cause", name: c.Path, rank: strconv.Itoa(c.Rank), value: &c.Seconds})
	}
	for _, f := range r.Critical {
		list.add(record{kind: "critical_path", name: f.Name, value: &f.Seconds})
	}
	for share := range run.NumShares {
		list.add(record{kind: "time", name: share.Key(), value: &r.Time[share]})
	}
	for _, f := range r.Findings {
		list.add(record{kind: "gain", name: f.Pattern, value: f.Gain, text: f.Why})
	}
	if r.Devices != nil {
		list.addDevices(r.Devices)
	}
	for _, region := range r.Regions {
		list.add(record{kind: "region", name: region.Name, value: &region.Seconds})
	}
	for _, note := range r.Notes {
		list.add(record{kind: "note", text: note})
	}
	return list
}

// EfficiencyRecords lists only those of some efficiencies.
func EfficiencyRecords(e *efficiency.Result) [][]string {
	var list records
	list.addEfficiency(e)
	return list
}

func (list *records) addEfficiency(e *efficiency.Result) {
	list.addFactors("efficiency", &e.Factors)
	if e.MPI != nil {
		list.addFactors("mpi", e.MPI)
	}
	if f := e.OpenMP; f != nil {
		list.add(record{kind: "openmp", name: "parallel", value: f.Parallel})
		list.add(record{kind: "openmp", name: "region", value: f.Region})
		list.add(record{kind: "openmp", name: "serial", value: f.Serial})
	}
	if e.Offload != nil {
		list.add(record{kind: "host", name: "offload", value: e.Offload})
	}
	if f := e.Devices; f != nil {
		list.add(record{kind: "devices", name: "parallel", value: f.Parallel})
		list.add(record{kind: "devices", name: "load_balance", value: f.LoadBalance})
		list.add(record{kind: "devices", name: "communication", value: f.Communication})
		list.add(record{kind: "devices", name: "orchestration", value: f.Orchestration})
	}
	if e.IPC != nil {
		list.add(record{kind: "counters", name: "ipc", value: e.IPC})
		list.add(record{kind: "counters", name: "frequency_ghz", value: e.GHz})
	}
}

func (list *records) addFactors(kind string, f *efficiency.Factors) {
	list.add(record{kind: kind, name: "parallel", value: f.Parallel})
	list.add(record{kind: kind, name: "load_balance", value: f.LoadBalance})
	list.add(record{kind: kind, name: "communication", value: f.Communication})
	list.add(record{kind: kind, name: "serialisation", value: f.Serialisation})
	list.add(record{kind: kind, name: "transfer", value: f.Transfer})
}

func (list *records) addDevices(d *devices.Result) {
	for share := range devices.NumShares {
		list.add(record{kind: "device_time", name: share.Key(), value: &d.Time[share]})
	}
	for _, use := range d.ByDevice {
		add := func(name string, nanoseconds int64) {
			list.add(record{kind: "device", name: name, rank: strconv.Itoa(use.Rank), value: new(float64(nanoseconds) / 1e9), text: fmt.Sprint("GPU ", use.Device)})
		}
		add("busy", use.Busy)
		add("compute", use.Compute)
		add("communication", use.Communication)
		add("copy", use.Copy)
		add("overlap", use.Overlap)
		add("waiting", use.Waiting)
	}
}
