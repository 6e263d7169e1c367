package diagnosis

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// A rankScript writes one rank's capture as PyTorch's profiler would, with times in microseconds.
type rankScript struct {
	rank     int
	events   []map[string]any
	launches int
}

// The threads of a script's host, and its streams.
const (
	mainThread, helperThread  = 100, 101
	computeStream, ncclStream = 7, 20
)

func (r *rankScript) slice(category, name string, process, thread int, from, to int64, args map[string]any) {
	r.events = append(r.events, map[string]any{
		"ph": "X", "cat": category, "name": name, "pid": process, "tid": thread, "ts": 1_000_000 + from, "dur": to - from, "args": args,
	})
}

// inRange adds a range that the program has marked.
func (r *rankScript) inRange(name string, from, to int64) {
	r.slice("user_annotation", name, mainThread, mainThread, from, to, nil)
}

func (r *rankScript) step(number int, from, to int64) {
	r.inRange(fmt.Sprint("ProfilerStep#", number), from, to)
}

func (r *rankScript) operator(thread int, name string, from, to int64) {
	r.slice("cpu_op", name, mainThread, thread, from, to, nil)
}

// launchLength is how long the call of each launch takes.
const launchLength = 5

// work adds a call that launches a kernel or a copy, and that work.
func (r *rankScript) work(category, name string, thread, stream int, launch, from, to int64) {
	r.launches++
	args := map[string]any{"correlation": r.launches, "device": 0, "stream": stream}
	call := "cudaLaunchKernel"
	if category == "gpu_memcpy" {
		call = "cudaMemcpyAsync"
	}
	r.slice("cuda_runtime", call, mainThread, thread, launch, launch+launchLength, args)
	r.slice(category, name, 0, stream, from, to, args)
}

func (r *rankScript) kernel(name string, launch, from, to int64) {
	r.work("kernel", name, mainThread, computeStream, launch, from, to)
}

func (r *rankScript) allReduce(launch, from, to int64) {
	r.work("kernel", "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)", mainThread, ncclStream, launch, from, to)
}

func (r *rankScript) synchronize(from, to int64) {
	r.slice("cuda_runtime", "cudaStreamSynchronize", mainThread, mainThread, from, to, nil)
}

// capture analyses a folder with a file for some ranks of a run.
func capture(t *testing.T, worldSize int, ranks []int, write func(*rankScript)) *Analysis {
	t.Helper()
	folder := t.TempDir()
	for _, rank := range ranks {
		r := &rankScript{rank: rank}
		write(r)
		file := map[string]any{
			"schemaVersion": 1, "traceEvents": r.events,
			"distributedInfo": map[string]any{"backend": "nccl", "rank": rank, "world_size": worldSize},
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("rank%d.json", rank)), must(json.Marshal(file)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return open(t, folder)
}

// onOneGPU analyses the capture of a run with one rank.
func onOneGPU(t *testing.T, write func(*rankScript)) *Analysis {
	t.Helper()
	return capture(t, 1, []int{0}, write)
}

func ofFocus(t *testing.T, a *Analysis) *Report { return must(a.Report(t.Context(), a.Focus.Span)) }
