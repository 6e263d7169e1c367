package paramedir_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// inToolFolder moves to a new folder with the trace t.prv and some more files, given as name and text.
func inToolFolder(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	files = append(files, "t.prv", read(t, tracetest.Path("testdata/tools/t.prv")), "t.pcf", read(t, tracetest.Path("testdata/tools/t.pcf")))
	for pair := range slices.Chunk(files, 2) {
		if err := os.WriteFile(pair[0], []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func traces() string {
	names, _ := filepath.Glob("*.prv*")
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "t.prv" || name == "r.prv" }), " ")
}

// Each X.xml in testdata/tools has the result of Paraver's paramedir in X.prv.
func TestToolsGiveTheRecordedResults(t *testing.T) {
	all, _ := filepath.Glob(tracetest.Path("testdata/tools/*.xml"))
	if len(all) == 0 {
		t.Fatal("no cases")
	}
	for _, xml := range all {
		name := strings.TrimSuffix(filepath.Base(xml), ".xml")
		t.Run(name, func(t *testing.T) {
			inToolFolder(t)
			flag, _, _ := strings.Cut(name, "_")
			if r := run(t, "--"+flag, "t.prv", xml, "-o", "out.prv"); r != (result{}) {
				t.Fatalf("%+v", r)
			}
			if difference := firstDifference(comparableText("", read(t, strings.TrimSuffix(xml, "xml")+"prv")), comparableText("", read(t, "out.prv"))); difference != "" {
				t.Error(difference)
			}
		})
	}
}

const (
	range250 = "<by_time>1</by_time><minimum_time>250</minimum_time><maximum_time>600</maximum_time>"
	countOne = "<count_events>50000001:1</count_events>"
)

func TestTools(t *testing.T) {
	for _, c := range []struct {
		name, args, options string
		files               string // the traces that appear
		file, has           string // one of the files, and lines that follow each other in it
	}{
		{"tools run in order", "-f -c x.xml", toolsXML(range250, "<states>Blocking Send</states><discard_events>1</discard_events>", ""),
			"t.filter1.chop1.prv", "t.filter1.chop1.prv", ":64:7\n1:1:1:1:1:300:400:4\n"},
		{"cfgs run on the result", "-f x.xml -o part.prv.gz line.cfg", toolsXML("", "<states>Blocking Send</states>", ""),
			"part.prv.gz", "line.csv", "1.1.1\t0.00\t300.00\t0.00\n"},
		{"percentages apply once", "-c x.xml -o out", toolsXML("<minimum_time_percentage>25</minimum_time_percentage><original_time>0</original_time><tasks/>", "", ""),
			"out.prv", "out.prv", "):750_ns:"},
		{"a state's name must be whole", "-f x.xml", toolsXML("", "<states>Not Running,blocking send</states><discard_events>1</discard_events>", ""),
			"t.filter1.prv", "t.filter1.prv", "#hello\n3:"},
		{"one list of counters is enough", "-s x.xml", toolsXML("", "", "<range>"+countOne+"</range>"),
			"t.sc1.prv", "t.sc1.prv", "2:0:1:1:1:990:15001001:2\n"},
		{"counters get labels", "-s x.xml", toolsXML("", "", "<range>"+countOne+"</range>"),
			"t.sc1.prv", "t.sc1.pcf", "15001001    Send_counter\n"},
		{"the samples' old list", "-s x.xml", toolsXML("", "", "<range><events>50000001</events></range><algorithm><count_events_vs_acummulate_values>1</count_events_vs_acummulate_values></algorithm>"),
			"t.sc1.prv", "t.sc1.prv", ":990:15001003:1\n"},
		{"the last useful time is reported", "-s x.xml", toolsXML("", "", "<algorithm><summarize_useful_states>1</summarize_useful_states></algorithm>"),
			"t.sc1.prv", "t.sc1.prv", "2:0:1:1:1:990:1:850\n2:0:1:2:1:990:1:400\n"},
		{"counts by state are in order", "-s x.xml", toolsXML("", "", "<range>"+countOne+"<by_intervals_vs_by_states>0</by_intervals_vs_by_states><minimum_burst_time>200</minimum_burst_time></range>"),
			"t.sc1.prv", "t.sc1.prv", "2:0:1:1:1:300:15001001:1\n2:0:1:1:1:400:15001001:0\n1:1:1:1:1:400:800:1\n1:2:1:2:1:700:1000:1\n2:0:1:1:1:800:15001001:1\n"},
		{"each end of a message moves with its thread", "-t x.xml", "\ufeff# ns\r\n5\r\n\r\n 1e2 # late\r\n",
			"t.shift1.prv", "t.shift1.prv", "3:1:1:1:1:275:285:2:1:2:1:360:550:64:7\n"},
		{"a part begins with its mark", "-g 77", "",
			"t.event_cutter1-part1.prv t.event_cutter1-part2.prv", "t.event_cutter1-part2.prv", "#hello\n2:1:1:1:1:300:50000001:1:42000050:20:77:4"},
		{"parts take the name given", "-g 77 -o p.prv.gz", "", "p-part1.prv.gz p-part2.prv.gz", "p-part2.pcf", "4 Blocking Send\n"},
		{"values are renumbered", "-et r.prv", "", "t.translated1.prv", "t.translated1.prv", ":550:50000001:1\n"},
		{"and make way", "-et r.prv", "", "t.translated1.prv", "t.translated1.pcf", "1    Wait\n2    Recv\n4    Barrier\n5    Reduce\n6    Send\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inToolFolder(t, "x.xml", c.options, "line.cfg", states,
				"r.prv", read(t, tracetest.Path("testdata/tools/t.prv")), "r.pcf", "EVENT_TYPE\n0 50000001 Call\nVALUES\n1 Wait\n")
			if r := run(t, strings.Fields("t.prv "+c.args)...); r.status != 0 || traces() != c.files {
				t.Fatalf("wrote %q with %+v", traces(), r)
			}
			if got := read(t, c.file); !strings.Contains(got, c.has) {
				t.Errorf("%q is not in\n%s", c.has, got)
			}
		})
	}
}

