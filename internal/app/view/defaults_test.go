package view

import (
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

func TestFirstViewsFollowTheRoles(t *testing.T) {
	for _, c := range []struct {
		eventType uint32
		label     string
		want      []string
	}{
		{30000000, "Sampled functions", []string{"sampled-functions", "sample-profile"}},
		{7003, "running task", []string{"tasks", "threads-in-tasks", "task-profile", "task-granularity"}},
		{11, "nOS-V task type of the RUNNING thread", []string{"tasks", "threads-in-tasks", "task-profile", "task-granularity"}},
		{60000023, "Executed OpenMP task function", []string{"useful-duration", "tasks", "task-profile", "task-granularity"}},
		{90000001, "Cluster ID", []string{"clusters", "useful-duration", "cluster-profile", "useful-histogram"}},
	} {
		info := tracetest.Ring(2, 1).Open(64).Info
		info.EventTypes = []uint32{c.eventType}
		info.Labels.Types = map[uint32]trace.EventType{c.eventType: {Label: c.label}}
		producer.Describe(&info)
		var names []string
		for _, o := range Defaults(&info) {
			names = append(names, o.Name)
			v, warnings, err := o.View(&info)
			if err != nil || warnings != nil || v.Check(&info) != nil {
				t.Errorf("%s: %v, %q, %v", o.Name, err, warnings, v.Check(&info))
			}
		}
		if !slices.Equal(names, c.want) {
			t.Errorf("with %s: %q, want %q", c.label, names, c.want)
		}
	}
}
