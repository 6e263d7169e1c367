package producer

import (
	"regexp"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

func work(detail Detail) Type {
	return Type{Role: trace.RoleKernel, Detail: detail, Nesting: trace.Replacing}
}

// nsys2prvRules has what nsys2prv adds to Extrae's types for CUDA.
var nsys2prvRules = []rule{
	// Extrae has a kernel's source line under this number.
	{first: extrae.CommunicationKernel, label: regexp.MustCompile(`(?i)NCCL`), means: work(Communication)},
	// Extrae has a stream's number under this one.
	{first: extrae.Graph, label: regexp.MustCompile(`(?i)graph`), means: work(Graph)},
	{first: extrae.CopyBytes, label: regexp.MustCompile(`(?i)size`), means: argument(CopyBytes)},
	{first: 9000, last: 99999, label: regexp.MustCompile(`(?i)^NVTX .*(ranges?|domain)`), means: function(trace.RoleFunction, UserFunction, 0)},
}
