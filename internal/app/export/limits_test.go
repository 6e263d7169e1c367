package export_test

import (
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/export"
)

func TestTableOfEmptyCellsCannotFillTheDisk(t *testing.T) {
	headings := make([]analyzer.Heading, 50_000)
	table := &analyzer.Table{Rows: headings, Columns: headings, Planes: []analyzer.Plane{{Cells: []analyzer.Cell{{Value: 7}}}}}
	var out strings.Builder
	for _, err := range []error{export.Table(&out, export.CSV, "", table, analyzer.Layout{}), export.ParamedirTable{Decimals: 2}.Write(&out, table, []int{0})} {
		if err == nil || !strings.Contains(err.Error(), "2,500,000,000 cells") || out.Len() > 0 {
			t.Errorf("wrote %d bytes with %v", out.Len(), err)
		}
	}
	if err := export.Table(&out, export.CSV, "", table, analyzer.Layout{HideEmpty: true}); err != nil || !strings.Contains(out.String(), ",7\n") {
		t.Errorf("without the empty columns: %v", err)
	}
}
