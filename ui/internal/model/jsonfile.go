package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/prvlens/prvlens/internal/base/outfile"
)

// formatVersion is the version of preferences and sessions. A later version may
// add keys, but must read these.
const formatVersion = 1

// readText returns a file as UTF-8, whichever byte order mark an editor gave it.
func readText(path string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// parseJSON decodes the text of a file. Its errors name the file and the line.
func parseJSON(path string, text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", path, lineAt(text, syntax.Offset), err)
	}
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	line := lineAt(text, mismatch.Offset)
	if mismatch.Field == "" {
		return fmt.Errorf("%s:%d: want a JSON object, not this %s", path, line, mismatch.Value)
	}
	return fmt.Errorf("%s:%d: %q cannot be the %s here", path, line, mismatch.Field, mismatch.Value)
}

// lineAt returns the number of the line that holds an offset.
func lineAt(text []byte, offset int64) int {
	before := text[:min(offset, int64(len(text)))]
	return 1 + bytes.Count(before, []byte("\n"))
}

func writeJSON(path string, value any) error {
	return outfile.Write(path, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})
}
