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

// These bound the memory that a small compressed anchor can ask for.
const (
	longestAnchor = 256 << 20
	longestToken  = 16 << 20
	mostElements  = 1 << 22
	deepest       = 4096
)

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
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		inflated, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		text = inflated
	}
	// Names come from source files in any encoding, whatever the XML declares.
	g := &guard{ctx: ctx, text: io.LimitedReader{R: unicode.UTF8BOM.NewDecoder().Reader(text)}}
	g.decoder = xml.NewDecoder(&g.text)
	g.decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	a := new(anchor)
	err := xml.NewTokenDecoder(g).Decode(a)
	if err == io.EOF {
		err = errors.New("it has no cube element")
	}
	return a, err
}

// A guard passes on the tokens of a document while it stays within the limits.
type guard struct {
	ctx             context.Context
	text            io.LimitedReader
	decoder         *xml.Decoder
	elements, depth int
}

func (g *guard) Token() (xml.Token, error) {
	g.text.N = longestToken
	token, err := g.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		g.elements, g.depth = g.elements+1, g.depth+1
	case xml.EndElement:
		g.depth--
	}
	switch {
	case g.text.N == 0:
		return nil, fmt.Errorf("a tag or a text is longer than %d MB", longestToken>>20)
	case g.decoder.InputOffset() > longestAnchor:
		return nil, fmt.Errorf("it is longer than %d MB", longestAnchor>>20)
	case g.elements > mostElements:
		return nil, fmt.Errorf("it has more than %d elements", mostElements)
	case g.depth > deepest:
		return nil, fmt.Errorf("its elements nest deeper than %d", deepest)
	case g.ctx.Err() != nil:
		return nil, g.ctx.Err()
	}
	return token, err
}
