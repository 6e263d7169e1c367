package remote

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/prvlens/prvlens/internal/app/remote/askpass"
)

// Settings say how to start the engine on a host.
type Settings struct {
	Program string `json:"program,omitempty"` // a name or a path; prvlens if empty
	Setup   string `json:"setup,omitempty"`   // shell code that runs first

	// These three are not remembered: the user should ask for a job each time.
	Launch  string `json:"-"` // shell code that precedes the program
	Jobs    int    `json:"-"` // the most cores to use; 0 leaves that to the engine
	Workers int    `json:"-"` // the number of engines that work for it

	// Install asks for prvlens to be copied to the host if no program there fits.
	Install bool `json:"-"`
	// Archive, unless empty, is the local archive of a release from which that copy comes.
	Archive string `json:"-"`
}

// Check finds what could not be passed to a host.
func (s Settings) Check() error {
	if strings.ContainsAny(s.Program+s.Setup+s.Launch, "\x00\r\n") {
		return errors.New("the remote program, setup and launcher must each be one line; join commands with ;")
	}
	if strings.HasPrefix(s.Program, "-") {
		return fmt.Errorf("the remote program cannot be %q", s.Program)
	}
	return nil
}

// Quote makes one word of a text, for sh, csh and fish alike. The last two read ! and \ even within quotes.
func Quote(text string) string {
	return "'" + strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`, `\`, `'\\'`).Replace(text) + "'"
}

// quotePath is like [Quote], but lets a leading ~/ mean the home.
func quotePath(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return `"$HOME"/` + Quote(rest)
	}
	return Quote(path)
}

// script returns the shell code that starts the engine. The code names no trace,
// since the paths of traces travel in calls.
func (d Dialer) script() string {
	s := d.Settings
	orStop := func(word string) string { return " || { echo " + mark + word + "; exit 1; }" }
	steps := []string{`echo "` + mark + saysPlatform + ` $(uname -sm)"`}
	if s.Setup != "" {
		steps = append(steps, "eval "+Quote(s.Setup)+" </dev/null >&2"+orStop(saysNoSetup))
	}
	program := quotePath(s.program())
	if s.Install {
		steps = append(steps, d.installStep())
		program = installedEngine
	}
	serve := "exec " + program + " serve"
	if s.Jobs > 0 {
		serve += fmt.Sprint(" --jobs ", s.Jobs)
	}
	if s.Workers > 0 {
		serve += fmt.Sprint(" --workers ", s.Workers)
	}
	if s.Launch != "" {
		serve += " --launch=" + Quote(s.Launch)
	}
	steps = append(steps, "command -v "+program+" >/dev/null"+orStop(saysMissing), serve)
	return strings.Join(steps, "; ")
}

func (s Settings) program() string {
	if s.Program == "" {
		return "prvlens"
	}
	return s.Program
}

// inLoginShell wraps a script, since only a login shell is sure to have `module`
// and the user's PATH.
//
// A profile may end in `exec zsh`. That shell never sees the script, and takes
// its commands from the standard input. So the link waits on descriptor 3, and
// the standard input holds just one command, which runs the script after all.
func inLoginShell(script string) string {
	steps := []string{
		"read -r probe", // which is replacedShellProbe
		"echo " + mark + saysLogin,
		"exec 3<&0",
		`export PRVLENS_START="exec <&3 3<&- || exit; unset PRVLENS_START; $0"`,
		"shell=sh",
		"command -v bash >/dev/null && shell=bash",
		`echo exec "$shell" -c '"$PRVLENS_START"' | "$shell" -lc "$PRVLENS_START"`,
	}
	return "exec sh -c " + Quote(strings.Join(steps, "; ")) + " " + Quote(script)
}

// replacedShellProbe is the first line that a client sends. The command of
// inLoginShell drops it. If ~/.bashrc has replaced the shell before that command
// could run, the new shell runs this line, where it would otherwise wait for ever.
const replacedShellProbe = "echo " + mark + saysReplaced + "; exit\n"

// ssh returns the command that runs a line on the host.
func (d Dialer) ssh(ctx context.Context, line string) *exec.Cmd {
	host := strings.NewReplacer("[", "", "]", "").Replace(d.Host)
	options := sshOptions(runtime.GOOS)
	if d.Ask != nil && askpass.IsForbidden() {
		// With neither a terminal nor an asker, ssh would try empty passwords, which count towards a lockout.
		options = append(options, "-o", "BatchMode=yes")
	}
	cmd := exec.CommandContext(ctx, "ssh", append(options, "--", host, line)...)
	cmd.WaitDelay = stopTimeout / 10 // a ControlMaster that stays behind keeps the pipes open
	return cmd
}

// sshOptions returns the options for the ssh of a system. They undo what a config may have set for interactive logins.
func sshOptions(system string) []string {
	options := []string{"-T", "-x", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none"}
	if system == "windows" {
		// Its OpenSSH cannot share connections, and fails if the config asks for that, as many sites advise.
		options = append(options, "-o", "ControlMaster=no", "-o", "ControlPath=none")
	}
	return options
}
