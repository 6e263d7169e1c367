package producer

import (
	"regexp"

	"github.com/prvlens/prvlens/trace"
)

// runtimeTask is the meaning of a type whose value is the task that a worker runs now.
var runtimeTask = Type{Role: trace.RoleTask, Detail: RuntimeTask, Nesting: trace.Replacing}

// compssRules covers COMPSs, whose threads are in the state Running whatever they do.
var compssRules = []rule{
	{first: 8000000, label: regexp.MustCompile(`(?i)^(task)?$`), means: runtimeTask},
}

// ovniRules covers ovni, which writes no states. Its numbers are small and change, so labels decide.
var ovniRules = []rule{
	{first: 1, last: 999, label: regexp.MustCompile(`(?i)^((nOS-V|Nanos6|OpenMP) )?task type( of the \w+ thread)?$`), means: runtimeTask},
	{first: 1, last: 999, label: regexp.MustCompile(`(?i)^MPI function( of the \w+ thread)?$`), means: call(trace.RoleMPICall)},
}

// tareadorRules covers Tareador, in whose simulations each task is a thread.
var tareadorRules = []rule{
	{first: 7003, label: regexp.MustCompile(`(?i)^running task$`), means: runtimeTask},
}
