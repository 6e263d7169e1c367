package costs

import (
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// outline is the metric tree of a trace. The spaces before a key give its depth.
var outline = []struct {
	key, name string
	unit      profile.Unit
	help      string
}{
	{"time", "Time", profile.Seconds, "All time of all threads of the host."},
	{" computation", "Computation", profile.Seconds, "The program's own work."},
	{" mpi", "MPI", profile.Seconds, "Time in MPI calls."},
	{"  mpi-management", "Management", profile.Seconds, "Starting and ending MPI, and making communicators."},
	{"   wait-at-finalize", "Wait at finalize", profile.Seconds, "Waiting for the last rank to reach MPI_Finalize."},
	{"   wait-at-create", "Wait to create or free", profile.Seconds, "Waiting for the last rank to make or free a communicator or a window."},
	{"  mpi-barrier", "Barrier", profile.Seconds, "Time in MPI_Barrier."},
	{"   wait-at-barrier", "Wait at barrier", profile.Seconds, "Waiting for the last member to enter."},
	{"  mpi-point-to-point", "Point to point", profile.Seconds, "Sending, receiving and completing requests."},
	{"   late-sender", "Late sender", profile.Seconds, "Receiving or probing for a message before its send has begun."},
	{"    wrong-order", "Wrong order", profile.Seconds, "The same, while an earlier message could have been received."},
	{"   late-receiver", "Late receiver", profile.Seconds, "Completing a send before its receive is posted."},
	{"   polling", "Polling", profile.Seconds, "Tests and probes that find nothing."},
	{"  mpi-collective", "Collective", profile.Seconds, "Collectives that move data."},
	{"   early-reduce", "Early reduce", profile.Seconds, "The root, waiting for the last sender."},
	{"   early-scan", "Early scan", profile.Seconds, "Waiting for a lower rank to enter a scan."},
	{"   late-broadcast", "Late broadcast", profile.Seconds, "Waiting for the root to enter."},
	{"   wait-at-nxn", "Wait at N x N", profile.Seconds, "Waiting for the last member of an all-to-all operation."},
	{"   late-neighbour", "Late neighbour", profile.Seconds, "Waiting for a member of a neighbourhood collective."},
	{"   late-member", "Late member", profile.Seconds, "Waiting for a member that the operation itself does not require."},
	{"  mpi-one-sided", "One-sided", profile.Seconds, "Remote memory access."},
	{"   wait-at-fence", "Wait at fence", profile.Seconds, "Waiting for the last rank to enter a fence."},
	{"  mpi-io", "File I/O", profile.Seconds, "MPI's own file calls."},
	{"   wait-at-file", "Wait at collective I/O", profile.Seconds, "Waiting for the last rank to enter a collective file call."},
	{"  burst-wait", "Wait between bursts", profile.Seconds, "In burst mode, time in MPI until a late rank comes too."},
	{" runtime", "Threading", profile.Seconds, "Time in OpenMP or another threading runtime."},
	{"  scheduling", "Scheduling", profile.Seconds, "Forking, joining and handing out work."},
	{"  synchronization", "Synchronization", profile.Seconds, "Barriers and locks."},
	{"   omp-barrier", "Wait at OpenMP barrier", profile.Seconds, "Waiting for the last thread at a barrier within a region."},
	{"   omp-join", "Wait at end of region", profile.Seconds, "Waiting for the last thread to finish a parallel region."},
	{"   omp-taskwait", "Wait for tasks", profile.Seconds, "Waiting in a taskwait or at the end of a taskgroup."},
	{"   omp-lock", "Wait for lock", profile.Seconds, "Waiting for a lock or a critical section."},
	{"   blocked", "Blocked", profile.Seconds, "Waiting in any other way, such as for a POSIX thread."},
	{" io", "I/O", profile.Seconds, "Reading and writing files."},
	{" collective", "Other collectives", profile.Seconds, "Collectives of another library than MPI on the host, such as gloo's."},
	{"  late-rank", "Late rank", profile.Seconds, "Waiting for the last rank to enter."},
	{" device", "Calls to a GPU", profile.Seconds, "The host's time in the runtime of a GPU."},
	{"  wait-for-gpu", "Wait for the GPU", profile.Seconds, "Waiting for its work to end."},
	{" wait-for-helper", "Wait for a helper", profile.Seconds, "A main thread, while another thread of its process does the work."},
	{" tracing", "Tracing", profile.Seconds, "The tracer's own work, and time in which it was off."},
	{" other", "Other states", profile.Seconds, "Time in any other state."},
	{" idle-threads", "Idle threads", profile.Seconds, "Workers outside parallel regions, at the call path of their master."},
	{"gpu", "Time of GPUs", profile.Seconds, "The work of all streams, below the call path that launched it."},
	{" gpu-computation", "Kernels", profile.Seconds, "Kernels that compute, and graphs."},
	{" gpu-communication", "Communication kernels", profile.Seconds, "Kernels of NCCL or the like."},
	{"  late-rank-gpu", "Late rank, on the GPU", profile.Seconds, "Waiting for the last rank's kernel to start."},
	{" gpu-copy", "Copies", profile.Seconds, "Copying and setting memory."},
	{"visits", "Visits", profile.Count, "How often a function or call was entered."},
	{"bytes", "Message bytes", profile.Bytes, "Point-to-point messages, counted at both ends."},
	{" bytes-sent", "Sent", profile.Bytes, "At the call that starts the send."},
	{" bytes-received", "Received", profile.Bytes, "At the call that completes the receive."},
	{"delay", "Delay costs", profile.Seconds, "Waiting, charged to the thread and path that caused it."},
	{" delay-short-term", "Short-term", profile.Seconds, "The waiting that a delay caused at once."},
	{" delay-long-term", "Long-term", profile.Seconds, "The further waiting that spread from that."},
	{"critical-path", "Critical path", profile.Seconds, "Time on the chain of work that decides the length of the run."},
	{"critical-imbalance", "Critical-path imbalance", profile.Seconds, "About the run time that balancing a path would save."},
	{"imbalance", "Computational imbalance", profile.Seconds, "How far each thread's computation in a path is from the mean."},
	{"instructions", "Instructions", profile.Count, "Completed in computation, where the trace has counters."},
	{"cycles", "Cycles", profile.Count, "Spent in computation, where the trace has counters."},
}

var traceMetrics, traceAbout = metricsOfOutline()

func metricsOfOutline() (tree profile.Tree, about []profile.Metric) {
	ancestors := []int{-1} // of the next line, if it is one level deeper
	for i, line := range outline {
		key := strings.TrimSpace(line.key)
		depth := len(line.key) - len(key)
		tree = append(tree, profile.Node{Name: line.name, Parent: ancestors[depth]})
		about = append(about, profile.Metric{Key: key, Unit: line.unit, Help: line.help})
		ancestors = append(ancestors[:depth+1], i)
	}
	return tree, about
}

// CheckMetric reports whether the profile of a trace would have a metric.
func CheckMetric(name string) error {
	p := profile.Profile{About: traceAbout}
	p.Trees[profile.Metrics] = traceMetrics
	_, err := p.Metric(name)
	return err
}

// metric returns the node of a key, or -1.
func metric(key string) int32 {
	return int32(slices.IndexFunc(traceAbout, func(m profile.Metric) bool { return m.Key == key }))
}

var (
	ofActivity = func() (metrics [run.NumActivities]int32) {
		for activity := range run.NumActivities {
			metrics[activity] = metric(activity.Metric())
		}
		return metrics
	}()
	ofPattern = func() (metrics [run.NumPatterns]int32) {
		for p := range run.NumPatterns {
			metrics[p] = metric(p.Key())
		}
		return metrics
	}()

	computation       = metric("computation")
	visits            = metric("visits")
	bytesSent         = metric("bytes-sent")
	bytesReceived     = metric("bytes-received")
	shortTerm         = metric("delay-short-term")
	longTerm          = metric("delay-long-term")
	critical          = metric("critical-path")
	criticalImbalance = metric("critical-imbalance")
	imbalance         = metric("imbalance")
	instructions      = metric("instructions")
	cycles            = metric("cycles")
)
