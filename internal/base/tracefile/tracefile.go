// Package tracefile knows how the files of a Paraver trace are named, so that
// those who read them and those who must not overwrite them agree.
package tracefile

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	suffix          = regexp.MustCompile(`(?i)(\.prv)?(\.gz|\.zst)?$`)
	companionSuffix = regexp.MustCompile(`(?i)\.(pcf|row)(\.gz|\.zst)?$`)
)

// AnchorSuffix ends the name of the file that stands for a recording, and FolderSuffix that of its folder.
const (
	AnchorSuffix = ".prvrec"
	FolderSuffix = ".recording"
)

// Stem returns the path of a trace without .prv, .prv.gz or .prv.zst.
func Stem(path string) string { return suffix.ReplaceAllString(path, "") }

// IsPRV reports whether a path ends in one of those, in any letter case.
func IsPRV(path string) bool { return suffix.FindStringSubmatch(path)[1] != "" }

// Companions returns the paths that a trace's .pcf or .row may have, the
// preferred one first. To try those few is cheaper than to list a folder of a
// parallel file system.
func Companions(tracePath, suffix string) []string {
	paths := append(spellings(suffix), suffix+".gz", suffix+".zst")
	for i, name := range paths {
		paths[i] = Stem(tracePath) + name
	}
	return paths
}

// WithCompanions returns the files of a trace, of which the first has its
// records, and after them every path that its .pcf or .row may have. It leaves out the
// folder of a profiler's capture, in which users keep other files too.
func WithCompanions(files []string) []string {
	if len(files) == 0 || strings.HasSuffix(strings.ToLower(files[0]), ".otf2") {
		return files
	}
	if info, err := os.Stat(files[0]); err == nil && info.IsDir() {
		return files[1:]
	}
	return slices.Concat(files, Companions(files[0], ".pcf"), Companions(files[0], ".row"))
}

// Owners returns the paths of the traces that would take a file for their .pcf
// or .row, were they there. It returns none for a file that is named otherwise.
func Owners(path string) []string {
	if !companionSuffix.MatchString(path) {
		return nil
	}
	stem := companionSuffix.ReplaceAllString(path, "")
	var owners []string
	for _, prv := range spellings(".prv") {
		for _, compression := range []string{"", ".gz", ".GZ", ".zst", ".ZST"} {
			owners = append(owners, stem+prv+compression)
		}
	}
	return owners
}

// spellings returns a word in every mix of letter cases, itself first.
func spellings(word string) []string {
	all := []string{word}
	for i := range word {
		for _, s := range all {
			if upper := s[:i] + strings.ToUpper(s[i:i+1]) + s[i+1:]; upper != s {
				all = append(all, upper)
			}
		}
	}
	return all
}
