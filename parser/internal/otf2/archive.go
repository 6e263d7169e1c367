// Package otf2 decodes the files of an OTF2 archive, as Score-P and EZTrace
// write them: the anchor, the global definitions, and for each location its
// local definitions and its events.
//
// An archive may have more locations than a process may have open files. So a
// file is open only while a window of it is being filled.
package otf2

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// An Archive is all but the events.
type Archive struct {
	Definitions
	Path    string // of the anchor
	Creator string

	fsys                 fs.FS
	base                 string // the path without its suffix
	eventChunk, defChunk int64
}

// Open reads the anchor file and the global definitions.
func Open(ctx context.Context, fsys fs.FS, anchor string) (*Archive, error) {
	a := &Archive{Path: anchor, fsys: fsys, base: strings.TrimSuffix(anchor, path.Ext(anchor))}
	file, err := fsys.Open(anchor)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, 1<<20))
	if err != nil {
		return nil, err
	}
	if err := a.readAnchor(data); err != nil {
		return nil, fmt.Errorf("%s: %w", anchor, err)
	}
	definitions, err := a.open(a.DefinitionsFile(), a.defChunk, largestWindow)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %s is missing; an archive is its whole folder, and its files keep their names", anchor, a.DefinitionsFile())
	}
	if err != nil {
		return nil, err
	}
	if err := a.read(ctx, definitions); err != nil {
		return nil, err
	}
	return a, a.findSamplers(ctx)
}

func (a *Archive) readAnchor(data []byte) error {
	if len(data) < 7 || data[0] != chunkHeader || !bytes.HasPrefix(data[2:], []byte("OTF2\x00")) || data[1] != littleEndian && data[1] != bigEndian {
		return errors.New("not the anchor file of an OTF2 archive")
	}
	f := fields{data: data[7:], big: data[1] == bigEndian}
	f.byte() // the anchor's own format, which only ever grows
	format, major, minor, _ := f.byte(), f.byte(), f.byte(), f.byte()
	eventChunk, defChunk := f.fixed(8), f.fixed(8)
	substrate, compression := f.byte(), f.byte()
	f.take(16) // the numbers of locations and definitions, which some writers get wrong
	f.text()   // the machine
	a.Creator = f.text()
	f.text() // a description

	const plainFiles, containers, uncompressed, smallestChunk, largestChunk = 1, 2, 1, 256 << 10, 16 << 20
	switch {
	case f.bad:
		return errors.New("the file is cut short")
	case format > 2:
		return fmt.Errorf("OTF2 %d.%d wrote it in format %d, and only 1 and 2 can be read", major, minor, format)
	case substrate == containers:
		return errors.New("its events are in SIONlib containers; record with SCOREP_TRACING_USE_SION=false")
	case substrate != plainFiles:
		return errors.New("the archive was written without files")
	case compression != uncompressed:
		return errors.New("the archive is compressed, which OTF2 itself has dropped")
	case min(eventChunk, defChunk) < smallestChunk || max(eventChunk, defChunk) > largestChunk:
		return fmt.Errorf("the file is damaged: it gives chunks of %d and %d bytes", eventChunk, defChunk)
	}
	a.eventChunk, a.defChunk = int64(eventChunk), int64(defChunk)
	return nil
}

// DefinitionsFile returns the name of the global definitions.
func (a *Archive) DefinitionsFile() string { return a.base + ".def" }

// Files returns the names of a location's files, either of which may be absent.
func (a *Archive) Files(l *Location) (events, definitions string) {
	stem := fmt.Sprint(a.base, "/", l.ID)
	return stem + ".evt", stem + ".def"
}
