package remote

import (
	"cmp"
	"context"
	"fmt"
	"os"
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
	script := fmt.Sprintf(`p=%s; t="$p.$$"; mkdir -p %s && cat >"$t" && [ $(wc -c <"$t") -eq %d ] && chmod 755 "$t" && "$t" --version && mv -f "$t" "$p" || { rm -f "$t"; exit 1; }`,
		quotePath(program), quotePath(InstallFolder), stat.Size())
	d.Tell = func(string) {}
	cmd, words := ssh(ctx, d.Host, "exec sh -c "+quote(script)), &lastWords{dialer: d, terminal: d.Terminal}
	cmd.Stdin, cmd.Stderr = self, words
	if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return "", cmp.Or(ctx.Err(), error(d.failure("prvlens could not be copied: "+cmp.Or(words.String(), err.Error()))))
	}
	return program, nil
}
