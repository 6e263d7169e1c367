package cli

import (
	"os"
	"strings"
	"testing"
)

func TestCache(t *testing.T) {
	// Only a large trace gets an index.
	inFolder(t, "large.pcf", someLabels, "large.prv", read(t, tiny)+strings.Repeat("2:1:1:1:1:90:42000050:1234567890123456\n", 250_000))
	folder, _ := os.Getwd()
	t.Setenv("PRVLENS_CACHE", folder)
	t.Setenv("PRVLENS_CACHE_SIZE", "500MB")
	for _, name := range []string{"TMPDIR", "TMP"} { // the second folder is cleared too
		t.Setenv(name, t.TempDir())
	}

	for _, clear := range []string{"clear", "--clear"} {
		if first, second := output(t, "info", "large.prv"), output(t, "info", "large.prv"); first != second {
			t.Errorf("from the text:\n%sfrom the index:\n%s", first, second)
		}
		if got := jsonOutput[[]cacheFolder](t, "cache")[0]; got.Folder != folder || got.Files != 1 || got.Size == 0 || got.Limit != 500e6 {
			t.Errorf("the cache is %+v", got)
		}
		if got := csvOutput(t, "cache", clear)[1]; got[1] != "0" || got[2] != "0" {
			t.Errorf("after %s the cache is %q", clear, got)
		}
		if entries, _ := os.ReadDir(folder); len(entries) != 2 || entries[1].Name() != "large.prv" {
			t.Errorf("after %s the folder has %v", clear, entries)
		}
	}
	mentions(t, output(t, "cache"), folder, "500 MB")

	t.Setenv("PRVLENS_CACHE_SIZE", "plenty")
	if r := call("cache"); r.status != failure || !strings.Contains(r.stderr, "PRVLENS_CACHE_SIZE") {
		t.Errorf("a bad limit gives %+v", r)
	}
}
