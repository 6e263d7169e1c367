package parser_test

import (
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// streamArchive returns an archive of one thread and two streams, which are the ranks of window 0.
func streamArchive() (a *archive, stream int) {
	const locationsGroup byte = 1
	a = newArchive(false, 1)
	a.define(defLocation, 1, text("CUDA[3:7]"), gpuStream, 1, 0)
	a.define(defLocation, 2, text("CUDA [2:1:00007]"), gpuStream, 0, 0)
	a.define(defGroup, 5, text(""), byte(0), 3, 0, 1, 2, locationsGroup, cuda, 0)
	a.define(defCommunicator, 5, text(""), 5, nothing)
	a.define(defWindow, 0, text(""), 5)
	return a, 1
}

func TestRegionsOfAStreamAreKernelsCopiesOrNoWork(t *testing.T) {
	a, stream := streamArchive()
	a.visit(stream, 0, 10, a.region("_Z11memcpy_rowsPf", cuda, roleFunction, 0))
	a.visit(stream, 10, 20, a.region("COMPUTE IDLE", cuda, roleArtificial, 0))
	a.visit(stream, 20, 30, a.region("ncclDevKernel_AllReduce", cuda, roleFunction, 0))
	a.visit(stream, 30, 40, a.region("GPU: Context Synchronize", userCode, roleFunction, 0))
	a.visit(stream, 40, 50, a.region("GPU: Memcpy DtoH", userCode, roleFunction, 0))
	outer := a.region("synchronize_halo", cuda, roleFunction, 0)
	a.event(stream, 50, evEnter, outer)
	a.visit(stream, 52, 54, a.region("inner", cuda, roleFunction, 0))
	a.event(stream, 60, evLeave, outer)
	tr := a.open(t)
	wantLines(t, statesOf(t, tr, 1), "0-10 Running", "20-30 Running", "30-40 Synchronization", "40-50 Memory transfer", "50-60 Running")
	wantLines(t, eventsOf(t, tr, 1, extrae.Copy, extrae.CommunicationKernel),
		"0 63000006=memcpy_rows(float*)", "10 63000006=0",
		"20 63000007=ncclDevKernel_AllReduce", "30 63000007=0",
		"40 63000001=[CUDA memcpy Device-to-Host]", "50 63000001=0",
		"50 63000006=synchronize_halo", "60 63000006=0")
	for row, device := range map[int]int{1: 3, 2: 2} {
		if want := (trace.Row{Kind: trace.DeviceStream, Device: device}); tr.Rows[row] != want {
			t.Errorf("row %d is %v, want %v", row, tr.Rows[row], want)
		}
	}
}

func TestOneSidedTransfersOfAStreamAreCopies(t *testing.T) {
	const host, self, peer = 0, 1, 2
	a, stream := streamArchive()
	a.event(stream, 0, evGet, 0, host, 100, 42)
	a.event(stream, 10, evTransferDone, 0, 42)
	a.event(stream, 20, evPut, 0, host, 200, 42)
	a.event(stream, 30, evTransferDoneLater, 0, 42)
	a.event(stream, 35, evTransferDone, 0, 42)
	a.event(stream, 40, evGet, 0, self, 300, 1)
	a.event(stream, 45, evPut, 0, peer, 400, 2)
	a.event(stream, 50, evTransferDoneLater, 0, 1)
	a.event(stream, 60, evTransferDoneLater, 0, 2)
	tr := a.open(t)
	wantLines(t, statesOf(t, tr, 1), "0-10 Memory transfer", "20-30 Memory transfer", "40-60 Memory transfer")
	wantLines(t, eventsOf(t, tr, 1, extrae.Copy, extrae.Copy),
		"0 63000001=[CUDA memcpy Host-to-Device]", "10 63000001=0",
		"20 63000001=[CUDA memcpy Device-to-Host]", "30 63000001=0",
		"40 63000001=[CUDA memcpy Device-to-Device]", "45 63000001=0",
		"45 63000001=[CUDA memcpy Peer-to-Peer]", "60 63000001=0")
	wantLines(t, eventsOf(t, tr, 1, extrae.CopyBytes, extrae.CopyBytes),
		"0 63000002=100", "20 63000002=200", "40 63000002=300", "45 63000002=400")
	wantLines(t, tr.Warnings)
}

func TestGPUArchivesHaveTheirKeys(t *testing.T) {
	for _, name := range []string{"cuda-simple", "cuda-jacobi-gpu", "openacc-cloverleaf", "opencl"} {
		t.Run(name, func(t *testing.T) {
			file := "otf2-" + name + "/traces.otf2"
			tr := openGPUSample(t, file)
			wantLines(t, tr.Warnings)
			byName := talliesOf(t, tr, extrae.Kernel)
			copies := talliesOf(t, tr, extrae.Copy)
			var kernels tally
			for kind, want := range countKeys(t, file) {
				switch kind {
				case "RMA_GET":
					wantNear(t, kind, tally{count: copies["[CUDA memcpy Host-to-Device]"].count}, want, 0)
				case "RMA_PUT":
					wantNear(t, kind, tally{count: copies["[CUDA memcpy Device-to-Host]"].count}, want, 0)
				default:
					// The key rounds a sum of ticks, and a trace rounds each time.
					wantNear(t, kind, byName[producer.Demangle(strings.TrimPrefix(kind, "stream region "))], want, want.count)
					kernels.add(want)
				}
			}
			wantNear(t, "kernels", totalOf(t, tr, extrae.Kernel), kernels, kernels.count)
		})
	}
}
