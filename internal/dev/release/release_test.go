package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"
)

const source = "../../.."

func fakeProgram(t target) program {
	return program{target: t, binary: []byte("binary"), version: "1.2.3", date: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)}
}

// The tests of package ui run the real program out of a real archive.
func TestArchive(t *testing.T) {
	archive := func() []byte {
		p := fakeProgram(target{system: "linux", arch: "amd64"})
		files, errContents := unixContents(source, p)
		packed, errPack := packTar("top", files, p.date)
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
		"top/share/doc/prvlens/examples/heat.c":                         "MPI_Init",
		"top/share/man/man1/prvlens-paramedir.1":                        "many-files",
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
		if strings.HasSuffix(h.Name, "paramedir.1") && bytes.Contains(data, []byte("--launch")) {
			t.Errorf("%s has the flags of prvlens", h.Name)
		}
		executable := h.Name == "top/bin/prvlens" || h.Typeflag == tar.TypeDir
		if executable != (h.Mode == 0o755) {
			t.Errorf("%s has mode %o", h.Name, h.Mode)
		}
		delete(want, h.Name)
	}
}

func TestBundle(t *testing.T) {
	name, packed, err := pack(source, fakeProgram(target{"darwin", "arm64", true}))
	if err != nil || name != "prvlens-1.2.3-darwin-arm64-app.zip" {
		t.Fatalf("got %q, %v", name, err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"MacOS/prvlens":             "binary",
		"Info.plist":                "<key>CFBundleVersion</key><string>1.2.3</string>",
		"Resources/prvlens.icns":    "ic10",
		"Resources/doc/THIRD-PARTY": "glfw/LICENSE",
	} {
		data, err := fs.ReadFile(archive, "prvlens.app/Contents/"+path)
		if err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %q: %v", path, want, err)
		}
	}
	if info, err := fs.Stat(archive, "prvlens.app/"+appProgram); err != nil || info.Mode() != 0o755 {
		t.Errorf("the program is %v: %v", info, err)
	}
}

func TestWindowsHasTheNoticeOfMinGW(t *testing.T) {
	windows := target{system: "windows", arch: "amd64"}
	if err := windows.checkCompilers(); err != nil {
		t.Skip(err)
	}
	text, err := licences(source, windows)
	_, notice, _ := strings.Cut(string(text), "The runtime of MinGW-w64")
	if err != nil || !strings.Contains(notice, "Redistributions in binary form") {
		t.Errorf("the notice is %.200q: %v", notice, err)
	}
}

func TestChooseTargets(t *testing.T) {
	for _, c := range []struct {
		systems, archs string
		isApp          bool
		want           string // "" for an error
	}{
		{"", "", false, "linux-amd64 linux-arm64 linux-ppc64le darwin-amd64 darwin-arm64 windows-amd64"},
		{"", "arm64", false, "linux-arm64"},
		{"darwin,linux", "arm64", false, "darwin-arm64 linux-arm64"},
		{"", "", true, "darwin-amd64 darwin-arm64"},
		{"windows", "", true, ""},
		{"macos", "", false, ""},
	} {
		targets, err := chooseTargets(c.systems, c.archs, c.isApp)
		var names []string
		for _, chosen := range targets {
			names = append(names, chosen.system+"-"+chosen.arch)
		}
		if got := strings.Join(names, " "); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}
