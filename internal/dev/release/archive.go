package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// pack returns a .tar.gz of files under the folder top. It lists the folders
// too, or an administrator's umask would close them to other users.
func pack(top string, files map[string][]byte, date time.Time) ([]byte, error) {
	headers := map[string]*tar.Header{}
	for name, data := range files {
		h := &tar.Header{Typeflag: tar.TypeReg, Name: path.Join(top, name), Mode: 0o644, Size: int64(len(data)), ModTime: date}
		if path.Dir(name) == "bin" {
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
