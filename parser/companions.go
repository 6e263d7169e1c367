package parser

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/prvlens/prvlens/trace"
)

var traceSuffix = regexp.MustCompile(`(?i)(\.prv)?(\.gz|\.zst)?$`)

// readCompanions reads the .pcf and .row files beside a trace. Both are
// optional, so trouble with them is only a warning.
func readCompanions(openFile opener, info *trace.Info) {
	base := traceSuffix.ReplaceAllString(info.Path, "")
	read := func(suffix string, parse func(lines []string, warn func(line int, reason string))) {
		for _, name := range []string{base + suffix, base + strings.ToUpper(suffix)} {
			lines, err := readLines(openFile, name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				info.Warnings = append(info.Warnings, err.Error())
			}
			warned := 0
			parse(lines, func(line int, reason string) {
				if warned++; warned <= examples {
					info.Warnings = append(info.Warnings, fmt.Sprintf("%s:%d: %s", name, line, reason))
				}
			})
			return
		}
	}
	read(".pcf", func(lines []string, warn func(int, string)) { info.Labels = parsePCF(lines, warn) })
	read(".row", func(lines []string, warn func(int, string)) { info.Names = parseRow(lines, warn) })
}

func readLines(openFile opener, name string) ([]string, error) {
	file, err := openFile(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	return strings.Split(string(text), "\n"), err
}
