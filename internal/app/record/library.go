package record

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/symbols"
)

//go:embed recorder/*.c recorder/*.h
var sources embed.FS

// flagsVariable names more flags for the compiler, which a site may need.
const flagsVariable = "PRVLENS_RECORDER_CFLAGS"

var compileFlags = []string{
	"-std=gnu11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-fvisibility=hidden", "-fasynchronous-unwind-tables", "-fno-lto", "-pthread",
}

// A build is the recorder for one MPI, or for none.
type build struct {
	program *program
	mpicc   string // as the user has named it, or empty
	notify  func(string)
}

// library returns the recorder's code. It comes from the cache if it has been built before, so a
// node without compilers can use what a login node has built.
func (b build) library(ctx context.Context) (code []byte, cached string, _ error) {
	cached = b.cachePath()
	if code, err := os.ReadFile(cached); err == nil {
		return code, cached, nil
	}
	folder, remove, err := outfile.TempFolder("")
	if err != nil {
		return nil, "", err
	}
	defer remove()
	code, err = b.compile(ctx, folder)
	if err != nil {
		return nil, "", err
	}
	if cached == "" || os.MkdirAll(filepath.Dir(cached), 0o777) != nil || writeFile(cached, code) != nil {
		return code, "", nil // Without a cache it is built each time.
	}
	return code, cached, nil
}

func writeFile(path string, data []byte) error {
	return outfile.Write(path, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}

// cachePath depends on the source, and on the MPI as the program or else the compilers show it. It is empty if there is no cache.
func (b build) cachePath() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	key := sha256.New()
	fmt.Fprintln(key, runtime.GOARCH, compileFlags, os.Getenv(flagsVariable), b.mpicc)
	files, _ := fs.Glob(sources, "recorder/*")
	for _, name := range files {
		text, _ := sources.ReadFile(name)
		fmt.Fprintf(key, "%s %q\n", name, text)
	}
	var dependencies []string
	switch {
	case b.program.mpi.path != "":
		dependencies = []string{b.program.mpi.path}
	case b.program.isScript || b.mpicc != "":
		dependencies = b.mpiCompilers()
	}
	for _, path := range dependencies {
		target, _ := filepath.EvalSymlinks(path)
		if stat, err := os.Stat(target); err == nil {
			fmt.Fprintln(key, target, stat.Size(), stat.ModTime().Unix())
		}
	}
	return filepath.Join(cache, "prvlens-recorder", fmt.Sprintf("%.8x", key.Sum(nil)), symbols.RecorderLibrary)
}

