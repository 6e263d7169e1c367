package run

import "github.com/prvlens/prvlens/internal/base/store/paged"

// A tie says that one call of a thread completes a request that another has started. It has
// the times of their entries while the thread is being read, and then their positions.
type tie struct{ start, completion int64 }

// placeTies turns the times of a member's ties into positions, and sorts them by their start. Its calls must be complete.
func (b *teamBuilder) placeTies(m *member) {
	if m.ties.Len() == 0 {
		return
	}
	t := &b.run.Threads[m.thread]
	draft := b.run.Scratch.Scratch()
	defer draft.Close()
	sorter := paged.NewSorter[tie](draft, nil)
	var near int32
	for _, timed := range m.ties.List().All() {
		completion := t.recordedCallAt(timed.completion, true, &near)
		start := t.recordedCallAt(timed.start, true, &near)
		if start != None && completion != None {
			sorter.Add(tie{start: int64(start), completion: int64(completion)})
		}
	}
	t.ties = sorter.List(b.run.Scratch)
}

// tiedCompletion returns the first call that completes a request of some call, and lasts until that can be complete; or None.
func (t *Thread) tiedCompletion(start int, ready int64) int {
	first := None
	for _, tie := range t.ties.Between(t.ties.Search(int64(start)), t.ties.Search(int64(start)+1)) {
		call := int(tie.completion)
		if t.Calls.At(call).deadline() >= ready && (first == None || call < first) {
			first = call
		}
	}
	return first
}
