package main

import (
	"bytes"
	_ "embed" // for the manifest
	"errors"
	"fmt"
	"image"

	"github.com/tc-hib/winres"
	"github.com/tc-hib/winres/version"
)

//go:embed files/prvlens.manifest
var manifest []byte

// windowsContents returns the files of the archive for Windows, by their paths.
func windowsContents(source string, p program) (map[string][]byte, error) {
	resources, err := windowsResources(p)
	if err != nil {
		return nil, err
	}
	var exe bytes.Buffer
	if err := resources.WriteToEXE(&exe, bytes.NewReader(p.binary)); err != nil {
		return nil, fmt.Errorf("adding the icon and the version: %w", err)
	}
	files := map[string][]byte{"prvlens.exe": exe.Bytes()}
	return files, addDocs(files, "doc/", source, p.target)
}

// windowsResources returns the icon, the version and the manifest of prvlens.exe.
func windowsResources(p program) (*winres.ResourceSet, error) {
	var images []image.Image
	for _, size := range []int{16, 24, 32, 48, 64, 256} {
		img, err := drawIcon(size)
		if err != nil {
			return nil, err
		}
		images = append(images, img)
	}
	icon, err := winres.NewIconFromImages(images)
	if err != nil {
		return nil, err
	}

	major, minor, patch := versionNumbers(p.version)
	numbers := [4]uint16{major, minor, patch}
	info := version.Info{FileVersion: numbers, ProductVersion: numbers}
	for key, text := range map[string]string{
		version.ProductName:      "prvlens",
		version.FileDescription:  "prvlens", // Windows shows this as the program's name.
		version.OriginalFilename: "prvlens.exe",
		version.ProductVersion:   p.version,
		version.FileVersion:      p.version,
	} {
		err = errors.Join(err, info.Set(version.LangDefault, key, text))
	}

	resources := new(winres.ResourceSet)
	resources.SetVersionInfo(info)
	errIcon := resources.SetIcon(winres.Name("GLFW_ICON"), icon) // GLFW gives its windows the icon of this name.
	errManifest := resources.Set(winres.RT_MANIFEST, winres.ID(1), winres.LCIDDefault, manifest)
	return resources, errors.Join(err, errIcon, errManifest)
}
