package symbols

import (
	"debug/elf"
	"regexp"
	"slices"
)

var (
	mpiLibrary    = regexp.MustCompile(`^lib(f?mpich|mpi[._]|mpifort|mpicxx)`)
	openMPLibrary = regexp.MustCompile(`^lib(gomp|omp|iomp5)[.-]`)
	libraryHeader = regexp.MustCompile(`^/usr/include/|/include/c\+\+/|/lib/(gcc|clang)/`)
	fortranSource = regexp.MustCompile(`(?i)\.(f|for|ftn|fpp|f\d\d)$`)
)

// RecorderLibrary is the name of the library that prvlens record puts into a program.
const RecorderLibrary = "libprvlens-recorder.so"

// IsMPILibrary reports whether a name, without its folder, is that of MPI's library or of one of its bindings.
func IsMPILibrary(name string) bool { return mpiLibrary.MatchString(name) }

// IsOpenMPLibrary reports whether a name, without its folder, is that of a runtime of OpenMP.
func IsOpenMPLibrary(name string) bool { return openMPLibrary.MatchString(name) }

// IsLibraryHeader reports whether a source file has templates or inline functions that a user would not mend.
func IsLibraryHeader(path string) bool { return libraryHeader.MatchString(path) }

// IsFortran reports whether a source file is named like one of Fortran.
func IsFortran(path string) bool { return fortranSource.MatchString(path) }

// DefinesMPI reports whether a file has MPI's own functions. The stubs of a serial build lack those of its interface for tools.
func DefinesMPI(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return slices.ContainsFunc(symbolsOf(file), func(s elf.Symbol) bool { return s.Name == "PMPI_Init" && s.Section != elf.SHN_UNDEF })
}
