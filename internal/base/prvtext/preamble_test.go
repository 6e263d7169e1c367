package prvtext

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExtras(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff\r\n#Paraver ():1\r\nc:1:1:0\r\n\r\n I:1:2\r\n#cut\r\n1:0\r\n#later\r\ni:late\r\n": "I:1:2|#cut",
		"#Paraver ():1\n#one\n#two": "|#one #two",
		"OTF2\n#no comment\n":       "|",
		"":                          "|",
	} {
		path := filepath.Join(t.TempDir(), "t.prv")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		intercommunicators, comments := Extras(path)
		if got := strings.Join(intercommunicators, " ") + "|" + strings.Join(comments, " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
