package outfile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/prvlens/prvlens/internal/dev/winetest"
)

func TestFileThatIsOpenElsewhereIsKept(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "table.csv")
	write := func(text string) error {
		return Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
	}
	if err := write("old"); err != nil {
		t.Fatal(err)
	}
	spreadsheet, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer spreadsheet.Close()

	if err := write("new"); err == nil || !strings.Contains(err.Error(), "another program has it open") {
		t.Errorf("got %v, want the reason", err)
	}
	text, _ := os.ReadFile(path)
	files, _ := os.ReadDir(folder)
	if string(text) != "old" || len(files) != 1 {
		t.Errorf("the file has %q, and its folder %v", text, files)
	}
}
