package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/remote/askpass"
	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
)

var build = Build{"1234", "v1"}

func TestMain(m *testing.M) {
	if askpass.IsAsker(os.Args) {
		os.Exit(askpass.Main(os.Args[1], os.Stdout, os.Stderr))
	}
	remotetest.ActAsEngine(func(ctx context.Context, in io.Reader, out io.Writer) error {
		if launcher, found := strings.CutPrefix(os.Args[len(os.Args)-1], "--launch="); found {
			return Relay(ctx, in, out, os.Stderr, build, Launcher{Code: launcher}, "serve")
		}
		return Serve(ctx, in, out, build, answer)
	})
	m.Run()
}

var ended = make(chan bool, 1)

func answer(ctx context.Context, name string, question []byte, part func([]byte) error) ([]byte, error) {
	switch name {
	case "env":
		return []byte(os.Getenv(string(question))), nil
	case "read":
		return os.ReadFile(string(question))
	case "panic":
		return question[:1:1][:2], nil
	case "endless":
		for part(question) == nil {
		}
		ended <- true
		return nil, ctx.Err()
	case "await the end":
		<-ended
	}
	return question, nil
}

func dial(t *testing.T, s Settings) (*Link, error) {
	link, err := Dialer{Host: remotetest.Host, Settings: s, Build: build}.Dial(t.Context())
	if err == nil {
		t.Cleanup(link.Close)
	}
	return link, err
}

