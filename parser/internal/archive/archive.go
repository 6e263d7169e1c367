// Package archive is the importer of OTF2 archives. Package otf2 decodes their
// files, and package translate turns their events into records.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/parser/internal/translate"
	"github.com/prvlens/prvlens/trace"
)

// Format is the importer's row. An archive goes by the path of its anchor file.
var Format = importer.Format{
	Suffixes:   []string{".otf2"},
	Companions: []string{".def"},
	Recognize:  isAnchor,
	Files:      files,
	Open:       open,
	NoRecords:  "the archive has definitions but no events",
}

// textRatio is about how much larger an archive's events are as a .prv file.
const textRatio = 4

func isAnchor(fsys fs.FS, path string) bool {
	if stat, err := fs.Stat(fsys, path); err == nil && stat.IsDir() {
		return false
	}
	return strings.EqualFold(filepath.Ext(path), ".otf2")
}

// files returns the anchor, the definitions and the folder of events.
func files(fsys fs.FS, anchor string) []string {
	stem := strings.TrimSuffix(anchor, filepath.Ext(anchor))
	return append([]string{anchor}, importer.Existing(fsys, stem+".def", stem)...)
}

type input struct {
	plan   *translate.Plan
	source importer.Source
}

func open(ctx context.Context, fsys fs.FS, anchor string) (importer.Input, error) {
	archive, err := otf2.Open(ctx, fsys, anchor)
	if err != nil {
		return nil, err
	}
	plan, err := translate.NewPlan(archive)
	if err != nil {
		return nil, err
	}
	source, err := survey(ctx, fsys, archive)
	if err != nil {
		return nil, err
	}
	return &input{plan: plan, source: source}, nil
}

// survey returns a source with the size of the events and the identity of all files.
func survey(ctx context.Context, fsys fs.FS, archive *otf2.Archive) (importer.Source, error) {
	var eventFiles []string
	definitionFiles := []string{archive.Path, archive.DefinitionsFile()}
	for i := range archive.Locations {
		events, definitions := archive.Files(&archive.Locations[i])
		eventFiles = append(eventFiles, events)
		definitionFiles = append(definitionFiles, definitions)
	}
	definitions, err := importer.Survey(ctx, fsys, definitionFiles)
	if err != nil {
		return importer.Source{}, err
	}
	source, err := importer.Survey(ctx, fsys, eventFiles)
	source.TextSize = textRatio * source.Size
	source.Identity = fmt.Sprintf("otf2 %d %s %s", translate.Version, definitions.Identity, source.Identity)
	return source, err
}

func (in *input) Source() importer.Source        { return in.source }
func (in *input) Describe() importer.Description { return importer.Description{Info: in.plan.Info} }
func (in *input) Close()                         {} // No file stays open.

// Read never reports a change of the files: their index would not match them again.
func (in *input) Read(ctx context.Context, out importer.Output) (importer.Result, error) {
	texts, err := in.plan.Run(ctx, out.Builder, progressOf(out))
	return importer.Result{Warnings: asWarnings(texts)}, err
}

// Split gives each share the files of some processes. One core translates them, and another packs.
func (in *input) Split() (importer.Splitting, error) {
	tasks := in.plan.Info.Count(trace.Task)
	if tasks < 2 {
		return importer.Splitting{}, errors.New("has only one process")
	}
	return importer.Splitting{MaxShares: tasks, Rounds: translate.Rounds, Cores: 2}, nil
}

func (in *input) ReadShare(ctx context.Context, share importer.Share, out importer.Output) (importer.Result, error) {
	notes, err := in.plan.RunShare(ctx, share, out.Builder, progressOf(out))
	return importer.Result{Notes: notes}, err
}

func (in *input) Join(notes [][]byte, _ *store.Store) ([]importer.Warning, error) {
	texts, err := in.plan.Warnings(notes)
	return asWarnings(texts), err
}

func progressOf(out importer.Output) func(read int64) error {
	return func(read int64) error {
		return out.Advance(importer.Position{Read: read, Text: textRatio * read}, nil)
	}
}

func asWarnings(texts []string) (warnings []importer.Warning) {
	for _, text := range texts {
		warnings = append(warnings, importer.Warning{Text: text})
	}
	return warnings
}
