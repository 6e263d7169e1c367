package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"
)

// A Dialer starts the engine on a host.
type Dialer struct {
	Host string
	Settings
	Build Build // of this program

	// Tell, unless nil, hears what is being waited for, from any goroutine.
	Tell func(string)
	// Terminal, unless nil, gets what ssh writes during the login, such as a call for a second factor.
	Terminal io.Writer
	// Ask, unless nil, gets ssh's questions in the place of a terminal, from any goroutine.
	Ask Asker
}

// Dial returns once the engine runs, which in a queue may take long. The link outlives ctx.
func (d Dialer) Dial(ctx context.Context) (*Link, error) {
	if err := d.Check(); err != nil {
		return nil, d.failure(err.Error())
	}
	if d.Tell == nil {
		d.Tell = func(string) {}
	}
	d.Tell("Connecting to " + d.Host)
	login := func(ctx context.Context) *exec.Cmd { return d.ssh(ctx, inLoginShell(d.script())) }
	return d.connect(ctx, login, &stderrLog{dialer: d})
}

// DialHere is like Dial for an engine that the launcher starts from this machine and this program.
// The host is only its name.
func (d Dialer) DialHere(ctx context.Context, environment []string) (*Link, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	d.Tell = func(string) {}
	relay := func(ctx context.Context) *exec.Cmd {
		cmd := exec.CommandContext(ctx, self, "serve", fmt.Sprint("--jobs=", d.Jobs), "--launch="+d.Launch)
		cmd.Env = environment
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // It must live to stop the launcher.
		cmd.WaitDelay = 2 * stopTimeout
		return cmd
	}
	return d.connect(ctx, relay, &stderrLog{dialer: d, loggedIn: true})
}

// connect starts the command that leads to the engine, and waits for its greeting.
func (d Dialer) connect(ctx context.Context, command func(context.Context) *exec.Cmd, stderr *stderrLog) (*Link, error) {
	isLogin := !stderr.isLoggedIn()
	cmdCtx, kill := context.WithCancel(context.Background())
	cmd := command(cmdCtx)
	cmd.Stderr = stderr
	questions := d.startInterview(cmd, stderr, kill)
	defer questions.end()
	out, outErr := cmd.StdinPipe()
	pipe, inErr := cmd.StdoutPipe()
	if err := cmp.Or(outErr, inErr, cmd.Start()); err != nil {
		kill()
		return nil, d.failure("cannot run " + cmd.Args[0] + ": " + err.Error())
	}
	hangUp := sync.OnceValue(func() string {
		defer kill()
		_ = out.Close()
		if !stderr.isLoggedIn() { // ssh reads no input yet
			kill()
		}
		timer := time.AfterFunc(stopTimeout, kill)
		defer timer.Stop()
		_ = cmd.Wait() // its standard error says more than its status
		return stderr.String()
	})

	if isLogin {
		_, _ = io.WriteString(out, replacedShellProbe) // if ssh has ended, its output says why
	}
	stop := context.AfterFunc(ctx, func() { hangUp() })
	in := bufio.NewReader(pipe)
	refused := d.awaitGreeting(in, out, stderr)
	if !stop() {
		hangUp()
		return nil, ctx.Err()
	}
	if questions.wasCancelled.Load() {
		hangUp()
		return nil, d.failure("the login was cancelled")
	}
	if refused != nil {
		return nil, refused.asError(d.Host, hangUp())
	}
	stderr.reset()
	session, err := newSession(in, out, yamux.Client)
	if err != nil {
		hangUp()
		return nil, err
	}
	d.Install = false
	return &Link{host: d.Host, settings: d.Settings, session: session, hangUp: hangUp}, nil
}

func (d Dialer) failure(text string) *Error { return &Error{Host: d.Host, Text: text} }

// A refusal is the reason why no engine greeted.
type refusal struct {
	text          string
	advice        string
	quoteStderr   bool // the last lines of ssh's standard error follow the text
	canInstall    bool
	wantedArchive string
}

