package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/trace"
)

// recordFlags has the flags of record.
type recordFlags struct {
	record.Settings
	output, limit, folder         string
	ranks                         []int
	repeat                        int
	summary, eachRank, onlyBuilds bool
}

func recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record -o FILE -- COMMAND...",
		Short: "Run an unchanged program, write its trace, and say why it is slow",
		Long: "Run a program with its MPI calls, OpenMP and samples recorded, write the trace, and diagnose it.\n" +
			"The program keeps its input, output and exit status; what prvlens says goes to standard error.\n" +
			"Build the program with -g to get source lines. An existing result is never replaced.",
		Example: "  prvlens record -o run.prv -- mpirun -n 8 ./app input\n" +
			"  prvlens record -o runs --ranks 2,4,8 --repeat 3 -- srun ./app\n" +
			"  prvlens record --in me@login:/scratch -o run.prv -- srun -n 8 ./app\n" +
			"  aprun -n 8 prvlens record --each-rank -o run.prv -- ./app",
		Args: func(cmd *cobra.Command, args []string) error { return needs("COMMAND")(cmd, args[:min(len(args), 1)]) },
	}
	f := &recordFlags{Settings: record.Defaults()}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&f.output, "output", "o", "", "the `file` to write: .prv, .prv.gz or .prv.zst; or the folder for several runs")
	flags.StringVar(&f.folder, "in", "", "record on another host, in this `HOST:FOLDER`")
	flags.IntSliceVar(&f.ranks, "ranks", nil, "run on each of these `numbers` of ranks, such as 2,4,8")
	flags.IntVar(&f.repeat, "repeat", 1, "run this many `times`")
	flags.StringVar(&f.limit, "limit", humanize.Bytes(uint64(f.Limit)), "keep only totals once a rank has recorded this `size`")
	flags.BoolVar(&f.summary, "summary", false, "keep only totals by call path, for a long run")
	flags.IntVar(&f.Rate, "rate", f.Rate, "take this many `samples` in a second of CPU time; 0 takes none")
	flags.StringVar(&f.Counters, "counters", f.Counters, "`which` to read: hardware (instructions and cycles), software or none")
	flags.StringVar(&f.Tracer, "tracer", f.Tracer, "the `tracer`: prvlens, or an installed extrae")
	flags.StringVar(&f.MPICC, "mpicc", "", "build the recorder with this `compiler`")
	flags.BoolVar(&f.KeepRaw, "keep-raw", false, "keep the folder of raw files")
	flags.BoolVar(&f.eachRank, "each-rank", false, "be one rank, started by any launcher; the result is the folder of raw files")
	flags.BoolVar(&f.onlyBuilds, "build-only", false, "only check the command and build the recorder, for nodes without compilers")
	cmd.MarkFlagsMutuallyExclusive("summary", "limit")
	cmd.MarkFlagsMutuallyExclusive("each-rank", "ranks")
	cmd.MarkFlagsMutuallyExclusive("each-rank", "repeat")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.Command = args
		if err := f.check(); err != nil {
			return err
		}
		if f.folder != "" {
			return f.recordThere(cmd)
		}
		return f.record(cmd, f.ranks != nil || flags.Changed("repeat"))
	}
	return cmd
}

func (f *recordFlags) check() error {
	const maxRate, maxLimit = 1000, 1 << 50
	limit, err := humanize.ParseBytes(f.limit)
	switch {
	case err != nil || limit > maxLimit:
		return fmt.Errorf("--limit needs a size such as 100MB, not %q", f.limit)
	case f.output == "" && !f.onlyBuilds:
		return errors.New("-o FILE is missing, such as -o run.prv")
	case f.Rate < 0 || f.Rate > maxRate:
		return fmt.Errorf("--rate must be from 0 to %d", maxRate)
	case f.repeat < 1 || slices.ContainsFunc(f.ranks, func(n int) bool { return n < 1 }):
		return errors.New("--repeat and --ranks need numbers from 1")
	case !slices.Contains([]string{"hardware", "software", "none"}, f.Counters):
		return fmt.Errorf("--counters must be hardware, software or none, not %q", f.Counters)
	case f.Tracer != record.Own && f.Tracer != record.Extrae:
		return fmt.Errorf("--tracer must be %s or %s, not %q", record.Own, record.Extrae, f.Tracer)
	}
	f.Limit = int64(limit)
	if f.summary {
		f.Limit = 0
	}
	return nil
}

// A plannedRun is a command with the trace to make of it.
type plannedRun struct {
	command []string
	output  string
}

