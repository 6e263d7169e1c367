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
// In each, rank 0 spends 20 ms in serial, and then every rank 320 ms / Ranks in
// shared and 2 ms * Ranks in growing, before all meet in a barrier.
type Program struct {
	Ranks int
	// Noise lengthens shared by a part of it, and Slow doubles it on some ranks.
	Noise float64
	Slow  []int
}

// Write writes the run as name.prv, with its labels, and returns the path.
func (p Program) Write(t testing.TB, folder, name string) string {
	t.Helper()
	var records strings.Builder
	begin := int64(1000) // microseconds
	for iteration := 1; iteration <= 4; iteration++ {
		ends := make([]int64, p.Ranks)
		for rank := range ends {
			shared, serial := int64(320_000*(1+p.Noise))/int64(p.Ranks), int64(0)
			if rank == 0 {
				serial = 20_000
			}
			if slices.Contains(p.Slow, rank) {
				shared *= 2
			}
			ends[rank] = begin
			fmt.Fprintf(&records, "2:0:1:%d:1:%d:1000:%d\n", rank+1, begin, iteration)
			for function, length := range []int64{serial, shared, 2000 * int64(p.Ranks)} {
				fmt.Fprintf(&records, "2:0:1:%d:1:%d:60000019:%d\n2:0:1:%[1]d:1:%[4]d:60000019:0\n", rank+1, ends[rank], function+1, ends[rank]+length)
				ends[rank] += length
			}
		}
		end := slices.Max(ends)
		for rank, time := range ends {
			fmt.Fprintf(&records, "1:0:1:%d:1:%d:%d:1\n1:0:1:%[1]d:1:%[3]d:%[4]d:13\n", rank+1, begin, time, end)
			fmt.Fprintf(&records, "2:0:1:%d:1:%d:50000002:8\n2:0:1:%[1]d:1:%[3]d:50000002:0\n", rank+1, time, end)
		}
		begin = end
	}
	var tasks []string
	for rank := range p.Ranks {
		tasks = append(tasks, fmt.Sprint("1:", rank/4+1))
	}
	nodes := (p.Ranks + 3) / 4
	header := fmt.Sprintf("#Paraver (01/02/2020 at 10:00):%d:%d(%s4):1:%d(%s)\n", begin, nodes, strings.Repeat("4,", nodes-1), p.Ranks, strings.Join(tasks, ","))
	path := filepath.Join(folder, name)
	if err := errors.Join(
		os.MkdirAll(folder, 0o700),
		os.WriteFile(path+".prv", fmt.Appendf(nil, "%s%s2:0:1:1:1:%d:1000:0\n", header, &records, begin), 0o600),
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
