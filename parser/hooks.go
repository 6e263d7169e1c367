package parser

import (
	"os"

	"github.com/prvlens/prvlens/internal/base/parserhook"
)

func init() {
	parserhook.Files = filesOf
	parserhook.IsCaptureName = captures.HasSuffix
	parserhook.IsCapture = func(path string) bool { return captures.IsCapture(disk{}, path) }
	parserhook.IndexShare = indexShare
}

// filesOf is [parserhook.Files].
func filesOf(name string) ([]string, error) {
	path, format, err := find(disk{}, name)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	return format.Files(disk{}, path), nil
}
