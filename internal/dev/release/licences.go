package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// licencePatterns match the licence files of a module. The last two match those of Fyne's fonts and of GLFW.
var licencePatterns = []string{"LICEN[CS]E*", "licen[cs]e", "licenses/*", "COPYING*", "NOTICE*", "theme/font/LICENSE*", "glfw/LICENSE*"}

// licences returns the licences of Go and of the modules in the program, which must go with every copy.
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
	return all, nil
}
