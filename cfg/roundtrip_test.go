package cfg_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

func parse(t *testing.T, text string) *cfg.File {
	t.Helper()
	f, err := cfg.Parse("x.cfg", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func written(t *testing.T, f *cfg.File) string {
	t.Helper()
	var b strings.Builder
	if err := f.Write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func resolve(t *testing.T, f *cfg.File, info *trace.Info) *cfg.Views {
	t.Helper()
	views, err := f.Resolve(info)
	if err != nil {
		t.Fatal(err)
	}
	return views
}

// eachCfg visits the text of every .cfg file under a folder.
func eachCfg(t *testing.T, folder string, visit func(t *testing.T, text string)) {
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".cfg" {
			return err
		}
		text, err := os.ReadFile(path)
		t.Run(filepath.ToSlash(path[len(folder)+1:]), func(t *testing.T) { visit(t, string(text)) })
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// checkRoundTrip checks that saving a file and loading it changes neither its
// views nor what would be saved.
func checkRoundTrip(t *testing.T, f *cfg.File, info *trace.Info) {
	t.Helper()
	text := written(t, f)
	again := parse(t, text)
	if second := written(t, again); second != text {
		t.Fatalf("saved again, it is\n%s\nand not\n%s", second, text)
	}
	if len(again.Warnings) > 0 {
		t.Errorf("our own file gets warnings: %q", again.Warnings)
	}
	before, errBefore := f.Resolve(info)
	after, errAfter := again.Resolve(info)
	if errBefore != nil || errAfter != nil {
		if errBefore == nil || errAfter == nil {
			t.Fatalf("resolving gave %v, and after saving %v", errBefore, errAfter)
		}
		return
	}
	// Saving may add twins of timelines, after the others.
	if !reflect.DeepEqual(before.Timelines, after.Timelines[:len(before.Timelines)]) || !reflect.DeepEqual(before.Tables, after.Tables) {
		t.Errorf("the views differ after saving as\n%s", text)
	}
}

func TestSyntheticCfgsSurviveSaving(t *testing.T) {
	info := &tracetest.Conformance(t, "mixed").Info
	eachCfg(t, tracetest.Path("testdata/conformance/functions"), func(t *testing.T, text string) {
		checkRoundTrip(t, parse(t, text), info)
	})
}

func TestPublicCfgsSurviveSaving(t *testing.T) {
	info := &tracetest.Conformance(t, "mixed").Info
	// Paraver refuses these too, or drops their histogram without a word.
	realFault := regexp.MustCompile(`^x\.cfg:\d+: .*(unknown thread function "Event BandWidth"|does not contain the control window's|"@\w+@" is not a number)`)
	eachCfg(t, tracetest.Shared(t, "public/cfgs"), func(t *testing.T, text string) {
		f, err := cfg.Parse("x.cfg", strings.NewReader(text))
		if err == nil {
			checkRoundTrip(t, f, info)
		} else if !realFault.MatchString(err.Error()) {
			t.Error(err)
		}
	})
}

func TestRandomWindowsSurviveSaving(t *testing.T) {
	tr := tracetest.Random(1).Open(4096)
	for seed := range uint64(200) {
		w := tracetest.Window(seed)
		saved := parse(t, written(t, &cfg.File{Timelines: []*cfg.Timeline{cfg.NewTimeline("Random", *w)}}))
		main, _ := resolve(t, saved, &tr.Info).Main()
		got := tracetest.Bursts(t, tracetest.Bind(t, main.Window, tr), 0, 0, tr.End)
		if want := tracetest.Bursts(t, tracetest.Bind(t, w, tr), 0, 0, tr.End); !tracetest.SameBursts(got, want) {
			t.Errorf("window %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}

// isText matches the lines whose letter case and inner spaces mean something.
var isText = regexp.MustCompile(`^(window_name|Analyzer2D.Name|cfg4d|window_filter_module evt_\w+_label)`)

func eachLine(change func(string) string) func(string) string {
	return func(text string) string {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			if !isText.MatchString(line) {
				lines[i] = change(line)
			}
		}
		return strings.Join(lines, "\n")
	}
}

func TestUntidyTextIsReadAsClean(t *testing.T) {
	manglings := map[string]func(string) string{
		"CRLF": strings.NewReplacer("\n", "\r\n").Replace,
		"CR":   strings.NewReplacer("\n", "\r").Replace,
		"BOM":  func(s string) string { return "\ufeff" + s },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
		"no last newline": func(s string) string { return strings.TrimRight(s, "\n") },
		"blank lines":     func(s string) string { return "\n \n" + strings.ReplaceAll(s, "\n", "\n\n\t\n") },
		"trailing spaces": strings.NewReplacer("\n", " \t\n").Replace,
		"indented":        strings.NewReplacer("\n", "\n  ").Replace,
		"upper case":      eachLine(strings.ToUpper),
		"lower case":      eachLine(strings.ToLower),
		"double spaces":   eachLine(strings.NewReplacer(" ", "  ").Replace),
		"tabs":            eachLine(strings.NewReplacer(" ", "\t").Replace),
		"tight lists":     eachLine(strings.NewReplacer(", ", ",", "{ ", "{", " }", "}", ": ", ":").Replace),
		"loose lists":     eachLine(strings.NewReplacer(",", " , ", "{", "{ ", "}", " }", ": ", " : ").Replace),
	}
	info := &tracetest.Conformance(t, "mixed").Info
	count := 0
	eachCfg(t, tracetest.Path("testdata/conformance/functions"), func(t *testing.T, text string) {
		count++
		if count%5 != 0 { // The files are much alike.
			return
		}
		want, err := parse(t, text).Resolve(info)
		if err != nil {
			return // The file is for another trace.
		}
		for name, mangle := range manglings {
			t.Run(name, func(t *testing.T) {
				got := resolve(t, parse(t, mangle(text)), info)
				if !reflect.DeepEqual(got.Timelines, want.Timelines) || !reflect.DeepEqual(got.Tables, want.Tables) {
					t.Errorf("the views differ for\n%s", mangle(text))
				}
			})
		}
	})
}
