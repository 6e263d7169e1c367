package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A target is what an archive is built for.
type target struct {
	system, arch string
	isApp        bool // a bundle for macOS, which unlike its other archive has the window
}

// usualArchs has the processors of each system's archives.
var usualArchs = map[string]string{"linux": "amd64,arm64,ppc64le", "darwin": "amd64,arm64", "windows": "amd64"}

// chooseTargets reads the flags -os, -arch and -app.
func chooseTargets(systems, archs string, isApp bool) (targets []target, _ error) {
	switch {
	case isApp && systems != "" && systems != "darwin":
		return nil, errors.New("-app is only for darwin")
	case isApp:
		systems = "darwin"
	case systems == "" && archs != "":
		systems = "linux"
	case systems == "":
		systems = "linux,darwin,windows"
	}
	for system := range strings.SplitSeq(systems, ",") {
		list, isKnown := usualArchs[system]
		if !isKnown {
			return nil, fmt.Errorf("-os takes linux, darwin and windows, not %q", system)
		}
		if archs != "" {
			list = archs
		}
		for arch := range strings.SplitSeq(list, ",") {
			targets = append(targets, target{system, arch, isApp})
		}
	}
	return targets, nil
}

// mingw is the gcc of MinGW-w64 on another system than Windows.
const mingw = "x86_64-w64-mingw32-gcc"

// compilers returns the C compilers that the window needs, or none for a program without C.
func (t target) compilers() []string {
	switch {
	case t.isApp:
		return []string{"clang"}
	case t.system == "windows" && runtime.GOOS == "windows":
		return []string{"gcc"}
	case t.system == "windows":
		return []string{"clang", mingw}
	}
	return nil
}

// checkCompilers says what is missing, before the other targets have taken minutes to build.
func (t target) checkCompilers() error {
	if t.isApp && runtime.GOOS != "darwin" {
		return errors.New("the app for macOS can be built only on a Mac")
	}
	if t.system == "windows" && t.arch != "amd64" {
		return fmt.Errorf("there is no archive for windows on %s", t.arch)
	}
	for _, compiler := range t.compilers() {
		if _, err := exec.LookPath(compiler); err != nil {
			return fmt.Errorf("the window for %s needs %s; install it, or name the other systems with -os", t.system, compiler)
		}
	}
	if t.system != "windows" {
		return nil
	}
	_, err := mingwNotice(t)
	return err
}

// oldestMacOS is the oldest that Go itself runs on.
const oldestMacOS = "12.0"

// environment returns the variables that choose the files and packages of the target.
func (t target) environment() []string {
	// The program targets the oldest processors, whatever the builder has set for its own.
	env := append(os.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0", "GOPPC64=power8")
	if t.compilers() == nil {
		return append(env, "CGO_ENABLED=0")
	}
	return append(env, "CGO_ENABLED=1")
}

// compilerEnvironment returns the variables that say how to compile the target's C.
func (t target) compilerEnvironment() ([]string, error) {
	compilers := t.compilers()
	if compilers == nil {
		return nil, nil
	}
	// The C only passes calls on to the system and OpenGL, and optimising it is slow.
	env := []string{"CGO_CFLAGS=-O0", "MACOSX_DEPLOYMENT_TARGET=" + oldestMacOS}
	if !slices.Contains(compilers, mingw) {
		return append(env, "CC="+compilers[0]), nil
	}
	// gcc takes minutes to answer cgo's questions about OpenGL, and clang seconds. So MinGW gives only its libraries and linker.
	libgcc, err := exec.Command(mingw, "-print-libgcc-file-name").Output()
	if err != nil {
		return nil, fmt.Errorf("asking %s for its libraries: %w", mingw, err)
	}
	folder := filepath.Dir(strings.TrimSpace(string(libgcc)))
	return append(env, "CC=clang --target=x86_64-w64-mingw32", "CGO_LDFLAGS=-static-libgcc -L"+folder), nil
}

func (t target) linkerFlags() string {
	if slices.Contains(t.compilers(), mingw) {
		return "-s -extld=" + mingw
	}
	return "-s"
}
