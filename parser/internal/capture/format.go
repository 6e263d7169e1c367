package capture

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

const (
	// version changes whenever the same content would give other records, so that old indexes are rebuilt.
	version = 3
	// compressionRatio is about how much larger a compressed file is when unpacked.
	compressionRatio = 12
)

// A Format is the importer of all captures.
type Format struct {
	// The row has no suffixes, since most files that end in .json are no traces.
	importer.Format
	readers readers
}

// NewFormat returns the importer of what some readers read.
func NewFormat(all ...*Reader) *Format {
	f := &Format{readers: all}
	f.Format = importer.Format{
		Recognize: f.recognize,
		Files:     f.files,
		Open:      f.open,
		Discovers: true,
		NoRecords: "has no events with a time",
	}
	return f
}

// HasSuffix reports whether a file's name is one that a capture may have.
func (f *Format) HasSuffix(name string) bool { return len(f.readers.forName(name)) > 0 }

// IsCapture reports whether a file, or some file of a folder, has the name and the content of a capture.
func (f *Format) IsCapture(fsys fs.FS, path string) bool {
	if isFolder(fsys, path) {
		return f.readers.hasMember(fsys, path)
	}
	_, err := f.readers.forName(path).sniff(fsys, path)
	return err == nil
}

// WhyNot returns what a folder has instead of a capture, or nil if nothing in it looks like one.
func (f *Format) WhyNot(fsys fs.FS, folder string) error {
	entries, _ := fs.ReadDir(fsys, folder) // A folder that cannot be listed shows nothing.
	for _, entry := range entries {
		path := join(folder, entry.Name())
		if err := lookAlike(fsys, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if inner := f.innerCapture(fsys, folder, entries); inner != "" {
		return fmt.Errorf("%s has one: open that, or link the files of all ranks of one run into one folder", inner)
	}
	names, _ := f.readers.candidates(fsys, folder)
	if len(names) == 0 {
		return nil
	}
	_, err := f.readers.alone(fsys, join(folder, names[0]))
	return err
}

// innerCapture returns the first folder among some entries that has a capture, or "". Profilers make
// one for each host, rank or step, and nothing tells which, so they are not opened as one trace.
func (f *Format) innerCapture(fsys fs.FS, folder string, entries []fs.DirEntry) string {
	const maxSearched = 32
	isSkipped := func(entry fs.DirEntry) bool { return !entry.IsDir() || isHidden(entry.Name()) }
	folders := slices.DeleteFunc(slices.Clone(entries), isSkipped)
	for _, entry := range folders[:min(len(folders), maxSearched)] {
		if path := join(folder, entry.Name()); f.readers.hasMember(fsys, path) {
			return path
		}
	}
	return ""
}

func isFolder(fsys fs.FS, path string) bool {
	stat, err := fs.Stat(fsys, path)
	return err == nil && stat.IsDir()
}

// recognize also takes the look-alikes, so that opening them says what they are.
func (f *Format) recognize(fsys fs.FS, path string) bool {
	stat, err := fs.Stat(fsys, path)
	switch {
	case err != nil:
		return false
	case stat.IsDir():
		return f.readers.hasMember(fsys, path)
	case !stat.Mode().IsRegular() || tracefile.IsPRV(path):
		return false
	case f.HasSuffix(path) || lookAlike(fsys, path) != nil:
		return !isParaver(fsys, path)
	}
	_, err = f.readers.sniff(fsys, path)
	return err == nil || err == error(PerfettoProtobuf)
}

// isParaver reports whether a file has a .prv's header, which makes it one under any name.
func isParaver(fsys fs.FS, path string) (is bool) {
	const magic = "#Paraver"
	in := Input{FS: fsys, Path: path}
	err := in.ReadContent(func(content *prvtext.Reader) error {
		head, err := content.Peek(len(magic))
		is = string(head) == magic
		return err
	})
	return is && err == nil
}

func (f *Format) files(fsys fs.FS, path string) []string {
	paths := []string{path}
	if isFolder(fsys, path) {
		members, _ := f.readers.inFolder(fsys, path) // Opening reports the error.
		for _, m := range members {
			paths = append(paths, m.path)
		}
	}
	return paths
}

func (f *Format) open(ctx context.Context, fsys fs.FS, path string) (importer.Input, error) {
	members, err := f.members(fsys, path)
	if err != nil {
		return nil, err
	}
	members, notice, err := chooseCycle(fsys, members)
	if err != nil {
		return nil, InFile(path, err)
	}
	communication, err := communicationPattern()
	if err != nil {
		return nil, err
	}
	r := &run{fsys: fsys, path: path, members: members, cycleNotice: notice, communication: communication}
	r.source, err = r.survey(ctx)
	return r, err
}

func (f *Format) members(fsys fs.FS, path string) ([]member, error) {
	if isFolder(fsys, path) {
		return f.readers.inFolder(fsys, path)
	}
	m, err := f.readers.alone(fsys, path)
	return []member{m}, err
}

// survey returns the size and the identity of the files. Their names are part of that, since they may give ranks.
func (r *run) survey(ctx context.Context) (importer.Source, error) {
	var paths []string
	var textSize float64
	settings := fmt.Sprint(version, r.communication, r.cycleNotice)
	for _, m := range r.members {
		paths = append(paths, m.path)
		settings += " " + m.baseName()
		if m.reader != nil {
			settings += fmt.Sprint(" ", m.reader.Version)
			textSize += m.reader.TextRatio * float64(m.unpackedSize())
		}
	}
	source, err := importer.Survey(ctx, r.fsys, paths)
	source.TextSize = int64(textSize)
	source.Identity = fmt.Sprintf("capture %x %s", sha256.Sum256([]byte(settings)), source.Identity)
	return source, err
}

func (m member) unpackedSize() int64 {
	if m.isCompressed {
		return compressionRatio * m.size
	}
	return m.size
}
