package translate

import (
	"maps"
	"regexp"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// A kernel may be called memcpy_rows or synchronize_halo, so these names of regions on a stream need whole words.
var (
	streamWaitName = regexp.MustCompile(`(?i)\bsynchroni[sz](e|ation)$|^(GPU: )?Stream Wait`)
	streamCopyName = regexp.MustCompile(`(?i)\bmem(cpy|set)\b|^Copy(Host|Device)To(Host|Device)$`)
)

// streamRegion returns what a function of a host is on an accelerator's stream: a wait, a copy or a kernel.
func (p *Plan) streamRegion(onHost *region, defined otf2.Region) *region {
	name := onHost.name
	function := &region{name: name, function: onHost.function, line: onHost.line}
	work := *function
	work.kind = workRegion
	work.withinWork = function

	isCall := onHost.construct.eventType == extrae.DeviceCall
	switch {
	case onHost.state == extrae.StateSynchronization, streamWaitName.MatchString(name):
		function.state = extrae.StateSynchronization
		return function
	case onHost.state == extrae.StateMemoryTransfer, defined.Role == otf2.DataTransfer, streamCopyName.MatchString(name):
		work.state = extrae.StateMemoryTransfer
		work.construct = event{extrae.Copy, int64(producer.CopyKindOf(name))}
	case !isCall && onHost.state != extrae.StateRunning:
		return nil
	case producer.IsCommunicationKernel(name):
		work.state = extrae.StateRunning
		work.construct = event{extrae.CommunicationKernel, p.kernels.Of(producer.Demangle(name))}
	default:
		work.state = extrae.StateRunning
		work.construct = event{extrae.Kernel, p.kernels.Of(producer.Demangle(name))}
	}
	return &work
}

// labelWork labels the event types of streams, if the archive has any.
func (p *Plan) labelWork() {
	if !p.hasStreams {
		return
	}
	values := map[uint32]map[int64]string{
		extrae.Kernel:              p.kernels.Labels,
		extrae.CommunicationKernel: p.kernels.Labels,
		extrae.Copy:                maps.Clone(producer.CopyLabels),
		extrae.CopyBytes:           nil,
	}
	for eventType, labels := range values {
		p.Info.Labels.Types[eventType] = trace.EventType{Label: producer.CaptureLabels[eventType], Values: labels}
	}
}

// applyTransfer translates the start or the end of a one-sided transfer. On a stream, that is how Score-P records a copy.
// Copies that overlap follow each other on the row, and the last ends when all have.
func (l *location) applyTransfer() {
	switch {
	case l.kind != streamRow:
		l.warnings.skipped[l.Kind]++
		return
	case l.Kind != otf2.TransferComplete:
		if l.copies > 0 {
			l.AddEvent(l.now, extrae.Copy, 0)
		}
		l.copies++
		l.AddEvent(l.now, extrae.Copy, l.copyKind())
		l.AddEvent(l.now, extrae.CopyBytes, int64(l.Bytes))
	case l.copies > 0:
		l.copies--
		if l.copies == 0 {
			l.AddEvent(l.now, extrae.Copy, 0)
		}
	}
	l.updateState()
}

// copyKind returns the value of the copy that a stream begins. Its other end is the host, unless it names a stream.
func (l *location) copyKind() int64 {
	other := l.transferPeer()
	switch {
	case other == l.Number:
		return extrae.CopyWithinDevice
	case other != noMember && l.rowKinds[other] == streamRow:
		return extrae.CopyToPeer
	case l.Kind == otf2.Get:
		return extrae.CopyToDevice
	}
	return extrae.CopyToHost
}

// transferPeer returns the row at the other end of a transfer, or noMember.
func (l *location) transferPeer() int {
	id, defined := l.archive.Windows[l.ID]
	c := l.communicators[id]
	if !defined || c == nil || c.isMPI() {
		return noMember
	}
	return c.peer(l.Number, l.Peer)
}
