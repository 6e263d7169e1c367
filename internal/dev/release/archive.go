package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// isProgram reports whether a file of an archive must be executable.
func isProgram(name string) bool { return path.Dir(name) == "bin" || name == appProgram }

// packZip returns a .zip of files under the folder top.
func packZip(top string, files map[string][]byte, date time.Time) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		h := &zip.FileHeader{Name: path.Join(top, name), Method: zip.Deflate, Modified: date}
		h.SetMode(0o644)
		if isProgram(name) {
			h.SetMode(0o755)
		}
		file, err := w.CreateHeader(h)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

// packTar returns a .tar.gz of files under the folder top. It lists the folders
// too, or an administrator's umask would close them to other users.
func packTar(top string, files map[string][]byte, date time.Time) ([]byte, error) {
	headers := map[string]*tar.Header{}
	for name, data := range files {
		h := &tar.Header{Typeflag: tar.TypeReg, Name: path.Join(top, name), Mode: 0o644, Size: int64(len(data)), ModTime: date}
		if isProgram(name) {
			h.Mode = 0o755
		}
		headers[h.Name] = h
		for dir := path.Dir(h.Name); dir != "."; dir = path.Dir(dir) {
			headers[dir] = &tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755, ModTime: date}
		}
	}
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if err := w.WriteHeader(headers[name]); err != nil {
			return nil, err
		}
		data := files[strings.TrimPrefix(name, top+"/")] // nil for a folder
		if _, err := w.Write(data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zipper.Close())
	return archive.Bytes(), err
}