// mpiCompilers returns those that there are, the likeliest first.
func (b build) mpiCompilers() (paths []string) {
	names := []string{os.Getenv("MPICC")}
	if launcher := b.program.launcher; launcher != "" {
		names = append(names, filepath.Join(filepath.Dir(launcher), "mpicc"+filepath.Ext(launcher)))
	}
	if library := b.program.mpi.path; library != "" {
		names = append(names, filepath.Join(filepath.Dir(library), "..", "bin", "mpicc"))
	}
	names = append(names, "mpicc", "mpicc.openmpi", "mpicc.mpich", "mpiicx")
	if b.program.mpi.path != "" {
		names = append(names, "cc") // On a Cray, this one knows MPI.
	}
	if b.mpicc != "" {
		names = []string{b.mpicc}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// A compiler is one that suits the program.
type compiler struct {
	path             string
	hasMPI, hasCount bool // hasCount is set from MPI 4 on, which has calls with large counts.
}

func (b build) chooseCompiler(ctx context.Context, folder string) (compiler, error) {
	p := b.program
	var refusals []string
	for _, path := range b.mpiCompilers() {
		if !p.mayUseMPI() && b.mpicc == "" {
			break
		}
		c, mpi, err := probe(ctx, path, folder)
		switch {
		case err != nil:
			refusals = append(refusals, err.Error())
		case p.mpi.path != "" && mpi.name != p.mpi.name:
			refusals = append(refusals, fmt.Sprintf("%s is for %s", path, cmp.Or(mpi.name, "an MPI without a shared library")))
		default:
			return c, nil
		}
	}
	if p.mpi.path != "" || b.mpicc != "" {
		reasons := cmp.Or(strings.Join(refusals, "; "), "there is no "+cmp.Or(b.mpicc, "mpicc"))
		return compiler{}, fmt.Errorf("the recorder must be built for the MPI of %s, %s, but %s. Load the module of that MPI, or name its compiler with --mpicc",
			p.word, cmp.Or(p.mpi.path, "which does not show it"), reasons)
	}
	for _, name := range []string{os.Getenv("CC"), "cc", "gcc", "clang"} {
		if path, err := exec.LookPath(name); err == nil {
			return compiler{path: path}, nil
		}
	}
	return compiler{}, fmt.Errorf("the recorder must be built once, and there is no C compiler; " +
		"install one, or run the same command with --build-only on a node that has one")
}

const probeSource = `#include <mpi.h>
#if MPI_VERSION >= 4
const char large_counts[] = "prvlens: large counts";
#endif
int main(void) { return MPI_Init(0, 0); }
`

// probe builds a small program, to see which MPI a compiler is for.
func probe(ctx context.Context, path, folder string) (compiler, library, error) {
	if err := os.WriteFile(filepath.Join(folder, "probe.c"), []byte(probeSource), 0o666); err != nil {
		return compiler{}, library{}, err
	}
	c := compiler{path: path, hasMPI: true}
	if err := c.run(ctx, folder, "probe.c", "-o", "probe"); err != nil {
		return compiler{}, library{}, fmt.Errorf("%s builds no MPI program (%w)", path, err)
	}
	executable := filepath.Join(folder, "probe")
	code, err := os.ReadFile(executable)
	c.hasCount = bytes.Contains(code, []byte("prvlens: large counts"))
	return c, mpiAmong(librariesOf(ctx, executable)), err
}

// run runs the compiler. Its error has the first of the compiler's own.
func (c compiler) run(ctx context.Context, folder string, args ...string) error {
	cmd := exec.CommandContext(ctx, c.path, args...)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") })
	return fmt.Errorf("%w: %s", err, strings.TrimSpace(lines[max(0, first)]))
}

// compilations returns the arguments for each object of the library, whose name comes last.
func (c compiler) compilations() (all [][]string) {
	files, _ := fs.Glob(sources, "recorder/*.c")
	for _, file := range files {
		if strings.HasPrefix(file, "recorder/mpi_") && !c.hasMPI {
			continue
		}
		all = append(all, []string{"-c", file, "-o", file + ".o"})
		if text, _ := sources.ReadFile(file); c.hasCount && bytes.Contains(text, []byte("COUNTED(")) {
			all = append(all, []string{"-DLARGE_COUNTS", "-c", file, "-o", file + ".large.o"})
		}
	}
	return all
}

func (b build) compile(ctx context.Context, folder string) ([]byte, error) {
	c, err := b.chooseCompiler(ctx, folder)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	b.notify("building the recorder with " + c.path + ", once")
	if err := os.CopyFS(folder, sources); err != nil {
		return nil, err
	}
	flags := slices.Concat(compileFlags, strings.Fields(os.Getenv(flagsVariable)))
	// The linker drops MPI, to which nothing refers: the launcher and every shell load the library too.
	link := slices.Concat(flags, []string{"-shared", "-o", symbols.RecorderLibrary})
	compilers, compileCtx := errgroup.WithContext(ctx)
	compilers.SetLimit(runtime.GOMAXPROCS(0))
	for _, args := range c.compilations() {
		link = append(link, args[len(args)-1])
		compilers.Go(func() error { return c.run(compileCtx, folder, slices.Concat(flags, args)...) })
	}
	err = compilers.Wait()
	if err == nil {
		err = c.run(ctx, folder, append(link, "-Wl,--as-needed", "-ldl", "-lrt")...)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot build the recorder: %w", c.path, err)
	}
	return os.ReadFile(filepath.Join(folder, symbols.RecorderLibrary))
}
