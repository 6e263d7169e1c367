package capture

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
)

// This file tells from a name what a call or a kernel does.

// communicationVariable names the environment variable that extends the rule for communication kernels.
const communicationVariable = "PRVLENS_COMMUNICATION_KERNELS"

// communicationPattern returns the user's pattern, or nil if there is none.
func communicationPattern() (*regexp.Regexp, error) {
	text := os.Getenv(communicationVariable)
	if text == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", communicationVariable, err)
	}
	return pattern, nil
}

func (f *File) communicates(kernel Name) bool {
	entry := &f.names.list[kernel]
	if !entry.isKernel {
		text := entry.shared.text
		ofLibrary := producer.IsCommunicationKernel(text)
		entry.communicates = ofLibrary || f.run.communication != nil && f.run.communication.MatchString(text)
		entry.isKernel = true
	}
	return entry.communicates
}

// stateOf returns the state of a thread in a slice, or 0 if the slice leaves that as it is.
func (f *File) stateOf(it *item) uint8 {
	switch {
	case it.state != 0:
		return it.state
	case it.eventType == extrae.HostCollective:
		return extrae.StateGroupCommunication
	case it.eventType != extrae.RuntimeCall:
		return 0
	}
	entry := &f.names.list[it.name]
	if entry.callState == 0 {
		entry.callState = callState(entry.shared.text)
	}
	return entry.callState
}

func callState(call string) uint8 {
	switch producer.DeviceCallDetail(call) {
	case producer.AwaitsDevice:
		return extrae.StateSynchronization
	case producer.StartsCopy, producer.AwaitsCopy:
		return extrae.StateMemoryTransfer
	}
	return extrae.StateLaunching
}

// noOperation marks a name that was searched for an operation in vain.
const noOperation = ^Name(0)

// operationIn returns the operation that a name such as gloo:all_reduce or ncclDevKernel_AllReduce_Sum tells, or 0.
func (f *File) operationIn(name Name) Name {
	if f.names.list[name].operation == 0 {
		operation := noOperation
		if word, _ := producer.CollectiveOf(f.names.text(name)); word != "" {
			operation = f.Name([]byte(word))
		}
		f.names.list[name].operation = operation
	}
	if operation := f.names.list[name].operation; operation != noOperation {
		return operation
	}
	return 0
}

// isRange reports whether an event type is that of the ranges that a program marks, in any domain.
func isRange(eventType uint32) bool {
	const lastRange = 99999
	return eventType >= extrae.Range && eventType <= lastRange
}

// isCollectiveRange reports whether a slice is the host's call of a collective that a kernel carries out.
func (f *File) isCollectiveRange(it *item) bool {
	return it.eventType == extrae.NCCLRange || isRange(it.eventType) && strings.HasPrefix(f.names.text(it.name), "nccl:")
}
