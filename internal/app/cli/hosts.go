package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/slurm"
)

// hostFlags say how to start the engine for a trace like HOST:PATH.
type hostFlags struct{ remote.Settings }

func addHostFlags(root *cobra.Command) *hostFlags {
	f := new(hostFlags)
	flags := root.PersistentFlags()
	flags.StringVar(&f.Program, "remote-program", "", "for HOST:PATH, the `path` of prvlens there (remembered)")
	flags.StringVar(&f.Setup, "remote-setup", "", "for HOST:PATH, a `command` to run there first, such as 'module load prvlens' (remembered)")
	flags.BoolVar(&f.Install, "remote-install", false, "for HOST:PATH, copy prvlens there unless it has this version")
	flags.StringVar(&f.Archive, "remote-archive", "", "like --remote-install, from this `file` of the release for the host's system")
	flags.StringVar(&f.Launch, "launch", "", "for HOST:PATH, start the engine under this `command`, such as 'srun -c 32'")
	flags.IntVar(&f.Workers, "workers", 0, "with --launch or in a Slurm job, share the work among this `number` of tasks")
	return f
}

// apply hands the flags to the engine. They are for the hosts that the
// arguments name, or if there are none, for any that the window opens.
func (f *hostFlags) apply(cmd *cobra.Command, args []string, jobs int) error {
	if cmd.Name() == "debug" || cmd.Name() == "record" { // Its arguments are another program's, and only a flag names its host.
		args = []string{cmd.Flag("in").Value.String()}
	}
	var named []string
	for _, arg := range args {
		if host := remote.Host(arg); host != "" {
			named = append(named, host)
		}
	}
	isMeant := func(host string) bool { return named == nil || slices.Contains(named, host) }
	given := func(flag string) bool { return cmd.Root().PersistentFlags().Changed(flag) }
	isWindow := !cmd.HasParent()
	mayOpenRemote := named != nil || isWindow && !slices.ContainsFunc(args, engine.IsTrace)
	if given("launch") && !mayOpenRemote && cmd.Name() == "debug" {
		return errors.New("--launch needs --in HOST:PATH; on the cluster itself, put salloc before prvlens")
	}
	if given("launch") && !mayOpenRemote && cmd.Name() != "serve" {
		return errors.New("--launch needs a trace given as HOST:PATH; on the cluster itself, put srun before prvlens")
	}
	if err := checkOutputHost(cmd, named); err != nil {
		return err
	}
	if f.Archive != "" {
		f.Archive = remote.ExpandHome(f.Archive)
		f.Install = true
		if _, err := os.Stat(f.Archive); err != nil { // A typing error should not cost a login.
			return fmt.Errorf("--remote-archive: %w", err)
		}
	}
	if err := f.startWorkers(cmd, named != nil); err != nil {
		return err
	}
	options := engine.HostOptions{Adjust: func(host string, s *remote.Settings) {
		if !isMeant(host) {
			return
		}
		s.Launch = f.Launch
		s.Workers = f.Workers
		s.Install = f.Install
		s.Archive = f.Archive
		if given("remote-program") {
			s.Program = f.Program
		}
		if given("remote-setup") {
			s.Setup = f.Setup
		}
		if given("jobs") {
			s.Jobs = jobs
		}
	}}
	attended := isTerminal(cmd.ErrOrStderr())
	if attended {
		options.Terminal = cmd.ErrOrStderr()
		options.HasKeyboard = isInForeground
	}
	if !isWindow && (attended || f.Launch != "") {
		options.Tell = func(note string) { cmd.PrintErrln(harmless(note)) }
	}
	options.MayInstall = func(ctx context.Context, e *remote.Error) bool {
		if f.Install && isMeant(e.Host) {
			return true
		}
		canAsk := !isWindow && attended && isTerminal(os.Stdin)
		return canAsk && offerInstall(ctx, cmd, e)
	}
	engine.SetHostOptions(options)
	return f.Check()
}

// checkOutputHost refuses -o HOST:PATH where that would silently be taken for a local name.
func checkOutputHost(cmd *cobra.Command, named []string) error {
	output := cmd.Flag("output")
	if output == nil {
		return nil
	}
	path := output.Value.String()
	host := remote.Host(path)
	switch name := cmd.Name(); {
	case host == "" || name == "cut" || name == "convert":
	case name == "record":
		return fmt.Errorf("-o %s: to record on %s, give the folder with --in %[2]s:FOLDER, and only a name within it with -o", path, host)
	case slices.Contains(named, host):
		return fmt.Errorf("-o %s: %s writes on this machine; name a local file", path, name)
	}
	return nil
}

// maxWorkers keeps a slip of the finger from flooding Slurm with steps.
const maxWorkers = 1024

// startWorkers starts those that are asked for, unless the engine that a launcher starts will do that.
func (f *hostFlags) startWorkers(cmd *cobra.Command, isRemote bool) error {
	switch {
	case f.Workers < 0 || f.Workers > maxWorkers:
		return fmt.Errorf("--workers must be from 0 to %d, not %d", maxWorkers, f.Workers)
	case f.Workers == 0 || f.Launch != "":
		return nil
	case isRemote:
		return errors.New("--workers needs --launch for a trace on another host, as in --launch 'srun -c 32' --workers 8")
	case slurm.IsSpareTask() && cmd.Name() == "serve":
		return nil
	case slurm.IsSpareTask():
		return errors.New("--workers starts its own tasks, so run just one prvlens, without srun")
	}
	err := engine.StartWorkers(f.Workers)
	if errors.Is(err, slurm.ErrNoJob) {
		return errors.New("--workers needs a Slurm job: use it under sbatch or salloc, or with --launch srun")
	}
	return fail(err)
}

func offerInstall(ctx context.Context, cmd *cobra.Command, e *remote.Error) bool {
	cmd.PrintErrf("%s: %s\nCopy prvlens to %s there? [y/N] ", e.Host, harmless(e.Text), remote.InstallFolder)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return false
	case word := <-answer:
		return word == "y" || word == "yes"
	}
}
