package cubex

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
)

const anchorName = "anchor.xml"

var gzipMagic = []byte{0x1f, 0x8b}

// These limits bound the memory that a small compressed anchor can ask for.
const (
	maxAnchorBytes = 256 << 20
	maxTokenBytes  = 16 << 20
	maxElements    = 1 << 22
	maxDepth       = 4096
)

// An anchor is the XML that defines the metrics, the calls and the system.
type anchor struct {
	XMLName xml.Name      `xml:"cube"`
	Metrics []*metric     `xml:"metrics>metric"`
	Regions []*region     `xml:"program>region"`
	Calls   []*call       `xml:"program>cnode"`
	System  []*systemNode `xml:"system>systemtreenode"`
}

type metric struct {
	ID       uint32    `xml:"id,attr"`
	Type     string    `xml:"type,attr"`
	Shown    string    `xml:"viztype,attr"`
	Name     string    `xml:"disp_name"`
	Key      string    `xml:"uniq_name"`
	DataType string    `xml:"dtype"`
	Unit     string    `xml:"uom"`
	Help     string    `xml:"descr"`
	Children []*metric `xml:"metric"`
}

type region struct {
	ID       uint32 `xml:"id,attr"`
	Name     string `xml:"name"`
	Paradigm string `xml:"paradigm"`
	Role     string `xml:"role"`
}

type call struct {
	Region     uint32 `xml:"calleeId,attr"`
	Parameters []struct {
		Key   string `xml:"parkey,attr"`
		Value string `xml:"parvalue,attr"`
	} `xml:"parameter"`
	Children []*call `xml:"cnode"`
}

type systemNode struct {
	Name     string        `xml:"name"`
	Children []*systemNode `xml:"systemtreenode"`
	Groups   []*group      `xml:"locationgroup"`
}

type group struct {
	Name      string      `xml:"name"`
	Rank      int         `xml:"rank"`
	Type      string      `xml:"type"`
	Locations []*location `xml:"location"`
}

type location struct {
	ID     uint64 `xml:"Id,attr"`
	Name   string `xml:"name"`
	Number int    `xml:"rank"`
	Type   string `xml:"type"`
}

func readAnchor(ctx context.Context, member io.Reader) (*anchor, error) {
	buffered := bufio.NewReader(member)
	text := io.Reader(buffered)
	if magic, _ := buffered.Peek(len(gzipMagic)); bytes.Equal(magic, gzipMagic) {
		inflated, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		text = inflated
	}
	// Names come from source files in any encoding, whatever the XML declares.
	t := &limitedTokens{ctx: ctx, text: io.LimitedReader{R: unicode.UTF8BOM.NewDecoder().Reader(text)}}
	t.decoder = xml.NewDecoder(&t.text)
	t.decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	a := new(anchor)
	err := xml.NewTokenDecoder(t).Decode(a)
	if err == io.EOF {
		err = errors.New("it has no cube element")
	}
	return a, err
}

// currentName returns the name that Cube 4 prefers for an element of the system tree.
func currentName(name xml.Name) xml.Name {
	switch name.Local {
	case "machine", "node":
		name.Local = "systemtreenode"
	case "process":
		name.Local = "locationgroup"
	case "thread":
		name.Local = "location"
	}
	return name
}

// limitedTokens passes on the tokens of a document while it stays within the
// limits. It gives elements their current names.
type limitedTokens struct {
	ctx             context.Context
	text            io.LimitedReader
	decoder         *xml.Decoder
	elements, depth int
}

func (t *limitedTokens) Token() (xml.Token, error) {
	t.text.N = maxTokenBytes
	token, err := t.decoder.RawToken()
	switch element := token.(type) {
	case xml.StartElement:
		element.Name = currentName(element.Name)
		token = element
		t.elements++
		t.depth++
	case xml.EndElement:
		token = xml.EndElement{Name: currentName(element.Name)}
		t.depth--
	}
	switch {
	case t.text.N == 0:
		return nil, fmt.Errorf("a tag or a text is longer than %d MB", maxTokenBytes>>20)
	case t.decoder.InputOffset() > maxAnchorBytes:
		return nil, fmt.Errorf("it is longer than %d MB", maxAnchorBytes>>20)
	case t.elements > maxElements:
		return nil, fmt.Errorf("it has more than %d elements", maxElements)
	case t.depth > maxDepth:
		return nil, fmt.Errorf("its elements nest deeper than %d", maxDepth)
	case t.ctx.Err() != nil:
		return nil, t.ctx.Err()
	}
	return token, err
}
