package capture

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
)

// lookAlike returns what a file of another profiler is, going by its name, or nil.
func lookAlike(fsys fs.FS, path string) error {
	name := plainName(path)
	switch suffix := filepath.Ext(name); {
	case suffix == ".nsys-rep", suffix == ".qdrep":
		return nsightReport(fsys, path)
	case suffix == ".qdstrm":
		return Unrelated("is a raw recording of Nsight Systems; have that turn it into a .nsys-rep, and export that with: nsys export -t sqlite")
	case strings.HasSuffix(name, "_kernel_trace.csv"), strings.HasSuffix(name, "_api_trace.csv"):
		return Unrelated("is a profiler's table, which prvlens does not read; it reads the .db of rocprofv3 --output-format rocpd, " +
			"and the .sqlite of nsys export")
	case suffix == ".ncu-rep":
		return Unrelated("is a report of Nsight Compute, which has no events in time")
	case suffix == ".rpd":
		return RPD
	case suffix == ".pftrace", suffix == ".perfetto-trace", suffix == ".perfetto":
		return PerfettoProtobuf
	case strings.HasSuffix(name, ".xplane.pb"):
		return Unrelated("is an XPlane of TensorFlow or JAX, which prvlens does not read; open the .trace.json.gz beside it, if there is one")
	}
	return nil
}

// nsightReport returns the error for a report of Nsight Systems, with the way to its export.
func nsightReport(fsys fs.FS, path string) error {
	const what = "is a report of Nsight Systems, whose format is closed; "
	export := strings.TrimSuffix(path, filepath.Ext(path)) + ".sqlite"
	if _, err := fs.Stat(fsys, export); err == nil {
		return Unrelated(what + "open its export, " + export)
	}
	return Unrelated(what + "export it, and open the .sqlite: nsys export -t sqlite --include-json true " + quoted(path))
}

// RPD is the error for the database that resembles rocpd.
const RPD = Unrelated("is a database of rocmProfileData, which prvlens does not read; its rpd2tracing.py writes JSON that opens")

// PerfettoProtobuf is the error for Perfetto's own format.
const PerfettoProtobuf = Unrelated("is a trace in Perfetto's protobuf format, which prvlens does not read; Perfetto's 'traceconv json' converts it")

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quoted returns a path as a shell takes it.
func quoted(path string) string {
	if plainWord.MatchString(path) {
		return path
	}
	return fmt.Sprintf("'%s'", strings.ReplaceAll(path, "'", `'\''`))
}
