//go:build linux && wine

package ui_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tc-hib/winres"
	"github.com/tc-hib/winres/version"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

// A laptop is the Wine prefix that .ci/other-systems has made, with the release unpacked in it.
type laptop struct {
	screen *x11test.Server
	exe    string
	dir    string // C:\my runs, as Linux knows it
}

const (
	windowsDir   = `C:\my runs\`
	windowsTrace = windowsDir + "late-sender.prv"
)

func newLaptop(t *testing.T) laptop {
	prefix := os.Getenv("WINEPREFIX")
	if prefix == "" {
		t.Skip("it needs the Wine prefix that .ci/other-systems makes")
	}
	dist := t.TempDir()
	runIn(t, "..", "go", "run", "./internal/dev/release", "-o", dist, "-os", "windows")
	archive, _, _ := strings.Cut(runIn(t, dist, "sha256sum", "--check", "SHA256SUMS"), ":")
	runIn(t, dist, "unzip", "-q", archive)
	l := laptop{
		screen: x11test.Start(t, screen),
		exe:    filepath.Join(dist, strings.TrimSuffix(archive, ".zip"), "prvlens.exe"),
		dir:    filepath.Join(prefix, "drive_c", "my runs"),
	}
	if err := os.CopyFS(l.dir, os.DirFS("../testdata/traces")); err != nil {
		t.Fatal(err)
	}
	// This prefix's server keeps the display on which it has started.
	stopWine := func() {
		_ = exec.Command("wineserver", "--kill").Run() // There may be none.
		_ = exec.Command("wineserver", "--wait").Run()
	}
	stopWine()
	// Otherwise the server and its services would start again for each command.
	errServer := exec.Command("wineserver", "--persistent").Run()
	errServices := exec.Command("wineboot").Run()
	if err := errors.Join(errServer, errServices); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stopWine()
		_ = os.RemoveAll(l.dir)
	})
	return l
}

func (l laptop) command(args ...string) *exec.Cmd {
	cmd := exec.Command("wine", append([]string{l.exe}, args...)...)
	cmd.Dir = l.dir
	return cmd
}

// output runs a command that must succeed.
func (l laptop) output(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	cmd := l.command(args...)
	cmd.Stdout = &out
	if status, messages := start(t, cmd).end(); status != 0 {
		t.Fatalf("%q gave status %d and %q", args, status, messages)
	}
	return out.String()
}

func TestReleaseUnderWine(t *testing.T) {
	l := newLaptop(t)
	t.Run("window", l.testWindow)
	t.Run("resources", l.testResources)
	t.Run("commands", l.testCommands)
	t.Run("refusals", l.testRefusals)
}

func (l laptop) testResources(t *testing.T) {
	exe, err := os.Open(l.exe)
	if err != nil {
		t.Fatal(err)
	}
	defer exe.Close()
	resources, err := winres.LoadFromEXE(exe)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := resources.GetIcon(winres.Name("GLFW_ICON")); err != nil {
		t.Error(err)
	}
	info, err := version.FromBytes(resources.Get(winres.RT_VERSION, winres.ID(1), version.LangDefault))
	if err != nil {
		t.Fatal(err)
	}
	stamped := info.Table().GetMainTranslation()[version.ProductVersion]
	if said := l.output(t, "--version"); stamped == "" || !strings.Contains(said, stamped) {
		t.Errorf("the file has the version %q, and the program says %q", stamped, said)
	}
}

func (l laptop) testCommands(t *testing.T) {
	linux := newProgram(t)
	for _, args := range [][]string{
		{"table", windowsTrace, "mpi-profile", "--format", "csv"},
		{"table", "C:/my runs/hybrid.prv.gz", "useful-duration", "--format", "csv"},
		{"profile", "C:late-sender.prv"},
		{"diagnose", windowsDir + "kineto-gloo-4"},
	} {
		got := l.output(t, args...)
		onWindows := args[1]
		args[1] = onWindows[strings.LastIndexAny(onWindows, `:/\`)+1:]
		want := runIn(t, l.dir, linux.path, args...)
		if strings.ReplaceAll(got, onWindows, args[1]) != want {
			t.Errorf("%q gives\n%s\nand on Linux\n%s", args, got, want)
		}
	}

	for range 2 { // The second time replaces the files.
		l.output(t, "cut", windowsTrace, "--from", "10%", "--to", "50%", "-o", windowsDir+"część.prv")
		l.output(t, "report", "część.prv", "-o", "report.html")
	}
	if report, err := os.ReadFile(filepath.Join(l.dir, "report.html")); !bytes.Contains(report, []byte("Late sender")) {
		t.Errorf("the report lacks the finding: %v", err)
	}
	l.output(t, "index", windowsTrace)
	l.output(t, "cache", "clear")
}

func (l laptop) testRefusals(t *testing.T) {
	for call, want := range map[string]string{
		"record -o run.prv -- app":               "only on Linux",
		"debug --console -- app":                 "only on Linux",
		"stacks 4711":                            "Linux",
		`info D:\absent.prv`:                     `open D:\absent.prv`,
		"convert hybrid.prv.gz -o HYBRID.PRV.GZ": "hybrid.prv.gz",
	} {
		if status, messages := start(t, l.command(strings.Fields(call)...)).end(); status == 0 || !strings.Contains(messages, want) {
			t.Errorf("%s gave status %d and %q, want %q", call, status, messages, want)
		}
	}
}

func (l laptop) testWindow(t *testing.T) {
	s := l.screen
	defer func() {
		if t.Failed() { // The program's messages go to its own console.
			tasks, _ := exec.Command("wine", "tasklist").CombinedOutput()
			windows, _ := exec.Command("xdotool", "search", "--onlyvisible", "--name", ".", "getwindowname", "%@").CombinedOutput()
			t.Logf("Wine runs\n%s\nand shows\n%s", tasks, windows)
		}
	}()
	// As the Explorer does, start gives the program a console of its own.
	clicked := start(t, exec.Command("wine", "start", "/wait", "/unix", l.exe, windowsTrace))
	awaitTimeline(t, s)
	x11test.Await(t, "the console to close", func() bool { return !l.showsConsole() })
	zoom(t, s)
	l.save(t, "zoomed.cfg", "ctrl+s", "Return")
	l.save(t, "zoomed.prvlens", "ctrl+shift+s")
	s.Run(t, "xdotool", "key", "ctrl+q")
	if status, messages := clicked.end(); status != 0 {
		t.Errorf("quitting gave status %d and %q", status, messages)
	}
	l.output(t, "image", windowsTrace, windowsDir+"zoomed.cfg", "-o", "zoomed.png")

	x11test.Await(t, "the window to go", func() bool { return !s.ShowsTimeline(t) })
	reopened := start(t, l.command(windowsDir+"zoomed.prvlens"))
	awaitTimeline(t, s)
	const length = 719.09e6
	checkBegin(t, l.save(t, "zoomed.csv", "ctrl+shift+e"), length)
	s.Run(t, "xdotool", "key", "ctrl+q")
	if status, messages := reopened.end(); status != 0 || messages != "" {
		t.Errorf("quitting gave status %d and %q", status, messages)
	}
}

// showsConsole reports whether the screen has a window of Wine's console.
func (laptop) showsConsole() bool {
	return exec.Command("xdotool", "search", "--onlyvisible", "--class", "conhost").Run() == nil
}

// save presses the keys that ask for a file's name, types that, and returns the file.
func (l laptop) save(t *testing.T, name string, keys ...string) (text []byte) {
	t.Helper()
	l.screen.Run(t, "xdotool", slices.Concat([]string{"key"}, keys)...)
	l.screen.Run(t, "xdotool", "type", windowsDir+name)
	l.screen.Run(t, "xdotool", "key", "Return")
	x11test.Await(t, name, func() bool {
		text, _ = os.ReadFile(filepath.Join(l.dir, name))
		return len(text) > 0
	})
	return text
}
