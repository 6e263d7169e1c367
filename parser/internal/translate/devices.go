package translate

import (
	"regexp"
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

var (
	deviceParadigms = []otf2.Paradigm{otf2.CUDA, otf2.HIP, otf2.OpenCL, otf2.OpenACC}
	// deviceCallRoles leaves out the roles of kernels and of the ranges that a program marks.
	deviceCallRoles = []otf2.Role{
		otf2.Wrapper, otf2.Artificial, otf2.Barrier, otf2.ImplicitBarrier,
		otf2.DataTransfer, otf2.Allocate, otf2.Deallocate, otf2.Reallocate,
	}

	deviceWaitName     = regexp.MustCompile(`(?i)synchronize|^clFinish$|^clWaitForEvents$|^acc_(async_)?wait|^hsa_signal_wait|^WAIT FOR COMMAND QUEUE$`)
	deviceTransferName = regexp.MustCompile(`(?i)memcpy|memory_(async_)?copy|^clEnqueue(Read|Write|Copy)|^acc_(update|upload|download|copy)`)
)

// isDeviceCall reports whether a host thread in a region is in the runtime of an
// accelerator. Converters mark such calls as user code, so the name counts too,
// unless the compiler has instrumented the function.
func isDeviceCall(name string, defined otf2.Region) bool {
	if slices.Contains(deviceParadigms, defined.Paradigm) && slices.Contains(deviceCallRoles, defined.Role) {
		return true
	}
	return defined.Paradigm != otf2.Compiler && producer.IsDeviceCallName(name)
}

func deviceCall(name string, defined otf2.Region) region {
	switch {
	case deviceWaitName.MatchString(name), defined.Role == otf2.Barrier, defined.Role == otf2.ImplicitBarrier:
		return region{state: extrae.StateSynchronization, construct: event{extrae.DeviceCall, extrae.DeviceWait}}
	case copiesMemory(name, defined):
		return region{state: extrae.StateMemoryTransfer, construct: event{extrae.DeviceCall, extrae.DeviceTransfer}}
	}
	return region{state: extrae.StateOthers, construct: event{extrae.DeviceCall, extrae.DeviceOther}}
}

func copiesMemory(name string, defined otf2.Region) bool {
	return defined.Role == otf2.DataTransfer || deviceTransferName.MatchString(name)
}
