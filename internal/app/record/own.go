package record

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
	"github.com/prvlens/prvlens/internal/base/symbols"
	"github.com/prvlens/prvlens/internal/base/tracefile"
)

// An ownTracer is our own recorder, built for one program.
type ownTracer struct {
	settings Settings
	program  *program
	code     []byte
	cached   string // the path of the same code in the cache, or empty
}

func newOwnTracer(ctx context.Context, s Settings, p *program, notify func(string)) (t *ownTracer, err error) {
	t = &ownTracer{settings: s, program: p}
	t.code, t.cached, err = build{program: p, mpicc: s.MPICC, notify: notify}.library(ctx)
	return t, err
}

// anchorIn returns the path of the file that stands for the recording in a folder.
func anchorIn(folder string) string {
	return filepath.Join(folder, strings.TrimSuffix(filepath.Base(folder), tracefile.FolderSuffix)+tracefile.AnchorSuffix)
}

func (t *ownTracer) start(ctx context.Context, folder string, command []string) (changed, variables []string, _ error) {
	variables, err := t.install(folder, command)
	if err != nil {
		return nil, nil, err
	}
	if launcher := t.program.launcher; launcher != "" && isOpenMPI(ctx, launcher) {
		command, variables = exporting(command, variables)
	}
	return command, variables, nil
}

// install writes the anchor, and the library, which other nodes can read where they can write their records.
func (t *ownTracer) install(folder string, command []string) (variables []string, _ error) {
	anchor := "prvlens recording 1\ncommand " + strings.ReplaceAll(strings.Join(command, " "), "\n", " ") + "\n"
	library := filepath.Join(folder, symbols.RecorderLibrary)
	for path, data := range map[string][]byte{anchorIn(folder): []byte(anchor), library: t.code} {
		if _, err := os.Stat(path); err == nil {
			continue // Another rank was first.
		}
		if err := writeFile(path, data); err != nil {
			return nil, err
		}
	}
	const separators = " :" // of LD_PRELOAD, which has no quotes
	if strings.ContainsAny(library, separators) {
		library = t.cached
	}
	if library == "" || strings.ContainsAny(library, separators) {
		return nil, fmt.Errorf("%s: the loader cannot preload a library from a path with a space or a colon; choose another", folder)
	}
	var period time.Duration
	if t.settings.Rate > 0 {
		period = time.Second / time.Duration(t.settings.Rate)
	}
	variables = []string{
		inFront("LD_PRELOAD", library),
		"PRVLENS_RECORD_FOLDER=" + folder,
		"PRVLENS_RECORD_PROGRAM=" + t.program.path,
		fmt.Sprint("PRVLENS_RECORD_LIMIT=", t.settings.Limit),
		fmt.Sprint("PRVLENS_RECORD_PERIOD=", period.Nanoseconds()),
		"PRVLENS_RECORD_COUNTERS=" + t.settings.Counters,
	}
	if t.program.loads("libasan") { // It would end the program, on finding that it is not the first library.
		variables = append(variables, inFront("ASAN_OPTIONS", "verify_asan_link_order=0"))
	}
	return variables, nil
}

// inFront returns a variable with an item before those that the user has given it.
func inFront(name, item string) string {
	return name + "=" + strings.TrimSuffix(item+":"+os.Getenv(name), ":")
}

func (t *ownTracer) finish(_ context.Context, folder string) (string, error) {
	facts, err := fs.Glob(os.DirFS(folder), "*.facts")
	if err == nil && len(facts) == 0 {
		err = errNothingRecorded
	}
	return anchorIn(folder), err
}

// BecomeRank replaces this process by the program, as one rank of a job whose launcher has started
// prvlens. It returns only with an error. No process is left to write the trace, so the raw folder is the result.
func (r *Recorder) BecomeRank(output string) error {
	t, isOwn := r.tracer.(*ownTracer)
	if !isOwn {
		return errors.New("only prvlens's own tracer records each rank by itself")
	}
	if err := checkTraceIsNew(output); err != nil {
		return err
	}
	folder, err := filepath.Abs(RawFolder(output))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if err := claimRank(folder); err != nil {
		return err
	}
	command := r.settings.Command
	variables, err := t.install(folder, command)
	if err != nil {
		return err
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	path, _ := findExecutable("", command[0])
	return syscall.Exec(path, command, os.Environ())
}

// claimRank keeps a job from adding its records to those of an earlier one.
func claimRank(folder string) error {
	rank, _, isNumbered := ranks.Own()
	if !isNumbered {
		return nil
	}
	// A rank makes its claim before its facts, so facts without any claim are those of an ordinary run.
	facts, _ := fs.Glob(os.DirFS(folder), "*.facts")
	claims, _ := fs.Glob(os.DirFS(folder), "rank-*")
	if len(facts) > 0 && len(claims) == 0 {
		return checkIsNew(folder)
	}
	err := os.Mkdir(filepath.Join(folder, fmt.Sprint("rank-", rank)), 0o777)
	if errors.Is(err, fs.ErrExist) {
		return checkIsNew(folder)
	}
	return err
}
