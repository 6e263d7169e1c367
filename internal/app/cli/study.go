package cli

import (
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/study"
)

const studyHelp = `The text is about each run's focus, which is its main loop without start-up, if all
runs have the same number of iterations. JSON and CSV are about the whole traces.`

// studyFlags choose the part of each run that a study is about.
type studyFlags struct {
	event        uint32
	iterations   string
	focus, whole bool
}

func addStudyFlags(cmd *cobra.Command) *studyFlags {
	f := new(studyFlags)
	cmd.Flags().Uint32Var(&f.event, "iteration-event", 0, "study each trace from its first event of this `type` to its last")
	cmd.Flags().StringVar(&f.iterations, "iterations", "", "of those, only this `range` of values, such as 3-10")
	cmd.Flags().BoolVar(&f.focus, "focus", false, "study the focus of each trace")
	cmd.Flags().BoolVar(&f.whole, "whole", false, "study the whole of each trace")
	cmd.MarkFlagsMutuallyExclusive("iteration-event", "focus", "whole")
	return f
}

// part returns what the flags ask for. Without them, only what people read leads with the focus.
func (f *studyFlags) part(forPeople bool) study.Part {
	switch {
	case f.focus:
		return study.Focus
	case f.whole || !forPeople:
		return study.Whole
	}
	return study.FocusIfAlike
}

func (f *studyFlags) load(cmd *cobra.Command, paths ...string) ([]*study.Run, error) {
	choice := study.Choice{Iterations: study.Iterations{Event: f.event}}
	if err := choice.ParseRange(f.iterations); err != nil {
		return nil, err
	}
	if f.iterations != "" && f.event == 0 {
		return nil, errors.New("--iterations needs --iteration-event")
	}
	progress := &studyProgress{cmd: cmd}
	runs, err := study.Load(cmd.Context(), paths, choice, progress.show)
	progress.clear()
	warn(cmd, study.Notes(runs))
	return runs, fail(err)
}

// A studyProgress names each run on a terminal as it is read, and shows a bar for it.
type studyProgress struct {
	cmd  *cobra.Command
	path string
	bar  *progressBar // nil before the first run
}

func (p *studyProgress) show(progress study.Progress) {
	if progress.Path != p.path {
		p.clear()
		p.path = progress.Path
		p.bar = newProgressBar(p.cmd.ErrOrStderr(), filepath.Base(p.path))
		if isTerminal(p.cmd.ErrOrStderr()) {
			p.cmd.PrintErrf("reading %d of %d: %s\n", progress.Done+1, progress.Total, harmless(p.path))
		}
	}
	p.bar.show(progress.Status)
}

func (p *studyProgress) clear() {
	if p.bar != nil {
		p.bar.clear()
	}
}

// A studyResult is a scaling study, a comparison or the summary of a Cube profile.
type studyResult interface {
	Sections() []diagnosis.Section
	Records() [][]string
}

func writeStudy(out io.Writer, format export.Format, result studyResult, heading string) error {
	switch format {
	case export.JSON:
		return writeJSON(out, result)
	case export.CSV:
		return export.List(out, format, nil, result.Records())
	}
	return writeSections(out, heading, result.Sections())
}
