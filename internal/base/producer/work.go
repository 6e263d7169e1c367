package producer

import (
	"regexp"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
)

// CopyLabels has the label of each value of [extrae.Copy].
var CopyLabels = map[int64]string{
	0:                       "End",
	extrae.CopyWithinDevice: "[CUDA memcpy Device-to-Device]",
	extrae.CopyToHost:       "[CUDA memcpy Device-to-Host]",
	extrae.CopyToDevice:     "[CUDA memcpy Host-to-Device]",
	extrae.MemorySet:        "[CUDA memset]",
	extrae.CopyToPeer:       "[CUDA memcpy Peer-to-Peer]",
	extrae.CopyOther:        "[CUDA memcpy]",
}

// communicationLibrary matches the kernels of NCCL, RCCL and their like. It
// wants the start of a word, since other names hold those letters by chance.
var communicationLibrary = regexp.MustCompile(`(?:^|[^A-Za-z])(?:nccl|rccl|msccl|hccl)`)

// IsCommunicationKernel reports whether a kernel's name is one of such a library.
func IsCommunicationKernel(name string) bool {
	return strings.Contains(name, "ccl") && communicationLibrary.MatchString(name)
}

var deviceCallName = regexp.MustCompile(`^((cuda|cu|hip|cl|nccl)[A-Z][A-Za-z0-9]+(_v\d|_ptsz|_ptds)*$|hsa_|acc_\w+@|!\$omp target|DEVICE SYNCHRONIZE$)`)

// IsDeviceCallName reports whether a function's name is that of a call to the runtime of an accelerator.
func IsDeviceCallName(name string) bool { return deviceCallName.MatchString(name) }
