package profile

import (
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// outline is the metric tree of a trace. The spaces before a key give its depth.
var outline = []struct {
	key, name string
	unit      Unit
	help      string
}{
	{"time", "Time", Seconds, "All time of all threads."},
	{" computation", "Computation", Seconds, "Time in the state Running."},
	{" mpi", "MPI", Seconds, "Time in MPI calls."},
	{"  mpi-management", "Management", Seconds, "Starting and ending MPI, and making communicators."},
	{"   wait-at-finalize", "Wait at finalize", Seconds, "Waiting for the last rank to reach MPI_Finalize."},
	{"  mpi-barrier", "Barrier", Seconds, "Time in MPI_Barrier."},
	{"   wait-at-barrier", "Wait at barrier", Seconds, "Waiting for the last member to enter."},
	{"  mpi-point-to-point", "Point to point", Seconds, "Sending, receiving and completing requests."},
	{"   late-sender", "Late sender", Seconds, "Receiving a message before its send has begun."},
	{"    wrong-order", "Wrong order", Seconds, "The same, while an earlier message could have been received."},
	{"   late-receiver", "Late receiver", Seconds, "A blocking send, before its receive is posted."},
	{"  mpi-collective", "Collective", Seconds, "Collectives that move data."},
	{"   early-reduce", "Early reduce", Seconds, "The root, waiting for the last sender."},
	{"   early-scan", "Early scan", Seconds, "Waiting for a lower rank to enter a scan."},
	{"   late-broadcast", "Late broadcast", Seconds, "Waiting for the root to enter."},
	{"   wait-at-nxn", "Wait at N x N", Seconds, "Waiting for the last member of an all-to-all operation."},
	{"  mpi-one-sided", "One-sided", Seconds, "Remote memory access."},
	{"  mpi-io", "File I/O", Seconds, "MPI's own file calls."},
	{" runtime", "Threading", Seconds, "Time in OpenMP or another threading runtime."},
	{"  scheduling", "Scheduling", Seconds, "Forking, joining and handing out work."},
	{"  synchronization", "Synchronization", Seconds, "Barriers and locks."},
	{"   omp-barrier", "Wait at OpenMP barrier", Seconds, "Waiting for the last thread at a barrier within a region."},
	{"   omp-join", "Wait at end of region", Seconds, "Waiting for the last thread to finish a parallel region."},
	{"   omp-lock", "Wait for lock", Seconds, "Waiting for a lock or a critical section."},
	{" io", "I/O", Seconds, "Time in the state I/O, which includes the tracer's own."},
	{" other", "Other states", Seconds, "Time in any other state."},
	{" idle-threads", "Idle threads", Seconds, "Workers outside parallel regions, at the call path of their master."},
	{"visits", "Visits", Count, "How often a function or call was entered."},
	{"bytes", "Message bytes", Bytes, "Point-to-point messages, counted at both ends."},
	{" bytes-sent", "Sent", Bytes, "At the call that starts the send."},
	{" bytes-received", "Received", Bytes, "At the call that completes the receive."},
	{"delay", "Delay costs", Seconds, "Waiting, charged to the thread and path that caused it."},
	{" delay-short-term", "Short-term", Seconds, "The waiting that a delay caused at once."},
	{" delay-long-term", "Long-term", Seconds, "The further waiting that spread from that."},
	{"critical-path", "Critical path", Seconds, "Time on the chain of work that decides the length of the run."},
	{"critical-imbalance", "Critical-path imbalance", Seconds, "About the run time that balancing a path would save."},
	{"imbalance", "Computational imbalance", Seconds, "How far each thread's computation in a path is from the mean."},
}

var traceMetrics, traceAbout = func() (tree Tree, about []Metric) {
	parents := []int{-1}
	for i, m := range outline {
		key := strings.TrimSpace(m.key)
		parents = append(parents[:len(m.key)-len(key)+1], i)
		tree, about = append(tree, Node{m.name, parents[len(parents)-2]}), append(about, Metric{key, m.unit, m.help})
	}
	return tree, about
}()

// CheckMetric reports whether the profile of a trace would have a metric.
func CheckMetric(name string) error {
	_, err := findMetric(traceMetrics, traceAbout, name)
	return err
}

func metric(key string) int32 {
	return int32(slices.IndexFunc(traceAbout, func(m Metric) bool { return m.Key == key }))
}

var (
	ofActivity = [...]int32{
		run.Computing: metric("computation"), run.Scheduling: metric("scheduling"), run.Synchronizing: metric("synchronization"),
		run.InputOutput: metric("io"), run.Untraced: metric("other"), run.Other: metric("other"),
		run.MPIManagement: metric("mpi-management"), run.MPIBarrier: metric("mpi-barrier"), run.MPIPointToPoint: metric("mpi-point-to-point"),
		run.MPICollective: metric("mpi-collective"), run.MPIOneSided: metric("mpi-one-sided"), run.MPIFile: metric("mpi-io"),
	}
	ofPattern = func() (metrics [run.NumPatterns]int32) {
		for p := range run.NumPatterns {
			metrics[p] = metric(p.Key())
		}
		return metrics
	}()

	visits, bytesSent, bytesReceived       = metric("visits"), metric("bytes-sent"), metric("bytes-received")
	shortTerm, longTerm                    = metric("delay-short-term"), metric("delay-long-term")
	critical, criticalImbalance, imbalance = metric("critical-path"), metric("critical-imbalance"), metric("imbalance")
)
