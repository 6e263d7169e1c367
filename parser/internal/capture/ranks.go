package capture

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var rankInName = regexp.MustCompile(`(?i)rank[-_ .]?(\d{1,9})(?:\D|$)`)

// namedRank returns the rank in a file's name, or [UnknownRank].
func (m member) namedRank() int {
	match := rankInName.FindStringSubmatch(m.baseName())
	if match == nil {
		return UnknownRank
	}
	rank, _ := strconv.Atoi(match[1]) // The pattern takes only numbers that fit.
	return rank
}

// listProcesses puts the processes of all files in the order of their tasks, and the files in that of their processes.
func (r *run) listProcesses() error {
	for _, f := range r.files {
		r.processes = append(r.processes, f.processes...)
	}
	if !r.onlySlices {
		if err := r.assignRanks(); err != nil {
			return err
		}
		slices.SortFunc(r.processes, func(a, b *Process) int { return cmp.Compare(a.Rank, b.Rank) })
	}
	for task, p := range r.processes {
		p.task = task
	}
	slices.SortFunc(r.files, func(a, b *File) int { return cmp.Compare(a.processes[0].task, b.processes[0].task) })
	return nil
}

// assignRanks gives a rank to each process that has none: the one in its file's name, or else the first that is free.
func (r *run) assignRanks() error {
	owners := map[int]*Process{}
	for _, p := range r.processes {
		if p.Rank < 0 {
			continue
		}
		if other := owners[p.Rank]; other != nil {
			return r.duplicateRank(other, p)
		}
		owners[p.Rank] = p
	}
	for _, p := range r.processes {
		rank := p.file.member.namedRank()
		if p.Rank >= 0 || rank == UnknownRank || len(p.file.processes) > 1 {
			continue
		}
		if other := owners[rank]; other != nil {
			return r.duplicateRank(other, p)
		}
		p.Rank = rank
		owners[rank] = p
	}
	free := 0
	for _, p := range r.processes {
		if p.Rank >= 0 {
			continue
		}
		for owners[free] != nil {
			free++
		}
		p.Rank = free
		owners[free] = p
	}
	return nil
}

func (r *run) duplicateRank(first, second *Process) error {
	if first.file == second.file {
		return fmt.Errorf("%s: two of its processes are rank %d", first.file.member.path, first.Rank)
	}
	return fmt.Errorf("%s: %s and %s are both of rank %d; open one of them, or put the files of each capture in a folder of their own",
		r.path, first.file.member.name, second.file.member.name, first.Rank)
}
