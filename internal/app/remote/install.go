package remote

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
)

// InstallFolder is where copies of prvlens go.
const InstallFolder = "~/.local/share/prvlens"

// installedEngine is the shell's word for the program that installStep has chosen.
const installedEngine = `"$prvlens_engine"`

// installStep returns shell code that keeps the host's program if that has our
// version and protocol, and otherwise takes one from the link. It is part of the login
// that starts the engine, since each login may cost the user a one-time code,
// and not every ssh can share a connection.
//
// The copy gets its name only once it is whole and has been seen to run.
func (d Dialer) installStep() string {
	greeting := mark + saysEngine + " " + d.Build.Protocol + " " + d.Build.Version
	fits := `"$prvlens_engine" serve </dev/null 2>/dev/null | grep -Fx ` + Quote(greeting) + " >/dev/null"
	receive := []string{
		"mkdir -p " + quotePath(InstallFolder),
		"echo " + mark + saysReady,
		"read -r prvlens_size prvlens_name",
		"prvlens_engine=" + quotePath(InstallFolder) + "/$prvlens_name",
		`prvlens_draft="$prvlens_engine.$$"`,
		`head -c "$prvlens_size" >"$prvlens_draft"`,
		`[ $(wc -c <"$prvlens_draft") -eq "$prvlens_size" ]`,
		`chmod 755 "$prvlens_draft"`,
		`"$prvlens_draft" --version </dev/null >/dev/null`,
		`mv -f "$prvlens_draft" "$prvlens_engine"`,
	}
	giveUp := `rm -f "${prvlens_draft-}"; echo ` + mark + saysNoCopy + "; exit 1"
	return fmt.Sprintf("prvlens_engine=%s; %s || { %s; } || { %s; }", quotePath(d.program()), fits, strings.Join(receive, " && "), giveUp)
}

// sendProgram answers the call of installStep, and returns the path that the copy will have.
func (d Dialer) sendProgram(out io.Writer, p platform) (program string, _ *refusal) {
	d.Tell("Copying prvlens to " + d.Host)
	binary, err := d.binaryFor(p)
	if err != nil {
		r := &refusal{text: "prvlens cannot be copied there: " + err.Error()}
		if p.isKnown() {
			r.wantedArchive = archiveName(d.Build.Version, p)
			r.advice = "Name " + r.wantedArchive + " with --remote-archive, or put it beside this program."
		}
		return "", r
	}
	// Login nodes with different processors may share a home.
	name := fmt.Sprintf("prvlens-%s-%s", d.Build.Protocol, p.arch)
	// If a write fails, the host's next line says why.
	_, _ = fmt.Fprintln(out, len(binary), name)
	_, _ = out.Write(binary)
	return InstallFolder + "/" + name, nil
}

// binaryFor returns this release's program for a platform. An archive that the
// user has named comes first, since this program may need a newer C library than the host's.
func (d Dialer) binaryFor(p platform) ([]byte, error) {
	if !p.isKnown() {
		return nil, fmt.Errorf("there is no release for %s", p.uname)
	}
	if d.Archive != "" {
		return readArchive(d.Archive, d.Build.Version, p)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if p.isOurs() {
		return os.ReadFile(self)
	}
	archive, found := findArchive(self, archiveName(d.Build.Version, p))
	if !found {
		return nil, fmt.Errorf("it runs %s, and this program is for %s/%s", p, runtime.GOOS, runtime.GOARCH)
	}
	return readArchive(archive, d.Build.Version, p)
}

// hasBinaryFor reports whether binaryFor has a file to read.
func (d Dialer) hasBinaryFor(p platform) bool {
	self, err := os.Executable()
	if err != nil || !p.isKnown() {
		return false
	}
	_, found := findArchive(self, archiveName(d.Build.Version, p))
	return found || p.isOurs() || d.Archive != ""
}
