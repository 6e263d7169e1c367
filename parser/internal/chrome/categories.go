package chrome

import "bytes"

// A category says what Kineto means by an event.
type category uint8

// Other producers may use the words of the categories that are marked as doubtful.
const (
	generic category = iota
	ignored          // says nothing that other events do not

	operator
	annotation
	pythonFunction
	runtimeCall
	overhead // doubtful
	memory
	deviceCopy

	oldOperator    // doubtful
	oldRuntimeCall // doubtful
	oldCopy        // doubtful
	kernel         // doubtful
)

func (c category) isCopy() bool { return c == deviceCopy || c == oldCopy }
func (c category) isWork() bool { return c == kernel || c.isCopy() }

func categoryOf(e *event) category {
	switch e.phase {
	case 'X', 'B':
		return sliceCategory(e)
	case 's', 't', 'f':
		return flowCategory(e)
	case 'i', 'I':
		return instantCategory(e)
	}
	return generic
}

func sliceCategory(e *event) category {
	var lower [len("gpu_user_annotation")]byte
	if len(e.cat) > len(lower) {
		return generic
	}
	for i, c := range e.cat {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	switch string(lower[:len(e.cat)]) {
	case "cpu_op":
		return operator
	case "user_annotation":
		return annotation
	case "python_function":
		return pythonFunction
	case "cuda_runtime", "cuda_driver", "xpu_runtime", "xpu_driver", "mtia_runtime", "privateuse1_runtime", "privateuse1_driver":
		return runtimeCall
	case "gpu_memcpy", "gpu_memset":
		return deviceCopy
	case "kernel":
		return kernel
	case "overhead":
		return overhead
	case "operator":
		return oldOperator
	case "runtime":
		return oldRuntimeCall
	case "memcpy", "memset":
		return oldCopy
	case "cuda_sync", "xpu_sync", "cuda_event", "gpu_user_annotation":
		return ignored
	case "trace":
		if marksWindow(e) {
			return ignored
		}
	}
	return generic
}

// marksWindow reports whether an event is one by which Kineto marks the recorded time.
func marksWindow(e *event) bool {
	return string(e.pid) == "Spans" || string(e.pid) == "Traces" || bytes.Contains(e.name, []byte("PyTorch Profiler"))
}

// flowCategory ignores the arrows of launches, which correlations give more fully, and those from forward to backward operators.
func flowCategory(e *event) category {
	switch string(e.cat) {
	case "ac2g", "async_cpu_to_gpu", "async_gpu", "fwdbwd", "forward_backward":
		return ignored
	case "async":
		if string(e.name) == "launch" {
			return ignored
		}
	}
	return generic
}

func instantCategory(e *event) category {
	switch {
	case string(e.name) == "[memory]":
		return memory
	case string(e.name) == "Record Window End", bytes.HasPrefix(e.name, []byte("Iteration Start")) && marksWindow(e):
		return ignored
	}
	return generic
}

// provesKineto reports whether no other producer would write an event.
func (e *event) provesKineto() bool {
	switch e.category {
	case generic, overhead, memory:
		return false
	case oldOperator:
		return e.hasExternalID
	case oldRuntimeCall:
		return e.correlation != 0
	case oldCopy, kernel:
		return e.correlation != 0 || e.hasStream
	}
	return true
}