func TestResultTakesTheNextFreeName(t *testing.T) {
	inToolFolder(t, "x.xml", toolsXML(range250, "", ""), "t.chop1.prv", "mine")
	if r := run(t, "-c", "t.prv", "x.xml"); r.status != 0 || read(t, "t.chop1.prv") != "mine" || read(t, "t.chop2.pcf") != read(t, "t.pcf") {
		t.Errorf("wrote %q with %+v", traces(), r)
	}
}

func TestCutterStopsAtASize(t *testing.T) {
	inToolFolder(t, "x.xml", toolsXML("<max_trace_size>1</max_trace_size>", "", ""), "ring.prv", tracetest.Ring(4, 5000).String())
	r := run(t, "-c", "ring.prv", "x.xml")
	if size := len(read(t, "ring.chop1.prv")); r.status != 0 || size < 1e6 || size > 1e6+2000 {
		t.Errorf("wrote %d bytes with %+v", size, r)
	}
}

func TestToolsSayWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		args, options string
		status        int
		stderr        string
	}{
		{"-c", "", 2, "[ERROR] Unable to find XML options file."},
		{"-t", "", 2, "'-t' needs a FILE"},
		{"-g 77 -c x.xml", "", 2, "no tool or cfg can follow"},
		{"-c gone.xml", "", 1, "Cannot load 'gone.xml' file."},
		{"-c x.xml", "", 1, "want one element <config>"},
		{"-c x.xml", "<config>\n<cutter>", 1, "line 2: unexpected EOF"},
		{"-f x.xml", toolsXML(range250, "", ""), 1, "it has no <filter>"},
		{"-c x.xml", toolsXML("<by_time>yes</by_time>", "", ""), 1, `x.xml:3: <by_time>: want 0 or 1, found "yes"`},
		{"-c x.xml", toolsXML(strings.Replace(range250, "600", "1.000", 1), "", ""), 1, `<maximum_time>: want a whole number`},
		{"-c x.xml", toolsXML(strings.Replace(range250, "600", "60", 1), "", ""), 1, "is above the maximum"},
		{"-c x.xml", toolsXML("<tasks>7</tasks>", "", ""), 1, "the tasks 1 to 2"},
		{"-c x.xml -o t.prv", toolsXML(range250, "", ""), 1, "would overwrite the input t.prv"},
		{"-c -c x.xml -o t.prv.gz", toolsXML(range250, "", ""), 1, "would overwrite the input t.pcf"},
		{"-t x.xml", "5\n", 1, "1 shifts for the 2 objects"},
		{"-t x.xml", "5\n6,5\n", 1, "x.xml:2: want a whole number"},
		{"-g 78", "", 1, "no event of type 78"},
		{"-c x.xml", toolsXML("<orignal_time>0</orignal_time>", "", ""), 0, "x.xml:3: <orignal_time> means nothing in <cutter>"},
		{"-f x.xml", toolsXML("", "<states>Runing</states>", ""), 0, `no state named "Runing"`},
		{"-tw x.xml", "-20", 0, "before time 0"},
	} {
		t.Run(c.stderr, func(t *testing.T) {
			inToolFolder(t, "x.xml", c.options)
			r := run(t, strings.Fields("t.prv "+c.args)...)
			if r.status != c.status || !strings.Contains(r.stderr, c.stderr) || (traces() == "") != (c.status != 0) {
				t.Errorf("wrote %q with %+v", traces(), r)
			}
		})
	}
}

