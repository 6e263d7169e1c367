package tracetest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Program is a run of four iterations, marked by events of type 1000, on nodes of four ranks.
// In each, rank 0 spends 20 ms in the function "serial". Then every rank spends
// 320 ms / Ranks in "shared" and 2 ms * Ranks in "growing", and all meet in a barrier.
type Program struct {
	Ranks int
	// Noise lengthens "shared" by this fraction, and Slow doubles it on some ranks.
	Noise float64
	Slow  []int
}

// The numbers in a program's records.
const (
	iterationType  = 1000
	collectiveType = 50000002
	barrier        = 8
	running        = 1
	inCollective   = 13
	ranksPerNode   = 4
)

// records is the text of a trace whose tasks have one thread each. Times are in microseconds.
type records struct{ strings.Builder }

func (r *records) state(rank int, begin, end int64, state int) {
	fmt.Fprintf(r, "1:0:1:%d:1:%d:%d:%d\n", rank+1, begin, end, state)
}

func (r *records) event(rank int, time int64, eventType, value int) {
	fmt.Fprintf(r, "2:0:1:%d:1:%d:%d:%d\n", rank+1, time, eventType, value)
}

// durations returns the time that a rank spends in each function, in one iteration.
func (p Program) durations(rank int) []int64 {
	var serial int64
	if rank == 0 {
		serial = 20_000
	}
	shared := int64(320_000*(1+p.Noise)) / int64(p.Ranks)
	if slices.Contains(p.Slow, rank) {
		shared *= 2
	}
	growing := 2000 * int64(p.Ranks)
	return []int64{serial, shared, growing}
}

// iterate writes one iteration, and returns when it ends.
func (p Program) iterate(r *records, iteration int, begin int64) (end int64) {
	arrivals := make([]int64, p.Ranks) // at the barrier
	for rank := range arrivals {
		r.event(rank, begin, iterationType, iteration)
		time := begin
		for i, duration := range p.durations(rank) {
			r.event(rank, time, Function, i+1)
			time += duration
			r.event(rank, time, Function, 0)
		}
		arrivals[rank] = time
	}
	end = slices.Max(arrivals)
	for rank, arrival := range arrivals {
		r.state(rank, begin, arrival, running)
		r.state(rank, arrival, end, inCollective)
		r.event(rank, arrival, collectiveType, barrier)
		r.event(rank, end, collectiveType, 0)
	}
	return end
}

func (p Program) header(end int64) string {
	var tasks []string
	for rank := range p.Ranks {
		tasks = append(tasks, fmt.Sprint("1:", rank/ranksPerNode+1))
	}
	nodes := (p.Ranks + ranksPerNode - 1) / ranksPerNode
	cpus := slices.Repeat([]string{fmt.Sprint(ranksPerNode)}, nodes)
	return fmt.Sprintf("#Paraver (01/02/2020 at 10:00):%d:%d(%s):1:%d(%s)\n",
		end, nodes, strings.Join(cpus, ","), p.Ranks, strings.Join(tasks, ","))
}

// Write writes the run as name.prv, with its labels, and returns the path.
func (p Program) Write(t testing.TB, folder, name string) string {
	t.Helper()
	var r records
	time := int64(1000)
	for iteration := 1; iteration <= 4; iteration++ {
		time = p.iterate(&r, iteration, time)
	}
	r.event(0, time, iterationType, 0)
	path := filepath.Join(folder, name)
	if err := errors.Join(
		os.MkdirAll(folder, 0o700),
		os.WriteFile(path+".prv", []byte(p.header(time)+r.String()), 0o600),
		os.WriteFile(path+".pcf", []byte("EVENT_TYPE\n0 60000019 Function\nVALUES\n1 serial\n2 shared\n3 growing\n"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return path + ".prv"
}

// Series writes three repeats of the program on 1 to 16 ranks, and returns their folder.
func Series(t testing.TB) string {
	folder := t.TempDir()
	for ranks := 1; ranks <= 16; ranks *= 2 {
		for repeat := range 3 {
			Program{Ranks: ranks, Noise: float64(repeat-1) / 100}.Write(t, folder, fmt.Sprintf("p%02d-r%d", ranks, repeat))
		}
	}
	return folder
}
