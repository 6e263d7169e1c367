package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/prvlens/prvlens/internal/base/outfile"
)

// A hostsFile is hosts.json, which lies beside the preferences. It holds shell
// code, so it is kept apart from sessions, which are passed around.
type hostsFile struct {
	Version int                 `json:"version"`
	Hosts   map[string]Settings `json:"hosts"`
}

func readHosts() (file hostsFile, path string, _ error) {
	file.Version = 1
	config, err := os.UserConfigDir()
	if err != nil { // without a home, nothing is kept
		return file, "", nil
	}
	path = filepath.Join(config, "prvlens", "hosts.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, path, nil
	}
	if err != nil {
		return file, path, err
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff")) // as some editors save it
	if err := json.Unmarshal(text, &file); err != nil {
		return file, path, fmt.Errorf("%s: %w", path, err)
	}
	return file, path, nil
}

// Recall returns the settings that last worked for a host.
func Recall(host string) (Settings, error) {
	file, _, err := readHosts()
	return file.Hosts[host], err
}

// Remember keeps the program and the setup of a host.
func Remember(host string, s Settings) error {
	s = Settings{Program: s.Program, Setup: s.Setup}
	file, path, err := readHosts()
	if err != nil || path == "" || file.Hosts[host] == s {
		return err
	}
	if file.Hosts == nil {
		file.Hosts = map[string]Settings{}
	}
	file.Hosts[host] = s
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return outfile.Write(path, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(file)
	})
}
