package importer

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/store"
)

// A Splitter is an [Input] that several readers can share, in one process or in many.
// Each share gives a part of the index. The parts together must be what Read gives.
type Splitter interface {
	// Split prepares the reading of shares. Its error says why this input has none, in words that follow its path.
	Split() (Splitting, error)

	// ReadShare gives the records of a share to out. Several calls may run at once.
	// The result has notes in place of warnings.
	ReadShare(ctx context.Context, share Share, out Output) (Result, error)

	// Join returns the warnings of the whole input, or its error, given the notes and the records of all parts.
	Join(notes [][]byte, records *store.Store) ([]Warning, error)
}

// A Splitting says how an input is best shared.
type Splitting struct {
	MaxShares int
	Rounds    int // through all shares, each of which gives a part for every share
	Cores     int // that the reading of one share keeps busy
}

// A Share is one of some equal shares of an input.
type Share struct {
	Index, Count int
	Cores        int // that its reader may use

	Round  int
	Before []Part // of the round before, by share
}

// A Part is what one round of one share has given.
type Part struct {
	Records *store.Store
	Notes   []byte
}

// Of returns the share's range of some items.
func (s Share) Of(items int64) (first, end int64) {
	return items * int64(s.Index) / int64(s.Count), items * int64(s.Index+1) / int64(s.Count)
}
