// Package sshtest starts a real OpenSSH server for a test. The server listens on
// a loopback port and admits the current user. It and its client have their own
// keys, configuration and home, so the user's are neither read nor changed.
package sshtest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Host is the server's name in the client's configuration.
const Host = "cluster"

// A Server runs until its test ends.
type Server struct {
	Config string // the file to give to ssh -F
	Home   string // the value of HOME in a session, which nevertheless starts in the user's real home
	Port   int

	ssh, keygen, dir string
}

// Start starts a server, or skips the test where OpenSSH is absent. Each option
// is a line of sshd_config, and overrides ours.
func Start(t testing.TB, options ...string) *Server {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the test's sshd needs Unix")
	}
	sshd := find(t, "sshd")
	keygen := find(t, "ssh-keygen")
	dir := t.TempDir()
	s := &Server{Config: filepath.Join(dir, "ssh_config"), Home: t.TempDir(), ssh: find(t, "ssh"), keygen: keygen, dir: dir}
	for _, key := range []string{"host", "user"} {
		cmd := exec.Command(keygen, "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, key))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("ssh-keygen: %v: %s", err, out)
		}
	}
	if os.Getuid() == 0 && runtime.GOOS == "linux" {
		// Root's sshd needs this empty folder, which its service would have made.
		must(t, os.MkdirAll("/run/sshd", 0o755))
	}
	write(t, filepath.Join(s.Home, ".Xauthority"), "") // xauth prints a warning if the file is absent.
	config := filepath.Join(dir, "sshd_config")
	write(t, config, strings.Join(options, "\n")+fmt.Sprintf(serverConfig, dir, s.Home))

	// Another process may take the port between our choosing it and sshd's binding it.
	const maxTries = 3
	for tries := 1; ; tries++ {
		s.Port = freePort(t)
		log, ok := listen(t, sshd, config, s.Port)
		if ok {
			break
		}
		if tries == maxTries {
			t.Fatalf("sshd did not start: %s", log)
		}
	}
	hostKey, err := os.ReadFile(filepath.Join(dir, "host.pub"))
	must(t, err)
	write(t, filepath.Join(dir, "known_hosts"), Host+" "+string(hostKey))
	write(t, s.Config, fmt.Sprintf(clientConfig, dir, Host, s.Port))
	return s
}

const serverConfig = `
ListenAddress 127.0.0.1
AddressFamily inet
HostKey "%[1]s/host"
AuthorizedKeysFile "%[1]s/user.pub"
AuthenticationMethods publickey
PidFile none
StrictModes no
UsePAM no
PermitUserRC no
AllowAgentForwarding no
X11Forwarding yes
SetEnv "HOME=%[2]s" "XAUTHORITY=%[2]s/.Xauthority"
`

// clientConfig leads every name to our server, so a test's mistake cannot reach another.
const clientConfig = `
HostName 127.0.0.1
Port %[3]d
HostKeyAlias %[2]s
IdentityFile "%[1]s/user"
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile "%[1]s/known_hosts"
GlobalKnownHostsFile /dev/null
StrictHostKeyChecking yes
BatchMode yes
`

// Command returns ssh with the server's configuration and then args, which include Host.
func (s *Server) Command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, s.ssh, append([]string{"-F", s.Config}, args...)...)
}

// OnPath makes "ssh" mean Command for the rest of the test, for code that runs the user's own.
func (s *Server) OnPath(t testing.TB) {
	t.Helper()
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", Quote(s.ssh), Quote(s.Config))
	must(t, os.WriteFile(filepath.Join(dir, "ssh"), []byte(script), 0o700))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Interactive lets the client ask questions, and gives it some more lines of ssh_config, which override ours.
func (s *Server) Interactive(t testing.TB, options ...string) {
	t.Helper()
	lines := append([]string{"BatchMode no", "StrictHostKeyChecking ask"}, options...)
	write(t, s.Config, strings.Join(lines, "\n")+fmt.Sprintf(clientConfig, s.dir, Host, s.Port))
}

// LockKey gives the user's key a passphrase. Unlike a password, that needs no change of an account.
func (s *Server) LockKey(t testing.TB, passphrase string) {
	t.Helper()
	cmd := exec.Command(s.keygen, "-q", "-p", "-a", "1", "-P", "", "-N", passphrase, "-f", filepath.Join(s.dir, "user"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("ssh-keygen: %v: %s", err, out)
	}
}

// ForgetHostKey makes the server new to the client.
func (s *Server) ForgetHostKey(t testing.TB) {
	t.Helper()
	write(t, filepath.Join(s.dir, "known_hosts"), "")
}

// Quote makes s one word for a POSIX shell.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// listen runs sshd, and returns when it is ready or has given up.
func listen(t testing.TB, sshd, config string, port int) (log string, ok bool) {
	t.Helper()
	cmd := exec.Command(sshd, "-D", "-e", "-f", config, "-p", fmt.Sprint(port))
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	lines := bufio.NewScanner(stderr)
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "Server listening") {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return log, true
		}
		log += lines.Text() + "\n"
	}
	return log, false
}

// find returns a program's absolute path, which sshd insists on. It also looks in
// /usr/sbin, which users often lack in their PATH.
func find(t testing.TB, program string) string {
	t.Helper()
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip(program, "is not installed")
	return ""
}

func freePort(t testing.TB) int {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
