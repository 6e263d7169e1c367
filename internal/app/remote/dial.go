package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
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
	life, kill := context.WithCancel(context.Background())
	cmd, words := ssh(life, d.Host, inLoginShell(d.script())), &lastWords{dialer: d, terminal: d.Terminal}
	cmd.Stderr = words
	out, outErr := cmd.StdinPipe()
	pipe, inErr := cmd.StdoutPipe()
	if err := cmp.Or(outErr, inErr, cmd.Start()); err != nil {
		kill()
		return nil, d.failure("cannot run ssh: " + err.Error())
	}
	hangUp := sync.OnceValue(func() string {
		defer kill()
		_ = out.Close()
		if !words.isLoggedIn() { // ssh reads no input yet
			kill()
		}
		defer time.AfterFunc(stopTimeout, kill).Stop()
		_ = cmd.Wait() // its words say more than its status
		return words.String()
	})

	_, _ = io.WriteString(out, replacedShellProbe) // if ssh has ended, its output says why
	stop := context.AfterFunc(ctx, func() { hangUp() })
	in := bufio.NewReader(pipe)
	problem := d.awaitGreeting(in, words)
	if !stop() {
		hangUp()
		return nil, ctx.Err()
	}
	if problem != nil {
		if said := hangUp(); said != "" && problem.quotes {
			problem.Text += ":\n" + said
		}
		problem.Advice = problem.advice
		return nil, problem.Error
	}
	words.forget()
	session, err := newSession(in, out, yamux.Client)
	if err != nil {
		hangUp()
		return nil, err
	}
	return &Link{d.Host, session, hangUp}, nil
}

func (d Dialer) failure(text string) *Error { return &Error{Host: d.Host, Text: text} }

// A refusal is why no engine greeted.
type refusal struct {
	*Error
	quotes bool // the last words follow the text
	advice string
}

const execAdvice = "Run its exec only in an interactive shell, as in: case $- in *i*) exec zsh;; esac"

func (d Dialer) awaitGreeting(in *bufio.Reader, words *lastWords) *refusal {
	var platform string
	unfit := func(text string, quotes bool) *refusal {
		r := &refusal{d.failure(text), quotes, "Name a fitting one with --remote-program PATH or --remote-setup 'module load prvlens'"}
		if r.CanInstall = runsThisProgram(platform); r.CanInstall {
			r.advice += ", or have this one copied there with --remote-install."
		} else {
			r.advice += fmt.Sprintf(", after installing prvlens %s for %s there.", d.Build.Version, platform)
		}
		return r
	}
	ifSilent := &refusal{d.failure("ssh could not log in and run a command"), true, ""}
	for {
		line, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return ifSilent
		}
		switch word, details := parseLine(string(line)); word {
		case saysReplaced:
			return &refusal{d.failure("a start-up file there, such as ~/.bashrc, replaces the shell before it runs any command"), false, execAdvice}
		case saysLogin:
			ifSilent = &refusal{d.failure("a start-up file there, such as ~/.bash_profile, ended or replaced the login shell"), true, execAdvice}
		case saysPlatform:
			words.logIn()
			platform = details
			ifSilent = unfit(d.program()+" did not start as an engine", true)
		case saysNoSetup:
			return &refusal{d.failure(fmt.Sprintf("the setup %q failed", d.Setup)), true, "Change it with --remote-setup, or drop it with --remote-setup ''."}
		case saysMissing:
			return unfit(d.program()+" was not found", false)
		case saysRelay, saysEngine:
			if protocol, version, _ := strings.Cut(details, " "); protocol != d.Build.Protocol {
				return unfit(fmt.Sprintf("%s is version %s (protocol %s), which does not match this one, %s (%s)",
					d.program(), version, protocol, d.Build.Version, d.Build.Protocol), false)
			} else if word == saysEngine {
				return nil
			}
			words.launch()
			ifSilent = &refusal{d.failure("the launcher did not start the engine"), true, ""}
		}
	}
}

// parseLine finds the mark anywhere, since noise need not end its last line.
func parseLine(line string) (word, details string) {
	_, own, _ := strings.Cut(line, mark)
	word, details, _ = strings.Cut(strings.TrimSpace(own), " ")
	return word, details
}