func linked(t *testing.T, s Settings) *Link {
	t.Helper()
	link, err := dial(t, s)
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func expect(t *testing.T, link *Link, name, question, want string) {
	t.Helper()
	if got, err := link.Call(t.Context(), name, []byte(question), nil); err != nil || string(got) != want {
		t.Errorf("%s gives %.40q, %v; want %.40q", name, got, err, want)
	}
}

func TestSplit(t *testing.T) {
	t.Chdir(t.TempDir())
	_ = os.WriteFile("run:1.prv", nil, 0o600)
	for name, want := range map[string]string{
		"me@login.site:/a:b.prv": "me@login.site", "login:": "login", "me@site@gate:~/x": "me@site@gate", "[::1]:x": "[::1]", "run:2.prv": "run", "me@m:x": "me@m",
		"run:1.prv": "", "./login:x": "", "/a/b:c": "", `C:\run.prv`: "", "-v:x": "", "me@-v:x": "", "a b:x": "", "a;b:x": "", "$(a):x": "", ":x": "",
	} {
		wantPath := name
		if want != "" {
			wantPath = strings.TrimPrefix(name, want+":")
		}
		if host, path := Split(name); host != want || path != wantPath {
			t.Errorf("%q splits into %q and %q", name, host, path)
		}
	}
	if folder, file := SplitName("login:a.prv"); folder != "login:" || file != "a.prv" || Join("login:/a/b", "..") != "login:/a" {
		t.Errorf("the parts are %q and %q", folder, file)
	}
}

func TestAHostOfOneLetter(t *testing.T) {
	want := "m"
	if runtime.GOOS == "windows" {
		want = ""
	}
	for _, name := range []string{"m:/scratch/run.prv", "m:run.prv", "m:"} {
		if host := Host(name); host != want {
			t.Errorf("the host of %q is %q, want %q", name, host, want)
		}
	}
}

func TestQuote(t *testing.T) {
	const text = `it's "$HOME" \' \\ !! * ; ` + "`x`"
	for _, shell := range []string{"sh", "bash", "zsh", "tcsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			remotetest.Start(t)
			out, err := exec.Command(shell, "-c", inLoginShell("printf %s "+Quote(text))).Output()
			if err != nil || !strings.HasSuffix(string(out), text) {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}

func TestCalls(t *testing.T) {
	remotetest.Start(t)
	link := linked(t, Settings{Setup: `echo loading; export MODULE='it'\''s here'; # a remark`})
	expect(t, link, "env", "MODULE", "it's here")
	if _, err := link.Call(t.Context(), "read", []byte("absent"), nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file gives %v", err)
	}
	if _, err := link.Call(t.Context(), "panic", []byte("x"), nil); err == nil || !strings.Contains(err.Error(), "remote/remote_test.go") {
		t.Errorf("a panic gives %v", err)
	}
	large := strings.Repeat("\x00\r\n~.", 1<<20)
	expect(t, link, "echo", large, large)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := link.Call(ctx, "endless", []byte(large[:50_000]), func([]byte) error {
		expect(t, link, "echo", "past a stalled call", "past a stalled call")
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled, a call gives %v", err)
	}
	expect(t, link, "await the end", "", "")
}

func TestALostLink(t *testing.T) {
	home := remotetest.Start(t)
	link := linked(t, Settings{})
	remotetest.Crash(t, home)
	_, err := link.Call(t.Context(), "echo", nil, nil)
	if e, ok := errors.AsType[*Error](err); !ok || !e.Lost || link.IsUp() {
		t.Errorf("a call gives %v", err)
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	home := remotetest.Start(t)
	remotetest.Script(t, filepath.Join(home, "old one's"), "echo @prvlens engine 99 v0.1; cat")
	remotetest.Script(t, filepath.Join(home, "broken"), "echo GLIBC_2.99 not found >&2; exit 1")
	remotetest.Script(t, filepath.Join(home, "bin", "srun"), "echo srun: invalid partition >&2; exit 1")
	for _, c := range []struct {
		Settings
		want       string
		canInstall bool
	}{
		{Settings{Program: "absent; prvlens"}, "absent; prvlens was not found\nName a fitting one with --remote-program", true},
		{Settings{Program: "~/old one's"}, "version v0.1 (protocol 99), which does not match this one, v1", true},
		{Settings{Program: "./broken"}, "GLIBC_2.99 not found", true},
		{Settings{Program: "-l"}, "cannot be", false},
		{Settings{Setup: "echo no such module; false"}, "no such module\nChange it with --remote-setup", false},
		{Settings{Setup: "a\nb"}, "one line", false},
		{Settings{Launch: "srun -p x"}, "srun: invalid partition", false},
	} {
		_, err := dial(t, c.Settings)
		if e, ok := errors.AsType[*Error](err); !ok || !strings.Contains(e.Error(), c.want) || e.CanInstall != c.canInstall {
			t.Errorf("%+v gives %#v", c.Settings, err)
		}
	}
	remotetest.Script(t, filepath.Join(home, "bin", "uname"), "echo AIX power9")
	_, err := dial(t, Settings{Program: "absent"})
	if e, ok := errors.AsType[*Error](err); !ok || e.CanInstall || !strings.Contains(e.Advice, "v1 for AIX power9") {
		t.Errorf("another platform gives %#v", err)
	}
}

func TestSettingsAreRememberedByHost(t *testing.T) {
	remotetest.Start(t)
	err := errors.Join(
		Remember("one", Settings{Program: "p", Setup: "a && b", Launch: "srun", Jobs: 3}),
		Remember("two", Settings{Setup: "s"}),
	)
	if err != nil {
		t.Fatal(err)
	}
	expectRemembered(t, map[string]Settings{"one": {Program: "p", Setup: "a && b"}, "two": {Setup: "s"}, "three": {}})
}

func expectRemembered(t *testing.T, hosts map[string]Settings) {
	t.Helper()
	for host, want := range hosts {
		if got, err := Recall(host); got != want || err != nil {
			t.Errorf("%s has %+v, %v; want %+v", host, got, err, want)
		}
	}
}

// The first release saved testdata/hosts.json.
func TestReleasedHostsFileOpensWhole(t *testing.T) {
	saved, err := os.ReadFile("testdata/hosts.json")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]Settings{
		"me@login.site": {Setup: `export A="<b>" && true`},
		"gate":          {Program: "~/bin/prvlens"},
		"[2001:db8::1]": {Program: "prvlens", Setup: "umask 077"},
	}
	for name, text := range map[string]string{
		"as saved":     string(saved),
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(string(saved), "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			remotetest.Start(t)
			_, path, _ := readHosts()
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
				t.Fatal(err)
			}
			expectRemembered(t, want)
			if err := Remember("new", Settings{Setup: "true"}); err != nil {
				t.Fatal(err)
			}
			expectRemembered(t, want)
		})
	}
}

// FuzzServe feeds a server anything, as it is and inside sound compression.
func FuzzServe(f *testing.F) {
	call := appendFrame(appendFrame(nil, nameFrame, []byte("echo")), questionFrame, []byte("hello"))
	opensStream := []byte{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, byte(len(call))}
	f.Add(append(opensStream, call...), true)
	f.Add([]byte("typed by hand\n"), false)
	f.Fuzz(func(t *testing.T, data []byte, compress bool) {
		if n := min(len(data), 1<<16); compress { // a zstd frame of one raw block
			data = append([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 0x40, byte(n<<3 | 1), byte(n >> 5), byte(n >> 13)}, data[:n]...)
		}
		in, out := io.Pipe()
		greeting := make(chan string)
		go func() {
			var mark, word, protocol string
			_, _ = fmt.Fscan(in, &mark, &word, &protocol)
			go func() { greeting <- protocol }()
			_, _ = io.Copy(io.Discard, in)
		}()
		echo := func(_ context.Context, _ string, q []byte, _ func([]byte) error) ([]byte, error) { return q, nil }
		err := Serve(t.Context(), bytes.NewReader(data), out, build, echo)
		_ = out.Close()
		if err != nil || <-greeting != build.Protocol {
			t.Errorf("the server did not greet and end: %v", err)
		}
	})
}
