//go:build unix

package remote

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/prvlens/prvlens/internal/app/remote/askpass"
	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/dev/sshtest"
)

const passphrase = `it's "ünusual" $HOME \ `

// A user gives some answers in turn, and then cancels.
type user struct {
	mu      sync.Mutex
	answers []string
	asked   []Question
}

func (u *user) ask(_ context.Context, q Question) (string, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.asked = append(u.asked, q)
	if len(u.asked) > len(u.answers) {
		return "", false
	}
	return u.answers[len(u.asked)-1], true
}

// interactiveServer also returns a dialer for it, and the folder that gets the socket.
func interactiveServer(t *testing.T, options ...string) (_ *sshtest.Server, _ Dialer, temporary string) {
	server := sshtest.Start(t, options...)
	server.Interactive(t)
	server.OnPath(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	temporary = t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, name := range []string{"DISPLAY", "SSH_ASKPASS", "SSH_ASKPASS_REQUIRE"} {
		t.Setenv(name, "")
	}
	return server, Dialer{Host: sshtest.Host, Settings: Settings{Program: self}, Build: build}, temporary
}

func TestQuestionsOfALogin(t *testing.T) {
	banner := filepath.Join(t.TempDir(), "banner")
	writeFile(t, banner, []byte("Have your token ready\n"))
	server, d, temporary := interactiveServer(t, "Banner "+sshtest.Quote(banner))
	server.ForgetHostKey(t)
	server.LockKey(t, passphrase)
	u := &user{answers: []string{"yes", "wrong", passphrase}}
	d.Ask = func(ctx context.Context, q Question) (string, bool) {
		folders, _ := os.ReadDir(temporary)
		if info, err := folders[0].Info(); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("the socket's folder is %v, %v", info, err)
		}
		return u.ask(ctx, q)
	}
	link, err := d.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	expect(t, link, "echo", "in", "in")
	if len(u.asked) != 3 {
		t.Fatalf("the questions were %+v", u.asked)
	}
	if q := u.asked[0]; q.Kind != askpass.Consent || q.Host != sshtest.Host || !strings.Contains(q.Prompt, "SHA256:") {
		t.Errorf("the first question is %+v", q)
	}
	if q := u.asked[1]; q.Kind != askpass.Secret || !strings.Contains(q.Prompt, "passphrase") {
		t.Errorf("the second question is %+v", q)
	}
	if remarks := u.asked[1].Remarks + u.asked[2].Remarks; strings.Count(remarks, "Have your token ready") != 1 {
		t.Errorf("the remarks are %q", remarks)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

// An asker that just fails makes ssh send an empty password.
func TestCancellingSendsNoPassword(t *testing.T) {
	server, d, _ := interactiveServer(t, "AuthenticationMethods password")
	log := filepath.Join(t.TempDir(), "log")
	server.Interactive(t, "LogLevel DEBUG2", "User nobody-of-this-name")
	realSSH, err := exec.LookPath("ssh")
	if err != nil {
		t.Fatal(err)
	}
	remotetest.Script(t, filepath.Join(filepath.Dir(log), "ssh"), "exec "+sshtest.Quote(realSSH)+" -E "+sshtest.Quote(log)+` "$@"`)
	t.Setenv("PATH", filepath.Dir(log)+string(os.PathListSeparator)+os.Getenv("PATH"))
	u := &user{answers: []string{"first-try"}}
	d.Ask = u.ask
	if e := refusalOf(t, d); e.Text != "the login was cancelled" {
		t.Errorf("got %v", e)
	}
	if len(u.asked) != 2 || !strings.Contains(u.asked[1].Prompt, "password:") {
		t.Errorf("the questions were %+v", u.asked)
	}
	text, _ := os.ReadFile(log)
	if sent := strings.Count(string(text), "we sent a password packet"); sent != 1 {
		t.Errorf("ssh sent %d passwords:\n%s", sent, text)
	}
}

func TestEndingALoginWithdrawsItsQuestion(t *testing.T) {
	server, d, _ := interactiveServer(t)
	server.LockKey(t, passphrase)
	ctx, cancel := context.WithCancel(t.Context())
	withdrawn := false
	d.Ask = func(asking context.Context, _ Question) (string, bool) {
		cancel()
		<-asking.Done()
		withdrawn = true
		return "", false
	}
	if _, err := d.Dial(ctx); !errors.Is(err, context.Canceled) || !withdrawn {
		t.Errorf("got %v; withdrawn: %v", err, withdrawn)
	}
}

func TestTheUsersOwnAskerComesFirst(t *testing.T) {
	server, d, temporary := interactiveServer(t)
	server.LockKey(t, passphrase)
	own := filepath.Join(temporary, "own")
	remotetest.Script(t, own, `printf '%s\n' `+sshtest.Quote(passphrase))
	t.Setenv("SSH_ASKPASS", own)
	t.Setenv("DISPLAY", "none")
	d.Ask = new(user).ask
	install(t, d)
}

func TestALoginThatCannotAskTriesNoPassword(t *testing.T) {
	d := Dialer{Host: "cluster", Ask: new(user).ask}
	for require, want := range map[string]bool{"": false, "never": true} {
		t.Setenv("SSH_ASKPASS_REQUIRE", require)
		if args := d.ssh(t.Context(), "true").Args; slices.Contains(args, "BatchMode=yes") != want {
			t.Errorf("with %q the command is %q", require, args)
		}
	}
}

func TestQuestionsUnderALongTemporaryFolder(t *testing.T) {
	server, d, temporary := interactiveServer(t)
	server.LockKey(t, passphrase)
	long := filepath.Join(temporary, strings.Repeat("long", 30))
	writeFile(t, filepath.Join(long, "file"), nil)
	t.Setenv("TMPDIR", long)
	d.Ask = (&user{answers: []string{passphrase}}).ask
	install(t, d)
}

func TestWindowsSharesNoConnection(t *testing.T) {
	server := sshtest.Start(t)
	server.Interactive(t, "ControlMaster auto", "ControlPath /sockets/%h")
	for system, wantShared := range map[string]bool{"windows": false, "darwin": true} {
		config, err := server.Command(t.Context(), append(sshOptions(system), "-G", sshtest.Host)...).Output()
		if err != nil || strings.Contains(string(config), "/sockets/") != wantShared {
			t.Errorf("on %s, ssh has %v and\n%s", system, err, config)
		}
	}
}
