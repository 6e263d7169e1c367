package record

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/symbols"
)

// A program is what a command runs in the end, as far as its words show.
type program struct {
	word      string
	position  int    // of the word in the command
	path      string // with links followed
	isScript  bool
	libraries []library
	// mpi is the library that has MPI's functions. Its path is empty if none was found.
	mpi library
	// launcher is the path of the one that starts it, or empty.
	launcher string
}

// A library is one that the loader would give a program.
type library struct{ name, path string }

func (p *program) loads(prefixes ...string) bool {
	return slices.ContainsFunc(p.libraries, func(l library) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(l.name, prefix) })
	})
}

// mayUseMPI reports whether the program does, or may start one that does.
func (p *program) mayUseMPI() bool { return p.mpi.path != "" || p.isScript }

// findExecutable looks as a shell in some folder would, and then in that folder, as launchers do.
func findExecutable(folder, word string) (path string, found bool) {
	if !strings.Contains(word, "/") {
		if path, err := exec.LookPath(word); err == nil {
			return path, true
		}
	}
	if !filepath.IsAbs(word) {
		word = filepath.Join(folder, word)
	}
	path, err := filepath.Abs(word)
	if err == nil {
		_, err = exec.LookPath(path)
	}
	return path, err == nil
}

var (
	// isPrefix matches the commands that only run the words after them.
	isPrefix = regexp.MustCompile(`^(env|nice|nohup|numactl|stdbuf|taskset|time|timeout|setarch|hwloc-bind|likwid-pin|salloc)$`).MatchString
	// isSubmission matches the commands that put a job into a queue.
	isSubmission = regexp.MustCompile(`^(sbatch|qsub|bsub)$`).MatchString
	isShell      = regexp.MustCompile(`^(ba|da|z|k|t?c)?sh$`).MatchString
	isPython     = regexp.MustCompile(`^python[\d.]*$`).MatchString
)

// inspect finds the program of a command, and checks that a tracer can be loaded into it.
func inspect(ctx context.Context, folder string, command []string) (*program, error) {
	p, err := findProgram(ctx, folder, command)
	switch {
	case err != nil || p.mpi.path != "":
		return p, err
	case !p.isScript && len(p.libraries) == 0:
		return nil, fmt.Errorf("%s is linked statically, so no tracer can be loaded into it; link it with shared libraries", p.word)
	case symbols.DefinesMPI(p.path):
		return nil, fmt.Errorf("%s has MPI linked into it, so its calls cannot be seen; link it with MPI's shared library", p.word)
	}
	return p, nil
}

// ProgramsIn returns the positions of a command's programs, of which a launcher takes several with colons between them. Scripts are left out.
func ProgramsIn(ctx context.Context, folder string, command []string) (positions []int, _ error) {
	launcher := launcherIn(command)
	begin := 0
	for end := range len(command) + 1 {
		if end < len(command) && (launcher < 0 || command[end] != ":") {
			continue
		}
		part := command[begin:end]
		if begin > 0 {
			part = append([]string{command[launcher]}, part...)
		}
		p, err := findProgram(ctx, folder, part)
		if err != nil {
			return nil, err
		}
		if !p.isScript {
			positions = append(positions, end-len(part)+p.position)
		}
		begin = end + 1
	}
	return positions, nil
}

// findProgram finds the program of a command. Only a launcher knows which of its arguments that is, so it
// is the first executable that loads MPI, or else the first that cannot be the value of an option.
func findProgram(ctx context.Context, folder string, command []string) (*program, error) {
	if len(command) == 0 {
		return nil, errors.New("the command is missing")
	}
	if _, found := findExecutable(folder, command[0]); !found {
		return nil, fmt.Errorf("%s: no such command, or it may not be run", command[0])
	}
	if isSubmission(filepath.Base(command[0])) {
		return nil, fmt.Errorf("%s only queues a job; put prvlens in front of the launcher, in the job's script or in an interactive job", command[0])
	}
	var launcher string
	var likely, possible *program
	for i, word := range command {
		path, found := findExecutable(folder, word)
		name := filepath.Base(word)
		switch {
		case !found || isPrefix(name):
			continue
		case isLauncher(name) && launcher == "":
			launcher = path
			continue
		}
		p := readProgram(ctx, word, path)
		p.launcher = launcher
		p.position = i
		switch {
		case p.mpi.path != "":
			return p, nil
		case likely != nil:
		case i == 0 || strings.Contains(word, "/") || !strings.HasPrefix(command[i-1], "-"):
			likely = p
		default:
			possible = p
		}
	}
	if likely == nil {
		likely = possible
	}
	if likely == nil {
		return nil, noProgramError(folder, command)
	}
	return likely, nil
}

// noProgramError names the word that was probably meant as the program.
func noProgramError(folder string, command []string) error {
	for _, word := range command {
		if _, found := findExecutable(folder, word); !found && strings.Contains(word, "/") && !strings.Contains(word, "=") {
			return fmt.Errorf("%s: no such program, or it may not be run", word)
		}
	}
	return errors.New("the command has no program that can be run; name one in this folder as ./app")
}

func readProgram(ctx context.Context, word, path string) *program {
	p := &program{word: word, path: path}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		p.path = target
	}
	if file, err := elf.Open(path); err != nil || isShell(filepath.Base(word)) {
		p.isScript = true
	} else {
		_ = file.Close() // It was only read.
		p.libraries = librariesOf(ctx, path)
	}
	if isPython(filepath.Base(word)) {
		const findMPI = "import importlib.util as u; print(u.find_spec('mpi4py.MPI').origin)"
		if extension, err := exec.CommandContext(ctx, path, "-c", findMPI).Output(); err == nil {
			p.libraries = append(p.libraries, librariesOf(ctx, strings.TrimSpace(string(extension)))...)
		}
		p.isScript = true // A module may load any MPI.
	}
	p.mpi = mpiAmong(p.libraries)
	return p
}

var loadedLibrary = regexp.MustCompile(`(?m)^\s*(\S+) => (/.*) \(0x`)

// librariesOf asks the loader. It returns none for a static executable.
func librariesOf(ctx context.Context, path string) (libraries []library) {
	listing, _ := exec.CommandContext(ctx, "ldd", path).Output()
	for _, match := range loadedLibrary.FindAllStringSubmatch(string(listing), -1) {
		libraries = append(libraries, library{name: filepath.Base(match[1]), path: match[2]})
	}
	return libraries
}

func mpiAmong(libraries []library) library {
	for _, l := range libraries {
		if strings.HasPrefix(l.name, "libmpi") && symbols.DefinesMPI(l.path) {
			return l
		}
	}
	return library{}
}
