package remote

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// address matches [USER@]HOST:PATH. A host begins with no dash and has nothing
// that a shell would read, since ssh hands it to the ProxyCommand of the user's config.
var address = regexp.MustCompile(`(?s)^((?:\w[\w.@+-]*@)?(?:\w[\w.-]*|\[[[:xdigit:]:.]+\])):(.*)$`)

// Split takes [USER@]HOST:PATH apart. Any other name, or one that a local file
// has, is a local path, and has no host.
func Split(name string) (host, path string) {
	parts := address.FindStringSubmatch(name)
	if parts == nil || isDrive(parts[1], parts[2]) {
		return "", name
	}
	if _, err := os.Lstat(name); err == nil {
		return "", name
	}
	return parts[1], parts[2]
}

// isDrive reports whether what looks like a host is a drive letter. On Windows
// every single letter is. Elsewhere C:\run.prv is, as a session from Windows has it.
func isDrive(host, path string) bool {
	return len(host) == 1 && (runtime.GOOS == "windows" || strings.HasPrefix(path, `\`))
}

// Host returns the host of a name, or "" for a local one.
func Host(name string) string {
	host, _ := Split(name)
	return host
}

// Join is [filepath.Join] for a folder that may be on a host.
func Join(folder, name string) string {
	host, at := Split(folder)
	if host == "" {
		return filepath.Join(folder, name)
	}
	return host + ":" + path.Join(at, name)
}

// SplitName is [filepath.Split] for a name that may be on a host.
func SplitName(name string) (folder, file string) {
	host, at := Split(name)
	if host == "" {
		return filepath.Split(name)
	}
	folder, file = path.Split(at)
	return host + ":" + folder, file
}

// ExpandHome replaces the ~ that begins a local path.
func ExpandHome(name string) string {
	rest, found := strings.CutPrefix(name, "~")
	if !found || rest != "" && !os.IsPathSeparator(rest[0]) {
		return name
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return name
	}
	return home + rest
}