func (r *refusal) asError(host, stderr string) *Error {
	e := &Error{Host: host, Text: r.text, Advice: r.advice, CanInstall: r.canInstall, WantedArchive: r.wantedArchive}
	if r.quoteStderr && stderr != "" {
		e.Text += ":\n" + stderr
	}
	return e
}

const execAdvice = "Run its exec only in an interactive shell, as in: case $- in *i*) exec zsh;; esac"

// awaitGreeting reads the far end's lines until the engine greets, and then returns nil.
// If it installs a program, that becomes the dialer's.
func (d *Dialer) awaitGreeting(in *bufio.Reader, out io.Writer, stderr *stderrLog) *refusal {
	var platform platform
	// Each step of the start that succeeds changes what an early end would mean.
	atEnd := &refusal{text: "ssh could not log in and run a command", quoteStderr: true}
	for {
		line, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return atEnd
		}
		word, details := parseLine(string(line))
		switch word {
		case saysReplaced:
			return &refusal{
				text:   "a start-up file there, such as ~/.bashrc, replaces the shell before it runs any command",
				advice: execAdvice,
			}
		case saysLogin:
			atEnd = &refusal{
				text:        "a start-up file there, such as ~/.bash_profile, ended or replaced the login shell",
				advice:      execAdvice,
				quoteStderr: true,
			}
		case saysPlatform:
			stderr.setLoggedIn()
			platform = parsePlatform(details)
			atEnd = d.unfitProgram(platform, "did not start as an engine")
			atEnd.quoteStderr = true
		case saysNoSetup:
			return &refusal{
				text:        fmt.Sprintf("the setup %q failed", d.Setup),
				advice:      "Change it with --remote-setup, or drop it with --remote-setup ''.",
				quoteStderr: true,
			}
		case saysReady:
			stderr.reset()
			program, refused := d.sendProgram(out, platform)
			if refused != nil {
				return refused
			}
			d.Program = program
			atEnd = &refusal{text: "the copy of prvlens did not start as an engine", quoteStderr: true}
		case saysNoCopy:
			return &refusal{text: "prvlens could not be copied", quoteStderr: true}
		case saysMissing:
			return d.unfitProgram(platform, "was not found")
		case saysRelay, saysEngine:
			protocol, version, _ := strings.Cut(details, " ")
			if protocol != d.Build.Protocol {
				return d.unfitProgram(platform, fmt.Sprintf("is version %s (protocol %s), which does not match this one, %s (%s)",
					version, protocol, d.Build.Version, d.Build.Protocol))
			}
			if word == saysEngine {
				return nil
			}
			stderr.tellLaunch()
			atEnd = &refusal{text: "the launcher did not start the engine", quoteStderr: true}
		}
	}
}

// unfitProgram returns the refusal for a host whose prvlens cannot be the engine.
func (d Dialer) unfitProgram(p platform, problem string) *refusal {
	r := &refusal{
		text:       d.program() + " " + problem,
		advice:     "Name a fitting one with --remote-program PATH or --remote-setup 'module load prvlens'",
		canInstall: d.hasBinaryFor(p),
	}
	switch {
	case r.canInstall:
		r.advice += ", or have one copied there with --remote-install."
	case p.isKnown():
		r.wantedArchive = archiveName(d.Build.Version, p)
		r.advice += ", or have one copied there with --remote-archive " + r.wantedArchive + "."
	default:
		r.advice += fmt.Sprintf(", after installing prvlens %s for %s there.", d.Build.Version, p.uname)
	}
	return r
}

// parseLine splits one of the far end's own lines. The mark may be anywhere in
// the line, since a banner need not end with a line break.
func parseLine(line string) (word, details string) {
	_, own, _ := strings.Cut(line, mark)
	word, details, _ = strings.Cut(strings.TrimSpace(own), " ")
	return word, details
}
