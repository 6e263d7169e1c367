package pending

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/internal/base/raw"
)

// A wait is a thread that has stayed in one call.
type wait struct {
	rank int
	site site
	// awaited has the ranks that it waits for. Unless needsAll is set, any one of them may end the wait.
	awaited  []int
	needsAll bool
	reason   string // the end of its sentence
	// mayEndAlone is set if the rank may go on though none of those does, and isSure if it clearly cannot.
	mayEndAlone, isSure bool
}

// synchronizing has the collectives that no rank leaves before all have entered.
var synchronizing = []string{"MPI_Barrier", "MPI_Allreduce", "MPI_Allgather", "MPI_Alltoall", "MPI_Comm_split", "MPI_Comm_dup"}

// waitsOf returns those of a rank that has not moved.
func (m *matching) waitsOf(r *rank, looks Looks) (waits []wait) {
	for _, t := range r.threads {
		if isPolling := t.isMiss && t.hasPolled; !t.isInCall && !isPolling {
			continue
		}
		w := m.waitOf(r, t)
		isPoll := isTest(w.site.name())
		// Another thread may yet send, and a loop of tests may give up.
		w.mayEndAlone = w.mayEndAlone || r.hasOtherCallers(looks) || isPoll || len(w.awaited) == 0
		if isPoll || looks.Confirms(r.number, w.site.name()) {
			waits = append(waits, w)
		}
	}
	return waits
}

// hasOtherCallers reports whether a second thread of the rank has called MPI, or may yet do so beside a call that blocks.
func (r *rank) hasOtherCallers(looks Looks) bool {
	callers := 0
	for _, t := range r.threads {
		if t.call.node != 0 {
			callers++
		}
	}
	threads, isKnown := looks.Threads(r.number)
	if !isKnown {
		threads = len(r.threads)
	}
	return callers > 1 || r.process.IsConcurrent && threads > 1
}

func (m *matching) waitOf(r *rank, t *thread) wait {
	w := wait{rank: r.number, site: t.call, reason: "; the records do not say for whom"}
	operations := withoutNullPeers(t.operations)
	switch call := t.call.name(); {
	case call == "MPI_Finalize":
		m.waitAtEnd(&w)
	case strings.HasPrefix(call, "MPI_Wait"), strings.HasPrefix(call, "MPI_Test"):
		m.waitForRequests(&w, r)
	case len(operations) > 0:
		m.waitInCall(&w, r, operations)
	}
	return w
}

func (m *matching) waitAtEnd(w *wait) {
	isAtEnd := func(t *thread) bool { return t.call.node != 0 && t.call.name() == "MPI_Finalize" }
	for number, r := range m.ranks {
		if r == nil || !slices.ContainsFunc(r.threads, isAtEnd) {
			w.awaited = append(w.awaited, number)
		}
	}
	w.needsAll = true
	w.isSure = true // Even if the call returns, the rank will send nothing more.
	w.reason = ", which all ranks have entered"
	if len(w.awaited) > 0 {
		w.reason = " for " + stack.Who(w.awaited)
	}
}

// waitInCall fills in the wait of a call that blocks by itself.
func (m *matching) waitInCall(w *wait, r *rank, operations []operation) {
	// The receive of a MPI_Sendrecv comes last. It counts first, since the send may have been buffered.
	for _, o := range slices.Backward(operations) {
		n := m.needOf(r, o)
		switch {
		case len(n.lacking) > 0:
			w.awaited = n.lacking
			w.needsAll = slices.Contains(synchronizing, w.site.name())
			w.isSure = true
			w.reason = " for " + n.String()
			return
		case len(n.partners) == 0:
			return
		}
	}
	w.reason = ", though the other side has been posted"
	if operations[0].kind == raw.Collective {
		w.reason = ", which all its ranks have entered"
	}
}

// waitForRequests fills in the wait of a call such as MPI_Waitall. Which
// requests it was given is recorded only as it returns, so all that are open count.
func (m *matching) waitForRequests(w *wait, r *rank) {
	const maxNamed = 4 // A send and a receive for each of two neighbours.
	operations, areAllKnown := r.requested()
	slices.SortFunc(operations, func(a, b operation) int {
		return cmp.Or(cmp.Compare(b.kind, a.kind), cmp.Compare(a.peer, b.peer), cmp.Compare(a.tag, b.tag), cmp.Compare(a.number, b.number))
	})
	w.isSure = areAllKnown
	w.mayEndAlone = !areAllKnown
	var lacks []string
	for _, o := range operations {
		n := m.needOf(r, o)
		if len(n.lacking) > 0 {
			w.awaited = append(w.awaited, n.lacking...)
			lacks = append(lacks, n.String())
			continue
		}
		// The call may be waiting for this transfer, which needs its partner to be inside MPI.
		w.isSure = false
		w.mayEndAlone = w.mayEndAlone || len(n.partners) == 0 || slices.ContainsFunc(n.partners, m.isBusy)
	}
	w.awaited = numberset.Union(w.awaited)
	lacks = slices.Compact(lacks)
	switch {
	case len(lacks) == 0:
	case !areAllKnown: // It may be waiting for a file or a window instead.
		w.reason = "; some of its open requests need " + stack.Who(w.awaited) + ", and others are not recorded"
	case len(lacks) > maxNamed:
		w.reason = "; its open requests need " + stack.Who(w.awaited)
	case len(operations) == 1:
		w.reason = " for " + lacks[0]
	default:
		w.reason = "; its open requests need " + english.OxfordWordSeries(lacks, "and")
	}
}

// isBusy reports whether a rank does anything but wait in MPI.
func (m *matching) isBusy(number int) bool {
	r := m.ranks[number]
	return r == nil || r.hasMoved || !slices.ContainsFunc(r.threads, func(t *thread) bool { return t.isInCall })
}

// String says what a need lacks, as the object of "waits for".
func (n need) String() string {
	tag := fmt.Sprint("tag ", n.tag)
	if n.tag < 0 {
		tag = "any tag"
	}
	switch {
	case n.kind == raw.Collective && strings.HasPrefix(n.site.name(), "MPI_I") && n.site.name() != "MPI_Intercomm_merge":
		return stack.Who(n.lacking) + " to call " + n.site.name()
	case n.kind == raw.Collective:
		return stack.Who(n.lacking)
	case n.kind == raw.Send:
		return stack.Who(n.lacking) + " to receive " + tag
	case n.peer == anyPeer:
		return "any rank to send " + tag
	}
	return stack.Who(n.lacking) + " to send " + tag
}
