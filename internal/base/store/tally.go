package store

// A tally is what must be known of a thread's records in order to go on with more of them.
type tally struct {
	records    uint32 // so far, which is the order of the next
	isUnsorted bool   // whether its states or its events have gone back in time
	latest     [kindEvents + 1]int64
}

// add counts a record. Only a state or an event line has a time.
func (t *tally) add(kind recordKind, time int64) {
	t.records++
	if uint(kind) >= uint(len(t.latest)) {
		return
	}
	if time < t.latest[kind] {
		t.isUnsorted = true
	}
	t.latest[kind] = time
}

// addPart counts the records that a thread has in the next part.
func (t *tally) addPart(next *Thread) {
	t.records += next.records
	t.isUnsorted = t.isUnsorted || next.isUnsorted
	for kind, blocks := range [...][]Block{kindState: next.States, kindEvents: next.Events} {
		if len(blocks) > 0 {
			t.isUnsorted = t.isUnsorted || blocks[0].Min < t.latest[kind]
			t.latest[kind] = next.latest[kind]
		}
	}
}

// Unsorted reports whether the states or the events of some thread came out of order.
func (s *Store) Unsorted() bool {
	for thread := range s.Threads() {
		if s.Thread(thread).isUnsorted {
			return true
		}
	}
	return false
}
