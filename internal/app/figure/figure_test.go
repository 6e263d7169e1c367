package figure

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/ink"
)

func longTable(rows, columns int) *Table {
	t := &Table{Header: make([]string, columns)}
	for row := range rows {
		cells := make([]Cell, columns)
		for column := range cells {
			t.Header[column] = fmt.Sprint("column ", column)
			cells[column].Text = fmt.Sprintf("r%dc%d", row, column)
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

func TestAPictureHasEveryCell(t *testing.T) {
	d := &Document{Title: "Table", Blocks: []Block{longTable(100, 30)}}
	var svg strings.Builder
	if err := d.WritePicture(&svg, "svg", ink.Light); err != nil {
		t.Fatal(err)
	}
	for _, cell := range []string{"r0c0", "r99c0", "r0c29", "r99c29"} {
		if strings.Count(svg.String(), ">"+cell+"<") != 1 {
			t.Errorf("%s is not there once", cell)
		}
	}
}

func TestPagesRepeatTheHeaderAndLoseNoRow(t *testing.T) {
	const rows, height = 200, 500
	font, err := ink.NewFont(nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	found := 0
	for i, page := range paginate(longTable(rows, 3).pieces(font, Width), height) {
		if heightOf(page) > height || page[0].header != nil {
			t.Errorf("page %d is too high, or has no header", i)
		}
		for _, p := range page {
			if p.header != nil {
				found++
			}
		}
	}
	if found != rows {
		t.Errorf("the pages have %d rows, want %d", found, rows)
	}
}

func TestCopiedTextIsInert(t *testing.T) {
	if got, want := Tabulate([][]string{{"=cmd()", "a\tb", "-1.5"}}), "'=cmd()\ta b\t-1.5\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