func TestXMLAsPeopleSaveIt(t *testing.T) {
	clean := toolsXML("", "<states>Càlcul,Running</states><types><type>77</type></types><comms>100</comms>", "")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + clean)
	latin1, _ := charmap.ISO8859_1.NewEncoder().String(`<?xml version="1.0" encoding="ISO-8859-1"?>` + clean)
	for name, text := range map[string]string{
		"clean": clean, "UTF-16": utf16, "Latin-1": latin1,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"spaced":       strings.NewReplacer(">", ">\n\t ", "<", " <", ",", " , ").Replace(clean),
		"upper case":   strings.ToUpper(clean),
		"commented":    strings.NewReplacer("<types>", "<types><!-- <type>5</type> -->", "77", "<![CDATA[77]]>", "100", "1e2").Replace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			inToolFolder(t, "X.XML", text, "u.prv", "#Paraver (x):9:0:1:1(1:0)\n1:0:1:1:1:0:5:7\n1:0:1:1:1:5:9:8\n2:0:1:1:1:6:76:1:77:2\n3:0:1:1:1:7:7:0:1:1:1:8:8:99:0\n",
				"u.pcf", "STATES\n1 Running\n7 Càlcul\n8 Wait\n")
			r := run(t, "-f", "u.prv", "X.XML")
			if r != (result{}) || read(t, "u.filter1.prv") != "#Paraver (x):9:0:1:1(1:0)\n1:0:1:1:1:0:5:7\n2:0:1:1:1:6:77:2\n" {
				t.Errorf("%+v\n%s", r, read(t, "u.filter1.prv"))
			}
		})
	}
}

// Any options give a message, or a trace that opens without a warning.
func FuzzToolsXML(f *testing.F) {
	seeds, _ := filepath.Glob(tracetest.Path("testdata/tools/*.xml"))
	for _, path := range seeds {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		inToolFolder(t, "x.xml", text)
		for flag, section := range map[string]string{"-c": "<cutter", "-f": "<filter", "-s": "<software"} {
			if flag != "-c" && !strings.Contains(text, section) {
				continue
			}
			if r := run(t, flag, "t.prv", "x.xml", "-o", "out.prv"); r.status != 0 && r.stderr == "" {
				t.Error("it failed without a word")
			} else if r.status == 0 && len(open(t, "out.prv").Warnings) > 0 {
				t.Errorf("%s wrote\n%s", flag, read(t, "out.prv"))
			}
		}
	})
}
