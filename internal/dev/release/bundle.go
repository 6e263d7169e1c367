package main

import (
	"bytes"
	_ "embed" // for Info.plist
	"encoding/binary"
	"fmt"
	"image/png"
	"strings"
)

// appProgram is the program's path in a bundle.
const appProgram = "Contents/MacOS/prvlens"

//go:embed files/Info.plist
var infoPlist string

// appContents returns the files of the bundle for macOS, by their paths.
func appContents(source string, p program) (map[string][]byte, error) {
	icon, err := macIcon()
	if err != nil {
		return nil, err
	}
	major, minor, patch := versionNumbers(p.version)
	values := strings.NewReplacer("{id}", appID, "{version}", fmt.Sprintf("%d.%d.%d", major, minor, patch), "{oldest}", oldestMacOS)
	files := map[string][]byte{
		appProgram:                        p.binary,
		"Contents/Info.plist":             []byte(values.Replace(infoPlist)),
		"Contents/Resources/prvlens.icns": icon,
	}
	return files, addDocs(files, "Contents/Resources/doc/", source, p.target)
}

// macIcon returns the icon as an .icns file, which holds a PNG for each size.
func macIcon() ([]byte, error) {
	var all []byte
	for i, kind := range []string{"ic07", "ic08", "ic09", "ic10"} { // from 128 to 1024 pixels
		img, err := drawIcon(128 << i)
		if err != nil {
			return nil, err
		}
		var data bytes.Buffer
		if err := png.Encode(&data, img); err != nil {
			return nil, err
		}
		all = append(all, icnsElement(kind, data.Bytes())...)
	}
	return icnsElement("icns", all), nil
}

func icnsElement(kind string, data []byte) []byte {
	const headerSize = 8
	header := binary.BigEndian.AppendUint32([]byte(kind), uint32(headerSize+len(data)))
	return append(header, data...)
}
