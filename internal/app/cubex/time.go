package cubex

import (
	"slices"
	"strings"
)

// A kind is the part of time that a region's own time belongs to.
type kind uint8

const (
	computation kind = iota
	mpi
	openMP
	pthreads
	overhead
	numKinds
)

// parts divide a time that the file leaves whole. The keys are those of the
// tree that Scalasca makes, so that a script need not mind which file it has.
var parts = [numKinds]metric{
	computation: {Key: "comp", Name: "Computation", Help: "Time in the program's own code."},
	mpi:         {Key: "mpi", Name: "MPI", Help: "Time in MPI calls."},
	openMP:      {Key: "omp_time", Name: "OpenMP", Help: "Time in OpenMP's barriers, locks and calls."},
	pthreads:    {Key: "pthread_time", Name: "POSIX threads", Help: "Time in calls to POSIX threads."},
	overhead:    {Key: "overhead", Name: "Overhead", Help: "Time of the measurement itself."},
}

var synchronizing = []string{"barrier", "implicit barrier", "critical", "atomic", "ordered", "flush", "task wait", "taskwait", "wrapper"}

// kindOf goes by the name too, since old files have no paradigms.
func kindOf(r *region) kind {
	switch {
	case r.Paradigm == "mpi" || strings.HasPrefix(r.Name, "MPI_"):
		return mpi
	case r.Paradigm == "openmp" && slices.Contains(synchronizing, r.Role),
		strings.HasPrefix(r.Name, "!$omp ") && strings.Contains(r.Name, "barrier @"):
		return openMP
	case r.Paradigm == "pthread":
		return pthreads
	case r.Name == "TRACE BUFFER FLUSH":
		return overhead
	}
	return computation
}

// waits has the keys of Scalasca's wait states. It stores them as roots, though
// they are disjoint parts of time.
var waits = [numKinds][]string{
	mpi: {
		"mpi_finalize_wait", "mpi_init_completion", "mpi_barrier_wait", "mpi_barrier_completion",
		"mpi_latesender", "mpi_latereceiver", "mpi_earlyreduce", "mpi_earlyscan", "mpi_latebroadcast",
		"mpi_wait_nxn", "mpi_nxn_completion", "mpi_rma_sync_late_post", "mpi_rma_comm_late_post",
		"mpi_rma_early_wait", "mpi_rma_wait_at_create", "mpi_rma_wait_at_free", "mpi_rma_wait_at_fence",
	},
	openMP:   {"omp_management", "omp_ebarrier_wait", "omp_ibarrier_wait", "omp_lock_contention_api", "omp_lock_contention_critical"},
	pthreads: {"pthread_management", "pthread_lock_contention_mutex_lock", "pthread_lock_contention_conditional"},
}

// takeWaits moves the wait states out of the roots.
func takeWaits(roots []*metric) (rest []*metric, taken [numKinds][]*metric) {
	for _, m := range roots {
		if k := slices.IndexFunc(waits[:], func(keys []string) bool { return slices.Contains(keys, m.Key) }); k >= 0 {
			taken[k] = append(taken[k], m)
		} else {
			rest = append(rest, m)
		}
	}
	return rest, taken
}

// canSplit reports whether the first root is a time without parts, and no other
// metric has the key of a part.
func canSplit(roots []*metric) bool {
	return roots[0].Key == "time" && len(roots[0].Children) == 0 && !hasPart(roots)
}

func hasPart(metrics []*metric) bool {
	return slices.ContainsFunc(metrics, func(m *metric) bool {
		return slices.ContainsFunc(parts[:], func(part metric) bool { return part.Key == m.Key }) || hasPart(m.Children)
	})
}
