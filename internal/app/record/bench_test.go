package record_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
)

// BenchmarkOverhead runs one rank without a tracer, under ours and under EZTrace, in turn, and reports the medians.
func BenchmarkOverhead(b *testing.B) {
	const calls = 1_000_000
	for _, m := range []mpi{"openmpi", "mpich"} {
		program := compile(b, m.tool("mpicc"), "overhead.c", "-O2", "-lm")
		b.Run(string(m)+"/call", func(b *testing.B) {
			plain, own, peer := compare(b, m, program, calls)
			b.ReportMetric(plain.nanoseconds, "plain-ns")
			for name, c := range map[string]cost{"prvlens": own, "eztrace": peer} {
				b.ReportMetric(c.nanoseconds-plain.nanoseconds, name+"-added-ns")
				b.ReportMetric(float64(c.bytes)/calls, name+"-bytes")
			}
		})
		b.Run(string(m)+"/compute", func(b *testing.B) {
			plain, own, peer := compare(b, m, program, 0)
			b.ReportMetric(100*(own.nanoseconds/plain.nanoseconds-1), "prvlens-added-%")
			b.ReportMetric(100*(peer.nanoseconds/plain.nanoseconds-1), "eztrace-added-%")
		})
	}
}

type cost struct {
	nanoseconds float64
	bytes       int64
}

func compare(b *testing.B, m mpi, program string, calls int) (plain, own, peer cost) {
	mpitest.Need(b, "eztrace")
	var plains, owns, peers []cost
	for b.Loop() {
		command := m.command("1", program, fmt.Sprint(calls))
		plains = append(plains, cost{nanoseconds: printedTime(b, plainOutput(b, command...))})

		recorder, output := newRecorder(b, command)
		var printed strings.Builder
		_, err := recorder.Run(b.Context(), command, output, record.Terminal{Stdout: &printed})
		check(b, err)
		owns = append(owns, cost{printedTime(b, printed.String()), sizeOfStreams(b, output)})

		command = m.command("1", "eztrace", "-t", string(m), program, fmt.Sprint(calls))
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = b.TempDir()
		text, err := cmd.Output()
		check(b, err)
		peers = append(peers, cost{printedTime(b, string(text)), sizeOfTree(b, cmd.Dir)})
	}
	b.ReportMetric(0, "ns/op")
	return median(plains), median(owns), median(peers)
}

func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.nanoseconds, b.nanoseconds) })
	return costs[len(costs)/2]
}

func printedTime(b *testing.B, output string) (nanoseconds float64) {
	_, number, _ := strings.Cut("\n"+output, "\nns ")
	_, err := fmt.Sscan(number, &nanoseconds)
	check(b, err)
	return nanoseconds
}

func sizeOfTree(b *testing.B, root string) (size int64) {
	check(b, filepath.Walk(root, func(_ string, stat fs.FileInfo, err error) error {
		if err == nil && !stat.IsDir() {
			size += stat.Size()
		}
		return err
	}))
	return size
}
