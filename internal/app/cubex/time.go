package cubex

import (
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/producer"
)

// A kind is the part of time that a region's own time belongs to.
type kind uint8

const (
	computation kind = iota
	mpi
	openMP
	pthreads
	deviceCalls
	deviceCommunication
	inputOutput
	otherWaiting
	idle
	overhead
	numKinds
)

// parts divide a time that the file leaves whole. Where the tree that Scalasca
// makes has a part, the key is the same, so that a script need not mind which file it has.
var parts = [numKinds]metric{
	computation:         {Key: "comp", Name: "Computation", Help: "Time in the program's own code."},
	mpi:                 {Key: "mpi", Name: "MPI", Help: "Time in MPI calls."},
	openMP:              {Key: "omp_time", Name: "OpenMP", Help: "Time in OpenMP's barriers, locks and calls."},
	pthreads:            {Key: "pthread_time", Name: "POSIX threads", Help: "Time in calls to POSIX threads."},
	deviceCalls:         {Key: "device_calls", Name: "Device calls", Help: "Time of the host in calls to an accelerator, which includes waiting for it."},
	deviceCommunication: {Key: "device_communication", Name: "Device communication", Help: "Time of an accelerator in the kernels of NCCL or RCCL."},
	inputOutput:         {Key: "file_io", Name: "File I/O", Help: "Time in file calls other than MPI's."},
	otherWaiting:        {Key: "other_waiting", Name: "Other waiting", Help: "Time in SHMEM, and in the barriers and waits of other runtimes."},
	idle:                {Key: "device_idle", Name: "Idle devices", Help: "Time in which an accelerator runs nothing."},
	overhead:            {Key: "overhead", Name: "Overhead", Help: "Time of the measurement itself."},
}

var (
	waitingRoles = []string{"barrier", "implicit barrier", "critical", "atomic", "ordered", "flush", "task wait", "taskwait", "thread wait"}
	// managingRoles are the roles in which a thread is in OpenMP's runtime without waiting.
	managingRoles   = []string{"wrapper", "task create"}
	deviceParadigms = []string{"cuda", "hip", "opencl", "openacc"}
	// markedRoles are the roles of the ranges that a program marks, as with NVTX.
	markedRoles = []string{"user", "code", "loop", "phase", "dynamic"}

	openMPWaitName = regexp.MustCompile(`^!\$omp (implicit barrier|ibarrier|barrier|taskwait|taskgroup|atomic|flush|critical|ordered)( ?\(.*\))?( @|$)`)
)

// kindOf returns the kind of a region's own time. It goes by the name too, since old files have no paradigms.
func kindOf(r *region) kind {
	isWaiting := slices.Contains(waitingRoles, r.Role)
	switch {
	case r.Paradigm == "mpi" || strings.HasPrefix(r.Name, "MPI_"):
		return mpi
	case r.Name == "TRACE BUFFER FLUSH" || r.Name == "BUFFER FLUSH" || r.Name == "flush_cupti_activity_buffer":
		return overhead
	case r.Name == "COMPUTE IDLE":
		return idle
	case slices.Contains(deviceParadigms, r.Paradigm) && r.Role == "function" && producer.IsCommunicationKernel(r.Name):
		return deviceCommunication
	case slices.Contains(deviceParadigms, r.Paradigm) && !slices.Contains(markedRoles, r.Role),
		r.Paradigm != "compiler" && producer.IsDeviceCallName(r.Name):
		return deviceCalls
	case r.Paradigm == "openmp" && (isWaiting || slices.Contains(managingRoles, r.Role)), openMPWaitName.MatchString(r.Name):
		return openMP
	case r.Paradigm == "pthread" && !r.isContainer():
		return pthreads
	case strings.HasPrefix(r.Role, "file io"):
		return inputOutput
	case r.Paradigm == "shmem" || isWaiting:
		return otherWaiting
	}
	return computation
}

// notComputing returns the sorted names of the regions whose own time is no computation on a host.
func (c *calls) notComputing() []string {
	var names []string
	for node, k := range c.kinds {
		if k != computation {
			names = append(names, c.tree[node].Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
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
