package dial

import (
	"encoding/binary"
	"fmt"
	"net"
	"testing"
)

func TestParse(t *testing.T) {
	for display, want := range map[string]string{
		":0":                            "{unix [/tmp/.X11-unix/X0 @/tmp/.X11-unix/X0] 0 0}",
		"unix:3.1":                      "{unix [/tmp/.X11-unix/X3 @/tmp/.X11-unix/X3] 3 1}",
		"unix/node:2":                   "{unix [/tmp/.X11-unix/X2 @/tmp/.X11-unix/X2] 2 0}",
		"localhost:10.0":                "{tcp [localhost:6010] 10 0}",
		"127.0.0.1:11":                  "{tcp [127.0.0.1:6011] 11 0}",
		"tcp/:1":                        "{tcp [localhost:6001] 1 0}",
		"[::1]:12":                      "{tcp [[::1]:6012] 12 0}",
		"::1:12":                        "{tcp [[::1]:6012] 12 0}",
		"/private/tmp/a.b/org.quartz:0": "{unix [/private/tmp/a.b/org.quartz:0 /private/tmp/a.b/org.quartz] 0 0}",
		"/tmp/.X11-unix/X7":             "{unix [/tmp/.X11-unix/X7] 7 0}",
	} {
		if a, err := parse(display); err != nil || fmt.Sprint(a) != want {
			t.Errorf("parse(%q) = %v, %v; want %s", display, a, err, want)
		}
	}
	for _, display := range []string{"", "host", ":", ":x", ":-1", ":0.", ":0.1.2"} {
		if a, err := parse(display); err == nil {
			t.Errorf("parse(%q) = %v; want an error", display, a)
		}
	}
}

func TestFindCookie(t *testing.T) {
	var file []byte
	add := func(family uint16, fields ...string) {
		file = binary.BigEndian.AppendUint16(file, family)
		for _, f := range fields {
			file = binary.BigEndian.AppendUint16(file, uint16(len(f)))
			file = append(file, f...)
		}
	}
	add(familyLocal, "other", "10", cookieScheme, "another node's")
	add(familyLocal, "node", "10", "XDM-AUTHORIZATION-1", "unusable")
	add(familyLocal, "node", "10", cookieScheme, "ssh")
	add(familyIPv4, "\xc0\x00\x02\x01", "10", cookieScheme, "by address")
	add(familyWild, "", "11", cookieScheme, "wild")

	for _, c := range []struct {
		ip     string
		number int
		want   string
	}{
		{"", 10, "ssh"},
		{"127.0.0.1", 10, "ssh"},
		{"::1", 10, "ssh"},
		{"192.0.2.1", 10, "by address"},
		{"192.0.2.2", 10, ""},
		{"192.0.2.2", 11, "wild"},
		{"", 12, ""},
	} {
		if got := findCookie(file, net.ParseIP(c.ip), "node", c.number); string(got) != c.want {
			t.Errorf("cookie for %s:%d = %q; want %q", c.ip, c.number, got, c.want)
		}
	}
	for n := range file {
		if got := findCookie(file[:n], nil, "node", 11); got != nil {
			t.Errorf("found %q in a file cut at %d", got, n)
		}
	}
}
