package engine

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// CheckRewrite returns the error with which [Snapshot.Rewrite] would refuse a
// path, without waiting for the trace at tracePath to load.
func CheckRewrite(ctx context.Context, tracePath, path string) error {
	if err := checkHost(remote.Host(tracePath), path); err != nil {
		return err
	}
	inputs := inputsFor(path)
	labelsAreTaken, err := askCheckOutput(ctx, path, outputCheck{Inputs: inputs})
	if err != nil || !labelsAreTaken {
		return err
	}
	// Two traces may share label files, if those need no change.
	labels, err := askPeekLabels(ctx, tracePath, struct{}{})
	if err != nil {
		return err
	}
	_, err = askCheckOutput(ctx, path, outputCheck{Inputs: inputs, Labels: labels})
	return err
}

type outputCheck struct {
	Inputs []outfile.Stamp // of the client
	Labels traceLabels     // none, if they are not known yet
}

// askCheckOutput refuses a path for a new trace. If it does not, it reports
// whether some other labels than the given ones would be refused there.
var askCheckOutput = aboutFile("check output", func(_ context.Context, path string, q outputCheck) (labelsAreTaken bool, _ error) {
	release := outfile.ProtectStamped(q.Inputs)
	defer release()
	if !tracefile.IsPRV(path) || outfile.IsStream(path) {
		files, err := rewrite.Files(path)
		if err != nil {
			return false, err
		}
		return false, outfile.Check(files...)
	}
	if err := rewrite.CheckSave(path, q.Labels.unshared(path)); err != nil {
		return false, err
	}
	stem := tracefile.Stem(path)
	return outfile.Check(path, stem+".pcf", stem+".row") != nil, nil
})

// A traceLabels holds the label files that a trace would be written with.
type traceLabels struct {
	Files     []rewrite.LabelFile
	Originals []outfile.Stamp // of the files that the trace was read from
}

func labelsOf(info *trace.Info) traceLabels {
	return traceLabels{Files: rewrite.Labels(info), Originals: outfile.Stamps(info.Files...)}
}

// unshared leaves out the files whose original lies beside a path, as it does
// when x.prv or HOST:x.prv becomes x.prv.gz.
func (l traceLabels) unshared(path string) []rewrite.LabelFile {
	return slices.DeleteFunc(l.Files, func(file rewrite.LabelFile) bool {
		for _, beside := range outfile.Stamps(tracefile.Companions(path, file.Suffix)...) {
			if slices.ContainsFunc(l.Originals, beside.Matches) {
				return true
			}
		}
		return false
	})
}

var askLabels = aboutTrace("labels", "Reading the labels", func(l *localTrace, ctx context.Context, q rewriteQuestion) (traceLabels, error) {
	files, err := rewrite.LabelsOf(ctx, l.trace, q.Cut)
	return traceLabels{Files: files, Originals: outfile.Stamps(l.trace.Files...)}, err
})

// askPeekLabels reads a trace only as far as its first partial result. It returns
// no labels for a trace that does not open, since loading it will say why.
var askPeekLabels = aboutFile("peek labels", func(ctx context.Context, path string, _ struct{}) (labels traceLabels, _ error) {
	if outfile.IsStream(path) { // it can be read only once
		return labels, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	tr, err := parse(ctx, path, parser.Options{Partial: func(tr *trace.Trace) {
		labels = labelsOf(&tr.Info)
		cancel()
	}})
	if err != nil {
		return labels, nil
	}
	return labelsOf(&tr.Info), tr.Close()
})
