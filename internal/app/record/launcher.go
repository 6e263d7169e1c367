package record

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var isLauncher = regexp.MustCompile(`^((mpirun|mpiexec)([._].*)?|orterun|prterun|srun|aprun|jsrun|ibrun)$`).MatchString

// launcherIn returns the position of the launcher in a command, or -1.
func launcherIn(command []string) int {
	return slices.IndexFunc(command, func(word string) bool { return isLauncher(filepath.Base(word)) })
}

// isOpenMPI reports whether a launcher is Open MPI's.
func isOpenMPI(ctx context.Context, launcher string) bool {
	if name := filepath.Base(launcher); !strings.HasPrefix(name, "mpi") {
		return name == "orterun" || name == "prterun"
	}
	version, _ := exec.CommandContext(ctx, launcher, "--version").CombinedOutput()
	return regexp.MustCompile(`Open ?(MPI|RTE)|Spectrum MPI`).Match(version)
}

// exporting has Open MPI's launcher pass some variables on, which it does not do by itself over
// ssh. It refuses -x beside its own list of variables, so that list is extended if there is one.
func exporting(command, variables []string) (changed, allVariables []string) {
	const listOption = "mca_base_env_list"
	var names, options []string
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
		options = append(options, "-x", name)
	}
	additions := ";" + strings.Join(names, ";")
	if i := slices.Index(command, listOption); i >= 0 && i+1 < len(command) {
		changed = slices.Clone(command)
		changed[i+1] += additions
		return changed, variables
	}
	if list := os.Getenv("OMPI_MCA_" + listOption); list != "" {
		return command, append(variables, "OMPI_MCA_"+listOption+"="+list+additions)
	}
	launcher := launcherIn(command)
	for i, word := range command {
		changed = append(changed, word)
		if i == launcher || i > launcher && word == ":" { // A colon begins another program.
			changed = append(changed, options...)
		}
	}
	return changed, variables
}

// Placeholder stands for the number of ranks in a command.
const Placeholder = "{ranks}"

// WithRanks returns a command for some number of ranks. It fills in each [Placeholder]. Without one, it
// changes the launcher's option for that number, or adds it.
func WithRanks(command []string, ranks int) ([]string, error) {
	count := strconv.Itoa(ranks)
	changed := slices.Clone(command)
	for i, word := range changed {
		changed[i] = strings.ReplaceAll(word, Placeholder, count)
	}
	if !slices.Equal(changed, command) {
		return changed, nil
	}
	launcher := launcherIn(command)
	if launcher < 0 {
		return nil, errors.New("the command has no launcher that prvlens knows; write " + Placeholder + " where the number of ranks goes")
	}
	for i := launcher + 1; i < len(command); i++ {
		word := command[i]
		if joined := joinedCount.FindStringSubmatch(word); joined != nil {
			changed[i] = joined[1] + count
			return changed, nil
		}
		if slices.Contains(countOptions, word) && i+1 < len(command) {
			changed[i+1] = count
			return changed, nil
		}
		if !strings.HasPrefix(word, "-") && isProgramAt(command, launcher, i) {
			break
		}
	}
	return slices.Insert(changed, launcher+1, "-n", count), nil
}

var (
	countOptions = []string{"-n", "-np", "--np", "--n", "--ntasks"}
	joinedCount  = regexp.MustCompile(`^(-n|--ntasks=|--np=)\d+$`)
)

// isProgramAt reports whether a word after the launcher is an executable, and not the value of an option.
func isProgramAt(command []string, launcher, i int) bool {
	_, isExecutable := findExecutable("", command[i])
	followsOption := i-1 > launcher && strings.HasPrefix(command[i-1], "-") && !strings.Contains(command[i-1], "=")
	if !isExecutable || !followsOption || strings.Contains(command[i], "/") {
		return isExecutable
	}
	// The option may take no value. Then this word is the program, unless a later one can be.
	return !slices.ContainsFunc(command[i+1:], func(word string) bool {
		_, found := findExecutable("", word)
		return found
	})
}
