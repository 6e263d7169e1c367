package paramedir

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// largestOptions is far above any file of options or shifts, but stops a trace given by mistake.
const largestOptions = 64 << 20

// readText returns a small file as UTF-8, if it has that or a byte order mark.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largestOptions+1))
	if len(text) > largestOptions {
		return "", fmt.Errorf("%s: it is larger than %d MB", path, largestOptions>>20)
	}
	return string(text), err
}

// An element is a node of an XML file. A nil one stands for one that is absent.
type element struct {
	name     string // in lower case
	line     int
	text     string // without that of its children
	use      string // the only attribute that matters
	children []*element
	asked    bool
}

// parseXML returns the root element.
func parseXML(text string) (*element, error) {
	const mostElements = 1 << 20
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(name string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(name), "utf") {
			return r, nil // readText has decoded it
		}
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	open, texts := []*element{{}}, [][]byte{nil}
	for count := 0; count < mostElements; {
		token, err := decoder.Token()
		top := len(open) - 1
		switch {
		case err == io.EOF && len(open[0].children) != 1:
			return nil, errors.New("want one element <config> around all others")
		case err == io.EOF:
			return open[0].children[0], nil
		case err != nil:
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := &element{name: strings.ToLower(token.Name.Local)}
			e.line, _ = decoder.InputPos()
			for _, a := range token.Attr {
				if strings.EqualFold(a.Name.Local, "use") {
					e.use = strings.ToLower(strings.TrimSpace(a.Value))
				}
			}
			open[top].children = append(open[top].children, e)
			open, texts, count = append(open, e), append(texts, nil), count+1
		case xml.CharData:
			texts[top] = append(texts[top], token...)
		case xml.EndElement:
			open[top].text = strings.TrimSpace(string(texts[top]))
			open, texts = open[:top], texts[:top]
		}
	}
	return nil, fmt.Errorf("it has more than %d elements", mostElements)
}

// all returns the children of a name.
func (e *element) all(name string) (found []*element) {
	if e == nil {
		return nil
	}
	for _, child := range e.children {
		if child.name == name {
			child.asked, found = true, append(found, child)
		}
	}
	return found
}

// child returns the last child of a name.
func (e *element) child(name string) *element {
	if found := e.all(name); len(found) > 0 {
		return found[len(found)-1]
	}
	return nil
}

func (e *element) isEmpty() bool { return e == nil || e.text == "" }

// An xmlReader takes values from elements, and keeps its first error.
type xmlReader struct {
	path     string
	err      error
	warnings []string
}

func (x *xmlReader) fail(e *element, format string, args ...any) {
	if x.err == nil {
		x.err = fmt.Errorf("%s:%d: <%s>: %s", x.path, e.line, e.name, fmt.Sprintf(format, args...))
	}
}

// warnOfUnasked names the elements that nothing has read, which may be misspelt.
func (x *xmlReader) warnOfUnasked(e *element) {
	const mostWarnings = 20
	for _, child := range e.children {
		if child.asked {
			x.warnOfUnasked(child)
		} else if len(x.warnings) < mostWarnings {
			x.warnings = append(x.warnings, fmt.Sprintf("%s:%d: <%s> means nothing in <%s>", x.path, child.line, child.name, e.name))
		}
	}
}

func (x *xmlReader) number(e *element, absent, most int64) int64 {
	if e.isEmpty() {
		return absent
	}
	n, ok := wholeNumber(e.text)
	if !ok || n < 0 || n > most {
		x.fail(e, "want a whole number from 0 to %d, found %.40q", most, e.text)
	}
	return n
}

// wholeNumber also takes 1e6 and 250.0, as scripts print them, but not 1.000,
// which may mean a thousand.
func wholeNumber(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return int64(f), err == nil && f == math.Trunc(f) && math.Abs(f) <= 1<<53 && !strings.HasSuffix(text, ".000")
}

func (x *xmlReader) flag(e *element, absent bool) bool {
	if e.isEmpty() {
		return absent
	}
	on, err := strconv.ParseBool(e.text)
	if err != nil {
		x.fail(e, "want 0 or 1, found %.40q", e.text)
	}
	return on
}
