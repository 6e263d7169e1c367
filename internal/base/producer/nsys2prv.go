package producer

import (
	"regexp"

	"github.com/prvlens/prvlens/trace"
)

// nsys2prvRules has what nsys2prv adds to Extrae's types for CUDA.
var nsys2prvRules = []rule{
	// Extrae has a kernel's source line under this number.
	{first: 63000007, label: regexp.MustCompile(`(?i)NCCL`), means: call(trace.RoleKernel)},
	{first: 9000, last: 99999, label: regexp.MustCompile(`(?i)^NVTX .*(ranges?|domain)`), means: function(trace.RoleFunction, UserFunction, 0)},
}
