package prv

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// notes hold what the reader of some text has found beside its records. Their lines
// count from the start of that text, since a share does not know how many precede it.
type notes struct {
	lines  int64
	damage damage
	pieces []pieceOrder // Whether a piece is late depends on all the text before it.

	isCutShort bool
	failure    string // why the line after the last cannot be read
}

// A pieceOrder is the order of a piece by itself.
type pieceOrder struct {
	order
	lines int64
}

// addPiece notes what a parser has found in its last piece.
func (n *notes) addPiece(parser *lineParser) {
	n.damage.merge(&parser.damage, n.lines)
	n.pieces = append(n.pieces, pieceOrder{order: parser.order, lines: parser.lines})
	n.lines += parser.lines
}

// end notes why the text has ended. It returns an error of the file system, which may not come again.
func (n *notes) end(ending error) error {
	_, isOfSystem := errors.AsType[*fs.PathError](ending)
	switch {
	case isOfSystem:
		return ending
	case errors.Is(ending, errNoNewline), errors.Is(ending, prvtext.ErrTrailingData):
		n.damage.note(ending.Error())
	case errors.Is(ending, io.ErrUnexpectedEOF):
		n.isCutShort = true
	case ending != io.EOF:
		n.failure = ending.Error()
	}
	return nil
}

// judge returns the warnings of the whole text, or its error, given the notes of its shares.
func (in *input) judge(shares []notes, records *store.Store) ([]importer.Warning, error) {
	var found damage
	var sorting order
	found.merge(&in.damage, 0)
	lines := in.source.Line
	for _, share := range shares {
		found.merge(&share.damage, lines)
		for _, piece := range share.pieces {
			sorting.merge(piece.order, piece.lines, lines)
			lines += piece.lines
		}
		if share.isCutShort && in.source.seekTable() != nil {
			share.failure = prvtext.ErrDamaged.Error() // The table at its end shows that the file is whole.
		}
		if share.failure != "" {
			return nil, fmt.Errorf("%s:%d: %s", in.source.path, lines+1, share.failure)
		}
		if share.isCutShort {
			found.note(fmt.Sprintf("the compressed stream is cut short after line %d", lines))
		}
	}
	return append(found.warnings(), sorting.warnings(lines, records)...), nil
}