// planSeries returns the runs of each size, a round of all sizes after another, so that a slow spell of the machine hits all alike.
func (f *recordFlags) planSeries() (runs []plannedRun, err error) {
	for repeat := 1; repeat <= f.repeat; repeat++ {
		if f.ranks == nil {
			runs = append(runs, plannedRun{f.Command, filepath.Join(f.output, fmt.Sprintf("r%d.prv", repeat))})
		}
		for _, ranks := range slices.Compact(slices.Sorted(slices.Values(f.ranks))) {
			run := plannedRun{output: filepath.Join(f.output, fmt.Sprintf("p%d-r%d.prv", ranks, repeat))}
			run.command, err = record.WithRanks(f.Command, ranks)
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, nil
}

func (f *recordFlags) record(cmd *cobra.Command, isSeries bool) (err error) {
	runs := []plannedRun{{f.Command, f.output}}
	if isSeries {
		runs, err = f.planSeries()
		if err != nil {
			return err
		}
		f.Command = runs[0].command
	}
	recorder, err := record.New(cmd.Context(), f.Settings, func(text string) { cmd.PrintErrln("prvlens:", text) })
	switch {
	case errors.Is(err, record.ErrNeedsLinux):
		return fail(fmt.Errorf("%w, with --in", err))
	case err != nil || f.onlyBuilds:
		return fail(err)
	case f.eachRank:
		return fail(recorder.BecomeRank(f.output))
	case isSeries:
		return recordSeries(cmd, recorder, f.output, runs)
	}
	status, err := recordOne(cmd, recorder, runs[0])
	if err == nil {
		cmd.PrintErrf("\nprvlens: wrote %s\n", f.output)
		cmd.SetOut(cmd.ErrOrStderr()) // Standard output is the program's.
		err = (&rangeFlags{focus: true}).withSpan(cmd, f.output, func(s *engine.Snapshot, span trace.Span) error {
			if err := writeDiagnosis(cmd, s, span, export.Text); err != nil || status == success {
				return err
			}
			return writeLastMoment(cmd, s)
		})
	}
	return withStatus(status, err)
}

// writeLastMoment says where a job that failed was stuck, if it was.
func writeLastMoment(cmd *cobra.Command, s *engine.Snapshot) error {
	moment, err := s.Moment(cmd.Context(), s.Info.End)
	if err != nil || len(moment.Waiting) == 0 {
		return err
	}
	return writeSections(cmd.OutOrStdout(), "\nAt its end", moment.Sections())
}

// recordOne returns the program's status, or that of a failure if it did not run.
func recordOne(cmd *cobra.Command, recorder *record.Recorder, planned plannedRun) (status int, _ error) {
	signals, restore := divertSignals(cmd.Context())
	terminal := record.Terminal{Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(), Signals: signals}
	run, err := recorder.Run(cmd.Context(), planned.command, planned.output, terminal)
	restore()
	if err != nil {
		return failure, err
	}
	return run.Status, run.Finish(cmd.Context())
}

// withStatus exits as the program has, whatever became of its trace. A job script may go on from there.
func withStatus(status int, err error) error {
	if err == nil && status == success {
		return nil
	}
	if f, isFailure := errors.AsType[failed](err); isFailure {
		err = f.error
	}
	return failed{err, status}
}

// recordSeries stops at the first run that fails.
func recordSeries(cmd *cobra.Command, recorder *record.Recorder, folder string, runs []plannedRun) error {
	if engine.IsTrace(folder) {
		return fmt.Errorf("several runs need a folder, and -o names the trace %s", folder)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return fail(err)
	}
	var outputs []string
	for _, run := range runs {
		if err := record.CheckOutput(run.output); err != nil {
			return fail(err)
		}
		outputs = append(outputs, run.output)
	}
	for i, run := range runs {
		cmd.PrintErrf("prvlens: run %d of %d, into %s\n", i+1, len(runs), run.output)
		status, err := recordOne(cmd, recorder, run)
		if status != success || err != nil {
			return withStatus(cmp.Or(status, failure), cmp.Or(err, fmt.Errorf("the command has ended with status %d, so the series stops", status)))
		}
	}
	progress := &studyProgress{cmd: cmd}
	loaded, err := study.Load(cmd.Context(), outputs, study.Choice{}, progress.show)
	progress.clear()
	if err == nil {
		cmd.PrintErrf("\nprvlens: wrote the runs into %s\n", folder)
		s := study.Scale(loaded, study.FocusIfAlike, study.Guess, 0)
		err = writeStudy(cmd.ErrOrStderr(), export.Text, s, s.Heading())
	}
	return withStatus(success, err)
}
