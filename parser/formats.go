package parser

import (
	"io/fs"
	"strings"

	"github.com/prvlens/prvlens/parser/internal/archive"
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/chrome"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/parser/internal/nsys"
	"github.com/prvlens/prvlens/parser/internal/prv"
	"github.com/prvlens/prvlens/parser/internal/recording"
	"github.com/prvlens/prvlens/parser/internal/rocpd"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// formats is the table of importers. The first that recognizes a path reads it.
// That of .prv files comes last, since it takes a file of any name.
var formats = []*importer.Format{
	&archive.Format,
	&recording.Format,
	&captures.Format,
	&prv.Format,
}

// captures is the importer of profilers' files, with a reader for each of their formats.
var captures = capture.NewFormat(&chrome.Reader, sqlite.NewReader(nsys.Schema, rocpd.Schema))

// recognize returns the format of a file or folder, or nil if it has none.
func recognize(fsys fs.FS, path string) *importer.Format {
	for _, format := range formats {
		if format.Recognize(fsys, path) {
			return format
		}
	}
	return nil
}

// IsTrace reports whether a file's name is that of a trace: a .prv file, plain
// or compressed, or the anchor file of an OTF2 archive or of a recording.
func IsTrace(name string) bool {
	_, format := cutTraceSuffix(name)
	return format != nil
}

// cutTraceSuffix returns the name of a trace without its suffix, and the format
// that has that suffix. The format is nil if the name is not that of a trace.
func cutTraceSuffix(name string) (stem string, _ *importer.Format) {
	for _, format := range formats {
		if stem, ok := cutSuffix(name, format.Suffixes); ok {
			return stem, format
		}
	}
	return name, nil
}

// cutCompanionSuffix returns the name of a file that comes with a trace, such
// as a .pcf, without its suffix.
func cutCompanionSuffix(name string) (stem string, ok bool) {
	for _, format := range formats {
		if stem, ok := cutSuffix(name, format.Companions); ok {
			return stem, true
		}
	}
	return name, false
}

// cutSuffix removes one of some suffixes, in any letter case.
func cutSuffix(name string, suffixes []string) (stem string, ok bool) {
	for _, suffix := range suffixes {
		if end := len(name) - len(suffix); end >= 0 && strings.EqualFold(name[end:], suffix) {
			return name[:end], true
		}
	}
	return name, false
}
