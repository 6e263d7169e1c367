package trace

// Reach estimates the time up to which a trace that is still loading has its
// records: the latest at which one of its blocks of events ends, or one of
// states begins. The end of a state may lie far ahead.
func (t *Trace) Reach() (reach int64) {
	for i := range t.store.Threads() {
		thread := t.store.Thread(i)
		if n := len(thread.Events); n > 0 {
			reach = max(reach, thread.Events[n-1].Max)
		}
		if n := len(thread.States); n > 0 {
			reach = max(reach, thread.States[n-1].Min)
		}
	}
	return reach
}
