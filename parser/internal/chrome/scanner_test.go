package chrome

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzScanner checks the scanner against the standard library: it calls a value regular
// exactly if that is valid JSON, and strings and times mean the same to both.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e3, true, null], "b": {"long enough for a word": "\u00e9\ud83d\ude00\n"}}`,
		`"é \ud83d x"`, `"\q"`, "\"\t\"", `[1,]`, `{"a":}`, `01`, `NaN`, `1700000000000000.0025`, `-12e-4`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		text = bytes.Trim(text, " \t\r\n")
		s := scanner{text: append(bytes.Clone(text), ',')}
		value := s.value(0)
		if s.fault == tooDeep {
			return
		}
		isRegular := s.fault == noFault && !s.irregular && len(value) == len(text)
		if isRegular != json.Valid(text) {
			t.Fatalf("%q is regular: %v", text, isRegular)
		}
		var want string
		if isRegular && text[0] == '"' && utf8.Valid(text) && json.Unmarshal(text, &want) == nil && textOf(text) != want {
			t.Fatalf("%q is the string %q, want %q", text, textOf(text), want)
		}
		if got, ok := nanoseconds(text); ok {
			checkTime(t, string(text), got)
		}
	})
}

func checkTime(t *testing.T, text string, got int64) {
	micros, ok := new(big.Rat).SetString(strings.ToLower(text))
	if !ok {
		t.Fatalf("%q is no number, but gave %d", text, got)
	}
	distance := micros.Mul(micros, big.NewRat(1000, 1))
	distance.Sub(distance, big.NewRat(got, 1))
	if distance.Abs(distance).Cmp(big.NewRat(1, 2)) > 0 {
		t.Fatalf("%s µs gave %d ns", text, got)
	}
}
