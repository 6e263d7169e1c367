package outfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"
)

const temporaryPrefix = ".prvlens-"

// temporary holds the files and folders that must not outlive the program.
var temporary = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// createTemporary creates a hidden file in a folder. Unlike [os.CreateTemp], it
// leaves the permissions to the user's umask.
func createTemporary(folder string) (*os.File, error) {
	path := filepath.Join(folder, temporaryPrefix+rand.Text()[:12]+".tmp")
	temporary.Lock()
	defer temporary.Unlock()
	file, err := createNew(path)
	if err != nil {
		return nil, err
	}
	temporary.paths[path] = true
	return file, nil
}

// TempFolder creates a hidden folder in parent, or in the system's temporary
// folder if parent is "". Either remove or [RemoveTemporary] removes it.
func TempFolder(parent string) (path string, remove func(), err error) {
	temporary.Lock()
	defer temporary.Unlock()
	path, err = os.MkdirTemp(parent, temporaryPrefix)
	if err != nil {
		return "", nil, err
	}
	temporary.paths[path] = true
	return path, func() { removeTemporary(path) }, nil
}

func removeTemporary(path string) {
	_ = os.RemoveAll(path) // the caller's own result is the one to report
	temporary.Lock()
	defer temporary.Unlock()
	delete(temporary.paths, path)
}

// RemoveTemporary removes the temporary files of the writes that have not
// ended, which then fail. The program calls it as it exits.
func RemoveTemporary() {
	temporary.Lock()
	defer temporary.Unlock()
	for path := range temporary.paths {
		_ = os.RemoveAll(path) // nobody is left to tell
	}
	clear(temporary.paths)
}
