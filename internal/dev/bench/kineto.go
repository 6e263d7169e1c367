package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// This file makes up what PyTorch's profiler would write of data-parallel training. Each
// step has a forward and a backward pass over some layers, and then an all-reduce.

const (
	layersPerStep = 150
	// stepBytes is about the text of one step.
	stepBytes = 716_000

	// These times are in nanoseconds.
	firstStepTime = 4_000_000_000_000_000
	stepTime      = 32_000_000
	reduceEnd     = 31_000_000 // within a step, on all ranks
	layerTime     = 80_000     // on the host

	mainThread, backwardThread  = 1000, 1001
	computeStream, reduceStream = 7, 20
)

var operatorNames = []string{"addmm", "mul", "layer_norm", "gelu", "softmax", "bmm", "dropout", "add", "copy_", "sum", "convolution"}

// writeCapture fills a folder with about size bytes, in a file for each rank.
func writeCapture(ctx context.Context, folder string, ranks int, size int64) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	steps := max(1, int((size/int64(ranks)+stepBytes/2)/stepBytes))
	writers, ctx := panics.WithContext(ctx)
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for rank := range ranks {
		writers.Go(func() error {
			file, err := os.OpenFile(filepath.Join(folder, fmt.Sprintf("rank%d.json", rank)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if err != nil {
				return err
			}
			w := &rankWriter{out: bufio.NewWriterSize(file, 1<<20), rank: rank, ranks: ranks}
			return errors.Join(w.write(ctx, steps), file.Close())
		})
	}
	return writers.Wait()
}

// A rankWriter writes the file of one rank.
type rankWriter struct {
	out         *bufio.Writer
	rank, ranks int

	// The profiler writes all operators before all calls and kernels, so the steps are played twice.
	writesOperators bool
	random          *rand.Rand
	serial          int
	streamFree      int64
}

func (w *rankWriter) printf(format string, args ...any) { _, _ = fmt.Fprintf(w.out, format, args...) } // Flush gives the error.

func (w *rankWriter) device() int { return w.rank % 8 }

func (w *rankWriter) write(ctx context.Context, steps int) error {
	w.printf(`{
  "schemaVersion": 1,
  "deviceProperties": [{"id": %d, "name": "Made-up GPU", "totalGlobalMem": 85899345920, "numSms": 108}],
  "distributedInfo": {"backend": "nccl", "rank": %d, "world_size": %d},
  "baseTimeNanoseconds": 1760000000000000000,
  "traceEvents": [`, w.device(), w.rank, w.ranks)
	for _, operators := range []bool{true, false} {
		w.writesOperators = operators
		w.random = rand.New(rand.NewPCG(uint64(w.rank), 0))
		w.serial = 0
		w.streamFree = 0
		for step := range steps {
			if err := ctx.Err(); err != nil {
				return err
			}
			w.step(step)
		}
	}
	w.printf(`
  {
    "name": "thread_name", "ph": "M", "ts": %s, "pid": %d, "tid": %[2]d,
    "args": {"name": "thread %[2]d (python)"}
  }
  ],
  "traceName": "rank%d.json"
}
`, micros(firstStepTime), mainThread, w.rank)
	return w.out.Flush()
}

func micros(nanoseconds int64) string {
	return fmt.Sprintf("%d.%03d", nanoseconds/1000, nanoseconds%1000)
}

func (w *rankWriter) step(step int) {
	const passTime = layersPerStep * layerTime
	begin := firstStepTime + int64(step)*stepTime
	w.host("user_annotation", fmt.Sprint("ProfilerStep#", step+1), mainThread, begin, stepTime-1000, "")
	w.copyBatch(begin + 2000)

	time := begin + 100_000
	if w.rank == w.ranks/2 {
		w.host("user_annotation", "load batch", mainThread, time, 2_000_000, "") // This rank is late.
		time += 2_001_000
	}
	w.host("user_annotation", "forward", mainThread, time, passTime, "")
	for layer := range int64(layersPerStep) {
		w.layer(int(layer), mainThread, time+layer*layerTime+1000)
		w.layer(layersPerStep+int(layer), backwardThread, time+passTime+layer*layerTime+1000)
	}
	w.allReduce(time+2*passTime+10_000, begin+reduceEnd)
}

// slice writes a complete event in the profiler's layout.
func (w *rankWriter) slice(category, name string, pid, tid int, begin, length int64, args string) {
	w.printf(`
  {
    "ph": "X", "cat": "%s", "name": "%s", "pid": %d, "tid": %d,
    "ts": %s, "dur": %s,
    "args": {
      "External id": %d,%s
    }
  },`, category, name, pid, tid, micros(begin), micros(length), w.serial, args)
}

func (w *rankWriter) host(category, name string, thread int, begin, length int64, args string) {
	w.serial++
	if w.writesOperators {
		w.slice(category, name, mainThread, thread, begin, length, fmt.Sprintf(`"Record function id": 0, %s"Ev Idx": %d`, args, w.serial))
	}
}

// layer writes some nested operators, of which one launches a kernel.
func (w *rankWriter) layer(layer, thread int, begin int64) {
	name := operatorNames[layer%len(operatorNames)]
	width := 64 * (1 + layer%layersPerStep)
	shapes := fmt.Sprintf(`"Sequence number": %d, "Fwd thread id": 0, "Input type": ["float", "float", "Scalar"], `+
		`"Input Strides": [[%d, 1], [1], []], "Input Dims": [[512, %[2]d], [%[2]d], []], `, w.serial, width)
	jitter := w.random.Int64N(5000)
	w.host("cpu_op", fmt.Sprint("model::block", layer%40), thread, begin, 65_000+jitter, "")
	w.host("cpu_op", "aten::empty", thread, begin+2000+jitter/3, 2000+jitter/2, "")
	w.host("cpu_op", "aten::view", thread, begin+9000+jitter/4, 1500+jitter/2, shapes)
	w.host("cpu_op", "aten::"+name, thread, begin+15_000+jitter/2, 40_000+jitter, shapes)

	kernel := fmt.Sprintf("void made_up::%s_kernel<%d, float%s>(int, float const*, float*)",
		name, layer%60, strings.Repeat(", made_up::Tile<128, 64, 8>", layer%12))
	length := 20_000 + int64(layer%17)*4000 + w.random.Int64N(3000)
	launch := begin + 25_000 + jitter
	start := max(launch+9000, w.streamFree+1000)
	w.streamFree = start + length
	w.launch("cudaLaunchKernel", thread, launch, "kernel", kernel, computeStream, start, length, kernelArgs(width))
}

func kernelArgs(blocks int) string {
	return fmt.Sprintf(`
      "queued": 0, "registers per thread": 40,
      "shared memory": 1024,
      "blocks per SM": %f,
      "warps per SM": %f,
      "grid": [%d, 1, 1],
      "block": [256, 1, 1],
      "est. achieved occupancy %%": 75`, float64(blocks)/108, float64(8*blocks)/108, blocks)
}

func (w *rankWriter) copyBatch(begin int64) {
	const size = 1 << 20
	w.host("cpu_op", "aten::to", mainThread, begin, 60_000, "")
	length := 40_000 + w.random.Int64N(5000)
	args := fmt.Sprintf(` "bytes": %d, "memory bandwidth (GB/s)": %v`, size, size/float64(length))
	w.launch("cudaMemcpyAsync", mainThread, begin+5000, "gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", computeStream, begin+20_000, length, args)
}

func (w *rankWriter) allReduce(begin, end int64) {
	w.host("user_annotation", "nccl:all_reduce", mainThread, begin, 50_000, "")
	start := max(begin+30_000, w.streamFree+2000)
	args := kernelArgs(8) + fmt.Sprintf(`, "Collective name": "allreduce", "In msg nelems": 25000000, "Out msg nelems": 25000000, `+
		`"Group size": %d, "dtype": "Float", "Process Group Name": "0", "Process Group Description": "default_pg"`, w.ranks)
	length := end + w.random.Int64N(4000) - start
	w.launch("cudaLaunchKernelExC", mainThread, begin+10_000, "kernel", "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
		reduceStream, start, length, args)
	if !w.writesOperators {
		args := fmt.Sprintf(` "cbid": 165, "correlation": %d`, 2*w.serial+1)
		w.slice("cuda_runtime", "cudaDeviceSynchronize", mainThread, mainThread, begin+60_000, start+length+5000-(begin+60_000), args)
	}
}

// launch writes a call, its work, and the two ends of the arrow between them.
func (w *rankWriter) launch(call string, thread int, callTime int64, category, name string, stream int, begin, length int64, args string) {
	if w.writesOperators {
		return
	}
	const flow = `
  {
    "ph": "%s", "id": %d, "pid": %d, "tid": %d, "ts": %s,
    "cat": "ac2g", "name": "ac2g"%s
  },`
	correlation := 2 * w.serial
	place := fmt.Sprintf(` "device": %d, "context": 1, "stream": %d, "correlation": %d,`, w.device(), stream, correlation)
	w.slice(category, name, w.device(), stream, begin, length, place+args)
	w.printf(flow, "f", correlation, w.device(), stream, micros(begin), `, "bp": "e"`)
	w.slice("cuda_runtime", call, mainThread, thread, callTime, 6000+callTime%1000, fmt.Sprintf(` "cbid": 211, "correlation": %d`, correlation))
	w.printf(flow, "s", correlation, mainThread, thread, micros(callTime), "")
}
