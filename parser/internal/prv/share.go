package prv

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// One worker at a time reads, and one stages. These are the cores that those turns leave work for.
const (
	coresPerPlainShare      = 4
	coresPerCompressedShare = 2
)

var (
	errStream = errors.New("is compressed as one stream; prvlens convert writes a .prv.zst in frames, which can be split")
	errUTF16  = errors.New("is UTF-16; prvlens convert writes a copy that can be split")
)

// Split finds the size of the text, of which each share has a range.
func (in *input) Split() (importer.Splitting, error) {
	s := in.source
	in.textSize = s.size
	splitting := importer.Splitting{MaxShares: int(s.size/pieceSize) + 1, Rounds: 1, Cores: coresPerPlainShare}
	switch {
	case s.IsUTF16:
		return importer.Splitting{}, errUTF16
	case !s.Compressed:
		return splitting, nil
	}
	in.frames = s.seekTable()
	if len(in.frames) < 2 {
		return importer.Splitting{}, errStream
	}
	in.textSize = in.frames.TextSize()
	return importer.Splitting{MaxShares: len(in.frames), Rounds: 1, Cores: coresPerCompressedShare}, nil
}

// ReadShare reads the lines that begin in a range of the text. The range is of
// whole cells, so it has the very pieces that one reader of all the text would cut.
func (in *input) ReadShare(ctx context.Context, share importer.Share, out importer.Output) (importer.Result, error) {
	firstCell, endCell := share.Of(in.textSize/pieceSize + 1)
	begin := max(firstCell*pieceSize, in.source.Offset)
	end := endCell * pieceSize
	if share.Index == share.Count-1 {
		end = math.MaxInt64
	}
	// The byte before the range tells whether a line begins with it.
	file := &countingFile{file: in.source.onDisk}
	text, err := in.textFrom(file, begin-1)
	if err != nil {
		return importer.Result{}, err
	}
	b := &body{cutter: cutter{text: text, at: begin - 1, end: end}, read: &file.count, out: out}
	b.cutter.skipLine()
	changed, err := in.parse(ctx, b, share.Cores)
	if err != nil {
		return importer.Result{}, err
	}
	encoded, err := wire.Encode(b.notes)
	return importer.Result{Notes: encoded, Changed: changed}, err
}

// textFrom returns the text from an offset on.
func (in *input) textFrom(file io.ReaderAt, offset int64) (io.Reader, error) {
	if in.frames != nil {
		return in.frames.TextFrom(file, offset)
	}
	return io.NewSectionReader(file, offset, in.source.size-offset), nil
}

func (in *input) Join(encoded [][]byte, records *store.Store) (_ []importer.Warning, err error) {
	shares := make([]notes, len(encoded))
	for i := range shares {
		shares[i], err = wire.Decode[notes](encoded[i])
		if err != nil {
			return nil, err
		}
	}
	return in.judge(shares, records)
}
