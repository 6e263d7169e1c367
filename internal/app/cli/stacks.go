package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/live/inspect"
	"github.com/prvlens/prvlens/internal/app/live/ranks"
	"github.com/prvlens/prvlens/internal/app/remote"
)

func stacksCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stacks [HOST:]PID | --job [HOST:]ID",
		Short: "Show where the ranks of a running job are",
		Long: "Show the call stacks of a running MPI job, merged, the rarest first. PID is that of its mpirun or srun.\n" +
			"Each rank is stopped for some milliseconds, and runs on. For a job under 'prvlens record', it also\n" +
			"says who waits for whom, and finds deadlocks. The job's nodes must run Linux.",
		Example: "  prvlens stacks $(pgrep -n mpirun)\n  prvlens stacks --job 4711\n  prvlens stacks --list me@login:",
		Args:    cobra.MaximumNArgs(1),
	}
	var request inspect.Request
	flags := cmd.Flags()
	job := flags.String("job", "", "look on all nodes of the Slurm job with this `ID`, or of one step as ID.STEP")
	list := flags.Bool("list", false, "list your running jobs, here or on HOST:")
	flags.IntVar(&request.Looks, "looks", inspect.DefaultLooks, "look this many times, to tell stuck from slow")
	flags.DurationVar(&request.Interval, "interval", inspect.DefaultInterval, "the time from one look to the next")
	top := flags.Int("top", 20, "print at most this many entries in each part of the text; 0 prints all")
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("list", "job")
	cmd.MarkFlagsMutuallyExclusive("list", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *list {
			return listJobs(cmd, args)
		}
		request.Target, err = targetOf(args, *job)
		switch {
		case err != nil:
			return err
		case request.Looks < 1:
			return fmt.Errorf("--looks must be at least 1, not %d", request.Looks)
		case request.Interval < 0 || *top < 0:
			return errors.New("--interval and --top cannot be negative")
		}
		report, err := inspect.Inspect(cmd.Context(), request)
		switch {
		case err != nil:
			return fail(err)
		case *asJSON:
			return fail(writeJSON(cmd.OutOrStdout(), report))
		}
		_, err = io.WriteString(cmd.OutOrStdout(), harmless(report.Text(*top)))
		return fail(err)
	}
	return cmd
}

func targetOf(args []string, job string) (t inspect.Target, err error) {
	switch {
	case len(args) == 0 && job == "":
		return t, errors.New("PID or --job is missing; --list shows your running jobs")
	case len(args) > 0 && job != "":
		return t, errors.New("give either PID or --job")
	case job != "":
		t.Host, t.Job = remote.Split(job)
		_, err = ranks.ParseStep(t.Job)
		return t, err
	}
	host, pid := remote.Split(args[0])
	t.Host = host
	t.PID, err = inspect.ParsePID(pid)
	return t, err
}

func listJobs(cmd *cobra.Command, args []string) error {
	host, rest := remote.Split(strings.Join(args, ""))
	if rest != "" {
		return fmt.Errorf("--list takes only a host, written as HOST:, and not %q", args[0])
	}
	listing, err := inspect.List(cmd.Context(), host)
	if err != nil {
		return fail(err)
	}
	if listing.Warning != "" {
		cmd.PrintErrln("prvlens:", harmless(listing.Warning))
	}
	if len(listing.Jobs) == 0 {
		cmd.PrintErrln("prvlens: you have no running MPI jobs there")
	}
	var rows [][]string
	for _, job := range listing.Jobs {
		rows = append(rows, []string{job.Name(), job.Description})
	}
	return fail(export.List(cmd.OutOrStdout(), export.Text, nil, rows))
}

func stacksAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use: inspect.AgentCommand, Short: "Answer 'prvlens stacks --job' on one node", Hidden: true, Args: needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fail(inspect.ServeAgent(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout()))
		},
	}
}
