package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/internal/base/slurm"
	"github.com/prvlens/prvlens/internal/base/store"
)

func indexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index TRACE [VIEW...]",
		Short: "Prepare a large trace, so that it opens at once",
		Long: "Build the index of a trace, and compute its first views and any that are given.\n" +
			"All of it is kept in the cache folder, which the window must share: see 'prvlens cache'.\n" +
			"Under srun, each task does its share, and all nodes must see that folder.\n\n" + viewHelp,
		Example: "  prvlens index run.prv\n  prvlens index run.prv ipc my.cfg --diagnosis\n  srun -n 64 prvlens index run.prv",
		Args: func(cmd *cobra.Command, args []string) error {
			return needs("TRACE")(cmd, args[:min(1, len(args))])
		},
	}
	withDiagnosis := cmd.Flags().Bool("diagnosis", false, "prepare the diagnosis too")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var requests []view.Request
		for _, name := range args[1:] {
			request, err := namedView(cmd.Context(), name)
			if err != nil {
				return fail(err)
			}
			requests = append(requests, request)
		}
		p := preparation{cmd: cmd, task: slurm.OwnTask(), requests: requests, withDiagnosis: *withDiagnosis}
		err := p.run(args[0])
		if f, ok := errors.AsType[failed](err); ok && errors.Is(f.error, store.ErrDamaged) {
			return p.run(args[0]) // The damaged file is gone now.
		}
		return err
	}
	return cmd
}

// A preparation computes a task's share of all that is worth keeping of a trace.
type preparation struct {
	cmd           *cobra.Command
	task          slurm.Task
	requests      []view.Request
	withDiagnosis bool
}

func (p *preparation) run(path string) error {
	if p.task.Count > 1 {
		tell := func(notice string) { p.cmd.PrintErrln("note:", harmless(notice)) }
		own := parserhook.Task{Number: p.task.Number, Count: p.task.Count, Notice: tell}
		if err := parserhook.IndexShare(p.cmd.Context(), path, own); err != nil {
			return fail(err)
		}
	}
	return withTrace(p.cmd, path, func(s *engine.Snapshot) error {
		p.warn(s.Remarks())
		if err := p.prepareViews(s); err != nil {
			return fail(err)
		}
		return fail(p.prepareDiagnosis(s))
	})
}

// warn leaves the warnings to the first task, since all have the same.
func (p *preparation) warn(warnings []string) {
	if p.task.Number == 0 {
		warn(p.cmd, warnings)
	}
}

func (p *preparation) prepareViews(s *engine.Snapshot) error {
	requests := slices.Clone(p.requests)
	for _, offer := range view.Defaults(s.Info) {
		requests = append(requests, offer.View)
	}
	for _, request := range requests {
		v, warnings, err := request(s.Info)
		if err != nil {
			return err
		}
		p.warn(warnings)
		if p.task.Count > 1 {
			err = s.PreparePart(p.cmd.Context(), &v, p.task.Number, p.task.Count)
		} else {
			err = s.Prepare(p.cmd.Context(), &v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *preparation) prepareDiagnosis(s *engine.Snapshot) error {
	if !p.withDiagnosis || p.task.Number > 0 {
		return nil
	}
	ctx := p.cmd.Context()
	focus, err := s.Focus(ctx)
	if err != nil {
		return err
	}
	_, err = s.Diagnose(ctx, focus.Span)
	return err
}
