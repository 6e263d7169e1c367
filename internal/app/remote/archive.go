package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const modulePath = "github.com/prvlens/prvlens"

// archiveName returns the name that a release gives to its archive for a platform.
func archiveName(version string, p platform) string {
	return fmt.Sprintf("prvlens-%s-%s-%s.tar.gz", strings.Trim(version, "v()"), p.system, p.arch)
}

// findArchive looks for a file beside a program, and beside the folders that
// the program's own archive made. It follows a link to the program too.
func findArchive(program, name string) (path string, found bool) {
	folders := foldersAround(program)
	if target, err := filepath.EvalSymlinks(program); err == nil {
		folders = append(folders, foldersAround(target)...)
	}
	for _, folder := range folders {
		// Safari inflates what it downloads.
		for _, name := range []string{name, strings.TrimSuffix(name, ".gz")} {
			path = filepath.Join(folder, name)
			if _, err := os.Stat(path); err == nil {
				return path, true
			}
		}
	}
	return "", false
}

// foldersAround returns a program's folder, and those above it up to the one in which it was unpacked.
func foldersAround(program string) (folders []string) {
	for folder := filepath.Dir(program); ; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		name := filepath.Base(folder)
		isFromArchive := strings.HasPrefix(name, "prvlens") || slices.Contains([]string{"bin", "Contents", "MacOS"}, name)
		if !isFromArchive {
			return folders
		}
	}
}

// readArchive returns the program in an archive, if that is of a version and for a platform.
// It asks the program itself, since the archive may have been renamed.
func readArchive(path, version string, p platform) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	binary, err := unpackProgram(file)
	if err != nil {
		return nil, fmt.Errorf("%s is no whole archive of a release: %w", path, err)
	}
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil || info.Main.Path != modulePath {
		return nil, fmt.Errorf("the program in %s is not prvlens", path)
	}
	var built platform
	for _, setting := range info.Settings {
		switch setting.Key {
		case "GOOS":
			built.system = setting.Value
		case "GOARCH":
			built.arch = setting.Value
		}
	}
	if built.String() != p.String() {
		return nil, fmt.Errorf("%s is for %s, but the host runs %s", path, built, p)
	}
	if info.Main.Version != version {
		return nil, fmt.Errorf("%s has version %s, but this is %s", path, info.Main.Version, version)
	}
	return binary, nil
}

// unpackProgram returns bin/prvlens of a .tar.gz or a .tar.
func unpackProgram(file io.ReadSeeker) (binary []byte, _ error) {
	const maxSize = 1 << 30
	var content io.Reader
	content, err := gzip.NewReader(file)
	if err != nil {
		content = file
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
	}
	content = io.LimitReader(content, maxSize)
	files := tar.NewReader(content)
	for {
		header, err := files.Next()
		if err == io.EOF {
			return nil, errors.New("it has no bin/prvlens")
		}
		if err != nil {
			return nil, err
		}
		if isProgram, _ := path.Match("*/bin/prvlens", path.Clean(header.Name)); isProgram {
			break
		}
	}
	binary, err = io.ReadAll(files)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, content) // gzip's checksum comes at the end
	return binary, err
}
