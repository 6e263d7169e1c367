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

// An Archive has everything of an OTF2 archive but its events.
type Archive struct {
	Definitions
	// Path is the path of the anchor file.
	Path    string
	Creator string

	fsys fs.FS
	// base is Path without its suffix.
	base                 string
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
	const maxAnchorBytes = 1 << 20
	data, err := io.ReadAll(io.LimitReader(file, maxAnchorBytes))
	if err != nil {
		return nil, err
	}
	if err := a.readAnchor(data); err != nil {
		return nil, fmt.Errorf("%s: %w", anchor, err)
	}
	definitions, err := a.open(a.DefinitionsFile(), a.defChunk, maxWindow)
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

// anchorMagic follows the two bytes with which the anchor starts like a chunk.
const anchorMagic = "OTF2\x00"

func (a *Archive) readAnchor(data []byte) error {
	if !startsChunk(data) || !bytes.HasPrefix(data[2:], []byte(anchorMagic)) {
		return errors.New("not the anchor file of an OTF2 archive")
	}
	f := fields{data: data[2+len(anchorMagic):], bigEndian: data[1] == bigEndian}
	f.byte() // The anchor's own format only ever adds fields.
	format := f.byte()
	major := f.byte()
	minor := f.byte()
	f.byte() // Skip the patch level.
	eventChunk := f.fixed(8)
	defChunk := f.fixed(8)
	substrate := f.byte()
	compression := f.byte()
	f.take(16) // Skip the numbers of locations and definitions, which some writers get wrong.
	f.text()   // Skip the machine's name.
	a.Creator = f.text()
	f.text() // Skip the description.

	const (
		maxFormat    = 2
		plainFiles   = 1
		containers   = 2
		uncompressed = 1
		minChunk     = 256 << 10
		maxChunk     = 16 << 20
	)
	switch {
	case f.failed:
		return errors.New("the file is cut short")
	case format > maxFormat:
		return fmt.Errorf("OTF2 %d.%d wrote it in format %d, and only 1 and 2 can be read", major, minor, format)
	case substrate == containers:
		return errors.New("its events are in SIONlib containers; record with SCOREP_TRACING_USE_SION=false")
	case substrate != plainFiles:
		return errors.New("the archive was written without files")
	case compression != uncompressed:
		return errors.New("the archive is compressed, which OTF2 itself has dropped")
	case min(eventChunk, defChunk) < minChunk || max(eventChunk, defChunk) > maxChunk:
		return fmt.Errorf("the file is damaged: it gives chunks of %d and %d bytes", eventChunk, defChunk)
	}
	a.eventChunk = int64(eventChunk)
	a.defChunk = int64(defChunk)
	return nil
}

// DefinitionsFile returns the name of the global definitions.
func (a *Archive) DefinitionsFile() string { return a.base + ".def" }

// Files returns the names of a location's files, either of which may be absent.
func (a *Archive) Files(l *Location) (events, definitions string) {
	stem := fmt.Sprint(a.base, "/", l.ID)
	return stem + ".evt", stem + ".def"
}
