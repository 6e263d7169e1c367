package remote

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
)

// InstallFolder is where copies of this program go.
const InstallFolder = "~/.local/share/prvlens"

// Install copies this program to the host, and returns its path there. The copy
// gets that name only once it is whole and has been seen to run.
func (d Dialer) Install(ctx context.Context) (program string, _ error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer self.Close()
	stat, err := self.Stat()
	if err != nil {
		return "", err
	}
	program = InstallFolder + "/prvlens-" + d.Build.Protocol
	d.Tell = func(string) {}
	stderr := &stderrLog{dialer: d}
	cmd := ssh(ctx, d.Host, "exec sh -c "+quote(installScript(program, stat.Size())))
	cmd.Stdin = self
	cmd.Stderr = stderr
	err = cmd.Run()
	if cmd.ProcessState != nil && cmd.ProcessState.Success() { // err may tell of pipes that a ControlMaster keeps open
		return program, nil
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return "", d.failure("prvlens could not be copied: " + cmp.Or(stderr.String(), err.Error()))
}

// installScript returns shell code that saves its input as a program of some size.
func installScript(program string, size int64) string {
	steps := []string{
		"program=" + quotePath(program),
		`draft="$program.$$"`,
		"mkdir -p " + quotePath(InstallFolder),
		`cat >"$draft"`,
		fmt.Sprintf(`[ $(wc -c <"$draft") -eq %d ]`, size),
		`chmod 755 "$draft"`,
		`"$draft" --version`,
		`mv -f "$draft" "$program"`,
	}
	return strings.Join(steps, " && ") + ` || { rm -f "$draft"; exit 1; }`
}
