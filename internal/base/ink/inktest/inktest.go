// Package inktest reads back what a test has drawn.
package inktest

import (
	"encoding/xml"
	"image"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// Legible returns the texts of an SVG page, and fails the test if one leaves the
// page or overprints another.
func Legible(t testing.TB, svg string) (texts []string) {
	t.Helper()
	var page struct {
		Width  int `xml:"width,attr"`
		Height int `xml:"height,attr"`
		Texts  []struct {
			X     int    `xml:"x,attr"`
			Y     int    `xml:"y,attr"`
			Width int    `xml:"textLength,attr"`
			Text  string `xml:",chardata"`
		} `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(svg), &page); err != nil {
		t.Fatal(err)
	}
	var boxes []image.Rectangle
	for _, text := range page.Texts {
		box := image.Rect(text.X, text.Y-ink.TextSize*3/4, text.X+text.Width, text.Y+1)
		if !box.In(image.Rect(0, 0, page.Width, page.Height)) {
			t.Errorf("%q at %v leaves the page of %dx%d", text.Text, box, page.Width, page.Height)
		} else if i := slices.IndexFunc(boxes, box.Overlaps); i >= 0 {
			t.Errorf("%q overprints %q at %v", text.Text, texts[i], box)
		}
		texts = append(texts, text.Text)
		boxes = append(boxes, box)
	}
	return texts
}
