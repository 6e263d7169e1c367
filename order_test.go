package main

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/prvlens/prvlens/"

// A row of a table of packages starts with their folders, each in backticks.
var tableRow = regexp.MustCompile("(?m)^\\| ((?:`[a-z0-9/]+`(?:, )?)+) \\|")

// layers returns the row of each folder in the tables of the manual, so that
// the order stands in one place.
func layers(t *testing.T) map[string]int {
	text, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]int{}
	for row, match := range tableRow.FindAllStringSubmatch(string(text), -1) {
		for folder := range strings.SplitSeq(match[1], ", ") {
			folder = strings.Trim(folder, "`")
			if !exists(folder) {
				t.Errorf("the manual lists %s, which does not exist", folder)
			}
			rows[folder] = row
		}
	}
	return rows
}

func exists(folder string) bool {
	_, err := os.Stat(folder)
	return err == nil
}

// owner returns the listed folder that holds a package, or ".".
func owner(rows map[string]int, folder string) string {
	for folder != "." {
		if _, listed := rows[folder]; listed {
			break
		}
		folder = filepath.ToSlash(filepath.Dir(folder))
	}
	return folder
}

// isOutsideBuild reports whether the go command ignores a folder with this name.
func isOutsideBuild(name string) bool { return name == "testdata" || strings.HasPrefix(name, ".") }

// packages returns the packages below the root by folder, with the files of every system and tag.
func packages(t *testing.T) map[string]*build.Package {
	found := map[string]*build.Package{}
	context := build.Default
	context.UseAllFiles = true
	err := filepath.WalkDir(".", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || folder == "." {
			return err
		}
		if isOutsideBuild(entry.Name()) {
			return fs.SkipDir
		}
		p, _ := context.ImportDir(folder, 0) // The compiler reports any error.
		if len(p.GoFiles) > 0 {
			found[filepath.ToSlash(folder)] = p
		}
		return nil
	})
	if err != nil || len(found) == 0 {
		t.Fatalf("found %d packages: %v", len(found), err)
	}
	return found
}

func TestImportOrder(t *testing.T) {
	rows := layers(t)
	for folder, p := range packages(t) {
		own := owner(rows, folder)
		if own == "." {
			t.Errorf("%s is missing from docs/architecture.md", folder)
			continue
		}
		if p.Doc == "" {
			t.Errorf("%s does not say what it is for", folder)
		}
		for _, path := range p.Imports {
			if strings.HasPrefix(path, "fyne.io/") && !strings.HasPrefix(folder+"/", "ui/") {
				t.Errorf("%s imports %s, which is for ui alone", folder, path)
			}
			imported, ours := strings.CutPrefix(path, module)
			// A package that serves tests may use whatever it stands in for.
			if !ours || strings.HasSuffix(folder, "test") {
				continue
			}
			if other := owner(rows, imported); other != own && rows[other] >= rows[own] {
				t.Errorf("%s imports %s, which is not above it in docs/architecture.md", folder, imported)
			}
		}
	}
}
