package capture

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/trace"
)

// describe returns all of the trace but its records.
func (r *run) describe() trace.Info {
	info := trace.Info{Objects: r.layOut(), Labels: r.label(), Unit: trace.Nanoseconds, Date: emit.Date(r.date()), End: r.end}
	r.numberCounters(&info.Labels)
	info.Communicators = r.numberGroups()
	return info
}

// date returns when the capture began, if its clock counts from 1970, and otherwise when it was written.
func (r *run) date() time.Time {
	const firstPlausibleYear = 2000
	if begin := time.Unix(0, r.origin); begin.Year() >= firstPlausibleYear {
		return begin
	}
	return r.files[0].member.modified
}

func (r *run) label() trace.Labels {
	labels := emit.FixedLabels()
	labels.States[extrae.StateLaunching] = "Configuring accelerator"
	for eventType, label := range producer.CaptureLabels {
		labels.Types[eventType] = trace.EventType{Label: label}
	}
	labels.Types[extrae.Copy] = trace.EventType{Label: producer.CaptureLabels[extrae.Copy], Values: maps.Clone(producer.CopyLabels)}
	for _, f := range r.files {
		for eventType, label := range f.labels {
			labels.Types[eventType] = trace.EventType{Label: label, Values: labels.Types[eventType].Values}
		}
	}
	r.names.number()
	for use := range r.names.uses {
		labelled := labels.Types[use.eventType]
		if labelled.Values == nil {
			labelled.Values = map[int64]string{0: "End"}
			labels.Types[use.eventType] = labelled
		}
		// Of two names for one fixed value, the choice must not depend on the order of a map.
		value := cmp.Or(use.value, use.name.number)
		labelled.Values[value] = max(labelled.Values[value], use.name.text)
	}
	if r.names.overflow != nil {
		r.warn("there are more than %d names, or %d MB of them; the rest are shown as %s", maxNames, maxNamesBytes>>20, overflowLabel)
	}
	return labels
}

// numberGroups makes a communicator of the groups with each key.
func (r *run) numberGroups() []trace.Communicator {
	byKey := map[string][]*Group{}
	for _, f := range r.files {
		for _, group := range f.groups {
			byKey[group.key] = append(byKey[group.key], group)
		}
	}
	taskOfRank := map[int]int{}
	for _, p := range r.processes {
		taskOfRank[p.Rank] = p.task
	}
	var communicators []trace.Communicator
	for i, key := range slices.Sorted(maps.Keys(byKey)) {
		id := int64(i + 1)
		var size int
		for _, group := range byKey[key] {
			size = max(size, group.Size, len(group.Ranks))
		}
		for _, group := range byKey[key] {
			group.id = id
			group.Size = size
		}
		if tasks := membersOf(byKey[key], taskOfRank); len(tasks) > 0 {
			communicators = append(communicators, trace.Communicator{ID: id, Tasks: tasks})
		}
	}
	return communicators
}

// membersOf returns the tasks of a group, given what each file knows of it: those that are listed, and then any other users.
func membersOf(known []*Group, taskOfRank map[int]int) []int {
	var tasks []int
	isMember := map[int]bool{}
	fullest := slices.MaxFunc(known, func(a, b *Group) int { return cmp.Compare(len(a.Ranks), len(b.Ranks)) })
	for _, rank := range fullest.Ranks {
		if task, isPresent := taskOfRank[rank]; isPresent && !isMember[task] {
			isMember[task] = true
			tasks = append(tasks, task)
		}
	}
	listed := len(tasks)
	for _, group := range known {
		for row := range group.users {
			if task := row.Process.task; row.records > 0 && !isMember[task] {
				isMember[task] = true
				tasks = append(tasks, task)
			}
		}
	}
	slices.Sort(tasks[listed:])
	return tasks
}
