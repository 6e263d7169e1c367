package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// licencePatterns match the licence files of a module. The last two match those of Fyne's fonts and of GLFW.
var licencePatterns = []string{"LICEN[CS]E*", "licen[cs]e", "licenses/*", "COPYING*", "NOTICE*", "theme/font/LICENSE*", "glfw/LICENSE*"}

// licences returns the licences of Go, of the modules and of the C runtime in the program, which must go with every copy.
func licences(source string, t target) ([]byte, error) {
	const format = `{{if eq .ImportPath "runtime"}}Go {{.Root}}{{else if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	cmd := exec.Command("go", "list", "-C", source, "-deps", "-f", format, ".")
	cmd.Env = t.environment()
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("listing the modules: %w", err)
	}
	var all []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(out)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		files := os.DirFS(dir)
		for _, pattern := range licencePatterns {
			names, _ := fs.Glob(files, pattern)
			for _, name := range names {
				text, err := fs.ReadFile(files, name)
				if err != nil {
					return nil, fmt.Errorf("the licence of %s: %w", module, err)
				}
				all = fmt.Appendf(all, "==== %s: %s ====\n\n%s\n", module, name, text)
			}
		}
	}
	if t.system != "windows" {
		return all, nil
	}
	notice, err := mingwNotice(t)
	return fmt.Appendf(all, "==== The runtime of MinGW-w64 ====\n\n%s\n", notice), err
}

// mingwNoticePaths say where Debian and MSYS2 keep the notices, from the folder above that of the compiler.
var mingwNoticePaths = []string{"share/doc/mingw-w64-common/copyright", "share/licenses/crt/COPYING.MinGW-w64-runtime.txt"}

// mingwNotice returns the notices of MinGW-w64's runtime, of which the linker puts parts into the program.
// The parts of libgcc need none, by the GCC Runtime Library Exception.
func mingwNotice(t target) ([]byte, error) {
	compilers := t.compilers()
	gcc, err := exec.LookPath(compilers[len(compilers)-1])
	if err != nil {
		return nil, err
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(gcc))
	if err != nil {
		return nil, err
	}
	prefix := filepath.Dir(folder)
	for _, path := range mingwNoticePaths {
		if notice, err := os.ReadFile(filepath.Join(prefix, path)); err == nil {
			return notice, nil
		}
	}
	return nil, fmt.Errorf("the archive for windows needs the licence of MinGW-w64, and %s has no %s", prefix, strings.Join(mingwNoticePaths, " or "))
}
