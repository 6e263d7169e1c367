package outfile

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// createNew creates a file through a Root, since only then can it be removed while it is open.
func createNew(path string) (*os.File, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(filepath.Base(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// rename tries for a second, since Windows does not replace a file that is open.
// A virus scanner or another window lets go of it soon, and a spreadsheet does not.
func rename(from, to string) error {
	const attempts, pause = 20, 50 * time.Millisecond
	for range attempts {
		err := os.Rename(from, to)
		if !errors.Is(err, windows.ERROR_ACCESS_DENIED) && !errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return err
		}
		time.Sleep(pause)
	}
	return errors.New("another program has it open, or you may not replace it")
}
