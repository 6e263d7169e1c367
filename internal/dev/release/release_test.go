package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

// The tests of package ui run the real program out of a real archive.
func TestArchive(t *testing.T) {
	archive := func() []byte {
		p := program{binary: []byte("binary"), version: "1.2.3", date: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)}
		files, errContents := contents("../../..", p)
		packed, errPack := pack("top", files, p.date)
		if err := errors.Join(errContents, errPack); err != nil {
			t.Fatal(err)
		}
		return packed
	}
	packed := archive()
	if !bytes.Equal(packed, archive()) {
		t.Error("the same input gave another archive")
	}

	want := map[string]string{
		"top/bin/prvlens": "binary",
		"top/share/bash-completion/completions/prvlens":                 "__start_prvlens",
		"top/share/zsh/site-functions/_prvlens":                         "#compdef prvlens",
		"top/share/fish/vendor_completions.d/prvlens.fish":              "complete -c prvlens",
		"top/share/man/man1/prvlens.1":                                  "prvlens-table(1)",
		"top/share/man/man1/prvlens-table.1":                            "bytes_sent",
		"top/share/applications/org.prvlens.prvlens.desktop":            "Icon=" + appID,
		"top/share/icons/hicolor/scalable/apps/org.prvlens.prvlens.svg": "<svg",
		"top/share/modulefiles/prvlens/1.2.3":                           "#%Module",
		"top/share/doc/prvlens/LICENSE":                                 "MIT",
		"top/share/doc/prvlens/docs/images/window.png":                  "PNG",
		"top/share/doc/prvlens/THIRD-PARTY":                             "==== fyne.io/fyne/v2: LICENSE",
		"top/share/man/":                                                "",
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	r := tar.NewReader(unzipped)
	for len(want) > 0 {
		h, err := r.Next()
		if err != nil {
			t.Fatalf("%v, without %v", err, want)
		}
		data, err := io.ReadAll(r)
		if err != nil || !strings.Contains(string(data), want[h.Name]) {
			t.Errorf("%s lacks %q: %v", h.Name, want[h.Name], err)
		}
		executable := h.Name == "top/bin/prvlens" || h.Typeflag == tar.TypeDir
		if executable != (h.Mode == 0o755) {
			t.Errorf("%s has mode %o", h.Name, h.Mode)
		}
		delete(want, h.Name)
	}
}
