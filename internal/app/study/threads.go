package study

import (
	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// addThreads counts a trace's ranks and threads. Streams and rows of metrics are neither, nor are the
// helper threads of a capture, whose number is a matter of chance. The work of those counts for their rank's first thread.
func (r *Run) addThreads(info *trace.Info) {
	worldSize, isCapture := producer.Capture(&info.Objects)
	r.followers = map[int]int{}
	gpus := map[[2]int]bool{} // by task and device
	for task := range info.Count(trace.Task) {
		before := len(r.threads)
		rank := r.Ranks
		if isCapture {
			rank = producer.RankOf(&info.Objects, task)
		}
		first, end := info.Within(trace.Task, task, trace.Thread)
		for thread := first; thread < end; thread++ {
			isHost := info.Kind(thread) == trace.HostThread
			switch {
			case isHost && (!isCapture || thread == first):
				r.threads = append(r.threads, cubex.Thread{Leaf: thread, Rank: rank})
			case len(r.threads) > before && (!isHost || !producer.IsLane(&info.Objects, thread)):
				r.followers[thread] = before
			}
			if info.Kind(thread) == trace.DeviceStream {
				gpus[[2]int{task, info.Rows[thread].Device}] = true
			}
		}
		if len(r.threads) == before {
			continue
		}
		r.Ranks++
		if task < len(info.TaskNode) {
			r.RankNode = append(r.RankNode, info.Name(trace.Node, info.TaskNode[task]))
		}
	}
	r.Threads = len(r.threads)
	r.gpus = len(gpus)
	if isCapture && r.Ranks > 0 {
		r.sizeCapture(worldSize)
	}
}

// sizeCapture gives a capture the size of its whole run. One rank may drive several GPUs, which then count as its threads.
func (r *Run) sizeCapture(worldSize int) {
	present := r.Ranks
	r.Ranks = max(present, worldSize)
	r.gpus = r.gpus * r.Ranks / present
	r.Threads = max(r.Ranks, r.gpus)
}

// kernelSeconds returns the time for which all GPUs compute, or nil if the trace has none.
func (r *Run) kernelSeconds() *float64 {
	if d := r.Efficiency.Devices; d != nil && d.Parallel != nil {
		return new(*d.Parallel * r.deviceSeconds * float64(r.gpus))
	}
	return nil
}
