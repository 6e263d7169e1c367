package semantic

// HasHistory reports whether a function's input must run from time 0.
func (f Function) HasHistory() bool { return f.history }

// SetBatch sets the size of the batches that streams hand to one another.
func (r *Rows) SetBatch(size int) { r.batch = size }

// SetKeep sets how many bursts of a coarse operand's row are kept for later rows.
func (r *Rows) SetKeep(bursts int) { r.keep = bursts }

// Split cuts rows into slices of some length, however many cores there are.
func (r *Rows) Split(w *Window, length int64) {
	if !w.hasHistory() {
		r.sliceLength = length
	}
}
