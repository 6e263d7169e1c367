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

// maxOptionsSize is far above any file of options or shifts, but stops a trace given by mistake.
const maxOptionsSize = 64 << 20

// readText returns a small file as UTF-8, if it has that or a byte order mark.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxOptionsSize+1))
	if len(text) > maxOptionsSize {
		return "", fmt.Errorf("%s: it is larger than %d MB", path, maxOptionsSize>>20)
	}
	return string(text), err
}

// An element is a node of an XML file. A nil *element stands for an absent node.
type element struct {
	name     string // in lower case
	line     int
	text     string // without the text of its children
	use      string // the only attribute that matters
	children []*element
	asked    bool // an option has been read from it
}

// parseXML returns the root element.
func parseXML(text string) (*element, error) {
	const maxElements = 1 << 20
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
	// An openElement is an element whose end tag has not come, with its text so far.
	type openElement struct {
		*element
		chars []byte
	}
	document := new(element)
	stack := []openElement{{element: document}}
	for count := 0; count < maxElements; {
		token, err := decoder.Token()
		switch {
		case err == io.EOF && len(document.children) != 1:
			return nil, errors.New("want one element <config> around all others")
		case err == io.EOF:
			return document.children[0], nil
		case err != nil:
			return nil, err
		}
		top := &stack[len(stack)-1]
		switch token := token.(type) {
		case xml.StartElement:
			line, _ := decoder.InputPos()
			e := newElement(token, line)
			top.children = append(top.children, e)
			stack = append(stack, openElement{element: e})
			count++
		case xml.CharData:
			top.chars = append(top.chars, token...)
		case xml.EndElement:
			top.text = strings.TrimSpace(string(top.chars))
			stack = stack[:len(stack)-1]
		}
	}
	return nil, fmt.Errorf("it has more than %d elements", maxElements)
}

func newElement(start xml.StartElement, line int) *element {
	e := &element{name: strings.ToLower(start.Name.Local), line: line}
	for _, a := range start.Attr {
		if strings.EqualFold(a.Name.Local, "use") {
			e.use = strings.ToLower(strings.TrimSpace(a.Value))
		}
	}
	return e
}

// all returns the children of a name.
func (e *element) all(name string) (found []*element) {
	if e == nil {
		return nil
	}
	for _, child := range e.children {
		if child.name == name {
			child.asked = true
			found = append(found, child)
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
	const maxWarnings = 20
	for _, child := range e.children {
		if child.asked {
			x.warnOfUnasked(child)
		} else if len(x.warnings) < maxWarnings {
			x.warnings = append(x.warnings, fmt.Sprintf("%s:%d: <%s> means nothing in <%s>", x.path, child.line, child.name, e.name))
		}
	}
}

// number returns an element's number, or absent if it has none.
func (x *xmlReader) number(e *element, absent, maximum int64) int64 {
	if e.isEmpty() {
		return absent
	}
	n, ok := wholeNumber(e.text)
	if !ok || n < 0 || n > maximum {
		x.fail(e, "want a whole number from 0 to %d, found %.40q", maximum, e.text)
	}
	return n
}

// wholeNumber reads an integer. It also takes 1e6 and 250.0, as scripts print them, but not 1.000,
// which may mean a thousand.
func wholeNumber(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	isExact := f == math.Trunc(f) && math.Abs(f) <= 1<<53
	return int64(f), err == nil && isExact && !strings.HasSuffix(text, ".000")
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
