package producer

import (
	"regexp"
	"slices"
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

// copyWords is searched in order. An A is one of CUDA's arrays, which lie on the device.
var copyWords = []struct {
	words []string
	kind  uint32
}{
	{[]string{"memset"}, extrae.MemorySet},
	{[]string{"htod", " htoa", "hosttodevice", "enqueuewrite"}, extrae.CopyToDevice},
	{[]string{"dtoh", " atoh", "devicetohost", "enqueueread"}, extrae.CopyToHost},
	{[]string{"dtod", " atoa", " atod", " dtoa", "devicetodevice"}, extrae.CopyWithinDevice},
	{[]string{"ptop", "peer"}, extrae.CopyToPeer},
}

// CopyKindOf returns the value of [extrae.Copy] that the name of a copy tells.
func CopyKindOf(name string) uint32 {
	name = strings.ToLower(name)
	for _, known := range copyWords {
		if slices.ContainsFunc(known.words, func(word string) bool { return strings.Contains(name, word) }) {
			return known.kind
		}
	}
	return extrae.CopyOther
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
