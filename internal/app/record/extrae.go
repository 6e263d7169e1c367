package record

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

// An extraeTracer is an installed Extrae.
type extraeTracer struct {
	settings      Settings
	program       *program
	home, library string
}

func newExtrae(ctx context.Context, s Settings, p *program) (*extraeTracer, error) {
	t := &extraeTracer{settings: s, program: p, home: os.Getenv("EXTRAE_HOME")}
	if merger, err := exec.LookPath("mpi2prv"); err == nil && t.home == "" {
		t.home = filepath.Dir(filepath.Dir(merger))
	}
	switch {
	case t.home == "":
		return nil, errors.New("no Extrae was found; load its module, or set EXTRAE_HOME")
	case p.isScript && p.mpi.path == "":
		return nil, fmt.Errorf("%s is a script, and Extrae's library must be chosen for the executable; name that in the command", p.word)
	}
	t.library = filepath.Join(t.home, "lib", extraeLibraryFor(p))
	if _, err := os.Stat(t.library); err != nil {
		return nil, fmt.Errorf("%s needs %s, which this Extrae was built without", p.word, t.library)
	}
	tracer := program{libraries: librariesOf(ctx, t.library)}
	if mpi := mpiAmong(tracer.libraries); mpi.path != "" && mpi.name != p.mpi.name {
		return nil, fmt.Errorf("the Extrae in %s is built for %s, and %s uses %s; load one for that MPI", t.home, mpi.name, p.word, p.mpi.name)
	}
	if !tracer.loads("libxml2") {
		return nil, fmt.Errorf("the Extrae in %s is built without libxml2, so it cannot be given settings", t.home)
	}
	return t, nil
}

func extraeLibraryFor(p *program) string {
	hasOpenMP := p.loads("libgomp", "libomp", "libiomp5")
	name := "libmpitrace"
	switch {
	case p.mpi.path == "" && hasOpenMP:
		return "libomptrace.so"
	case p.mpi.path == "":
		return "libseqtrace.so"
	case hasOpenMP:
		name = "libompitrace"
	}
	if p.loads("libgfortran", "libifcore", "libflang") {
		name += "f"
	}
	return name + ".so"
}

// extraeSettings has stacks and samples deep enough for the diagnosis, and keeps the trace of a job that is killed.
var extraeSettings = template.Must(template.New("").Funcs(template.FuncMap{"xml": escapeXML}).Parse(`<?xml version="1.0"?>
<trace enabled="yes" home="{{xml .Home}}" initial-mode="{{if .Summary}}bursts{{else}}detail{{end}}" type="paraver">
  <mpi enabled="yes"><counters enabled="{{.Counters}}"/><comm-calls enabled="yes"/></mpi>
  <openmp enabled="yes"><locks enabled="yes"/><counters enabled="{{.Counters}}"/></openmp>
  <callers enabled="yes"><mpi enabled="yes">1-10</mpi><sampling enabled="yes">1-20</sampling></callers>
  <sampling enabled="{{if .Period}}yes{{else}}no{{end}}" type="prof" period="{{.Period}}u" variability="{{.Variability}}u"/>
  <counters enabled="{{.Counters}}">
    <cpu enabled="yes" starting-set-distribution="1"><set enabled="yes" domain="user">PAPI_TOT_INS,PAPI_TOT_CYC</set></cpu>
  </counters>
  <input-output enabled="yes" internals="no"/>
  <storage enabled="yes">
    <trace-prefix enabled="yes">TRACE</trace-prefix>
    <temporal-directory enabled="yes">{{xml .Folder}}</temporal-directory>
    <final-directory enabled="yes">{{xml .Folder}}</final-directory>
  </storage>
  <buffer enabled="yes"><size enabled="yes">1000000</size><circular enabled="no"/></buffer>
  <burst enabled="{{if .Summary}}yes{{else}}no{{end}}" threshold="500u" mpi-statistics="yes"/>
  <others enabled="yes"><finalize-on-signal enabled="yes" SIGTERM="yes" SIGINT="yes" SIGXCPU="yes"/></others>
  <merge enabled="no"/>
</trace>
`))

func escapeXML(text string) (string, error) {
	var escaped strings.Builder
	err := xml.EscapeText(&escaped, []byte(text))
	return escaped.String(), err
}

// start has env load Extrae into the program alone, since Extrae would trace the launcher too.
func (t *extraeTracer) start(_ context.Context, folder string, command []string) (changed, variables []string, _ error) {
	const microseconds = 1_000_000
	values := map[string]any{"Home": t.home, "Folder": folder, "Summary": t.settings.Limit == 0, "Counters": "no", "Period": 0, "Variability": 0}
	if t.settings.Counters == "hardware" {
		values["Counters"] = "yes"
	}
	if rate := t.settings.Rate; rate > 0 {
		values["Period"] = microseconds / rate
		values["Variability"] = microseconds / rate / 5
	}
	var text bytes.Buffer
	if err := extraeSettings.Execute(&text, values); err != nil {
		return nil, nil, err
	}
	settings := filepath.Join(folder, "extrae.xml")
	if err := writeFile(settings, text.Bytes()); err != nil {
		return nil, nil, err
	}
	at := slices.Index(command, t.program.word)
	changed = slices.Clone(command)
	changed[at], _ = findExecutable(t.settings.Folder, t.program.word)
	prefix := []string{"env", "EXTRAE_CONFIG_FILE=" + settings, inFront("LD_PRELOAD", t.library)}
	if t.program.mpi.path != "" {
		// An Extrae that has started before MPI_Init may never finalise MPI, and the launcher then fails the job.
		prefix = append(prefix, "EXTRAE_SKIP_AUTO_LIBRARY_INITIALIZE=1")
	}
	return slices.Insert(changed, at, prefix...), nil, nil
}

// finish runs Extrae's merger.
func (t *extraeTracer) finish(ctx context.Context, folder string) (string, error) {
	list := filepath.Join(folder, "TRACE.mpits")
	if _, err := os.Stat(list); err != nil {
		return "", errors.New("the tracer has left no TRACE.mpits, so the program did not come to its end")
	}
	merged := filepath.Join(folder, "merged.prv")
	cmd := exec.CommandContext(ctx, filepath.Join(t.home, "bin", "mpi2prv"), "-f", list, "-e", t.program.path, "-sort-addresses", "-o", merged)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return "", fmt.Errorf("mpi2prv: %w: %s", err, lines[len(lines)-1])
	}
	return merged, nil
}
