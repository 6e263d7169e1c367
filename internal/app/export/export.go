// Package export writes tables, summaries and the intervals of timelines: as
// aligned text for people, as CSV and JSON with every digit for programs, and in
// the text formats of paramedir.
//
// Output may run to millions of lines, so numbers are appended to one buffer
// and nothing is allocated for a line.
package export

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/prvlens/prvlens/internal/base/wideint"
)

// A Format is a way to write results.
type Format string

// The formats.
const (
	Text Format = "text"
	CSV  Format = "csv"
	JSON Format = "json"
)

// ParseFormat returns the format of a name.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(name)); f {
	case Text, CSV, JSON:
		return f, nil
	}
	return "", fmt.Errorf("unknown format %q; there are text, csv and json", name)
}

// Until returns a writer that fails once a context is done, which stops an export.
func Until(ctx context.Context, out io.Writer) io.Writer { return until{ctx, out} }

type until struct {
	ctx context.Context
	out io.Writer
}

func (u until) Write(b []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.out.Write(b)
}

// A printer buffers output. After an error it drops everything.
type printer struct {
	out io.Writer
	buf []byte
	err error
}

const bufferSize = 64 << 10

func (p *printer) text(s string) { p.buf = append(p.buf, s...) }
func (p *printer) char(c byte)   { p.buf = append(p.buf, c) }
func (p *printer) int(n int64)   { p.buf = strconv.AppendInt(p.buf, n, 10) }

// line ends a line.
func (p *printer) line() {
	p.char('\n')
	if len(p.buf) >= bufferSize {
		p.err = p.flush()
	}
}

func (p *printer) flush() error {
	if p.err == nil && len(p.buf) > 0 {
		_, p.err = p.out.Write(p.buf)
	}
	p.buf = p.buf[:0]
	return p.err
}

func (p *printer) spaces(n int) {
	for range n {
		p.char(' ')
	}
}

// left writes a text at the left of a field of some width.
func (p *printer) left(s string, width int) {
	p.text(s)
	p.spaces(width - widthOf(s))
}

// right writes a text at the right of a field of some width.
func (p *printer) right(s string, width int) {
	p.spaces(width - widthOf(s))
	p.text(s)
}

// alignRight pads to a width the number that the buffer holds from start on.
func (p *printer) alignRight(start, width int) {
	n := len(p.buf) - start
	if pad := width - n; pad > 0 {
		p.spaces(pad)
		copy(p.buf[start+pad:], p.buf[start:start+n])
		for i := range pad {
			p.buf[start+i] = ' '
		}
	}
}

func widthOf(s string) int { return utf8.RuneCountInString(s) }

func isWhole(v float64) bool { return v == math.Trunc(v) && math.Abs(v) < 1<<53 }

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// exact writes the fewest digits that give v back. A number that may be rounded
// gets an exponent, so that nobody takes it for an integer.
func (p *printer) exact(v float64) {
	switch size := math.Abs(v); {
	case isWhole(v):
		p.int(int64(v))
	case size < 1e-6 || wideint.MayBeRounded(v):
		p.buf = strconv.AppendFloat(p.buf, v, 'e', -1, 64)
	default:
		p.buf = strconv.AppendFloat(p.buf, v, 'f', -1, 64)
	}
}

// fixed writes v as C's printf does with "%.*f", for 1 to 10 decimals.
func (p *printer) fixed(v float64, decimals int) {
	switch {
	case isWhole(v) && !math.Signbit(v):
		p.int(int64(v))
		const zeros = "0000000000"
		p.char('.')
		p.text(zeros[:decimals])
	case math.IsNaN(v):
		p.text("-nan") // 0/0 has this sign on the processors that Paraver runs on.
	case math.IsInf(v, 1):
		p.text("inf")
	case math.IsInf(v, -1):
		p.text("-inf")
	default:
		p.buf = strconv.AppendFloat(p.buf, v, 'f', decimals, 64)
	}
}

// jsonNumber writes null for what JSON has no number for.
func (p *printer) jsonNumber(v float64) {
	if isFinite(v) {
		p.exact(v)
	} else {
		p.text("null")
	}
}

// jsonList writes a list of n items.
func (p *printer) jsonList(n int, item func(i int)) {
	p.char('[')
	for i := range n {
		if i > 0 {
			p.char(',')
		}
		item(i)
	}
	p.char(']')
}

// jsonString quotes a text. It also escapes the controls that JSON would allow raw.
func jsonString(s string) string {
	quoted, _ := json.Marshal(s) // A string always encodes.
	var text strings.Builder
	for _, r := range string(quoted) {
		if isControl(r) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// Inert gives a text that a spreadsheet would run as a formula the apostrophe that marks text.
func Inert(s string) string {
	if trimmed := strings.TrimLeft(s, " \t\r\n"); strings.IndexAny(trimmed, "=+-@") == 0 && !isNumeral(trimmed) {
		return "'" + s
	}
	return s
}

// csvField makes a text inert, and quotes it if it needs that.
func csvField(s string) string {
	s = Inert(replaceControls(s, "\t\n"))
	// Some spreadsheets split at semicolons and tabs too.
	if strings.ContainsAny(s, ",;\t\"\r\n") {
		return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return s
}

// isNumeral reports whether s is a negative number, such as -1,000.5.
func isNumeral(s string) bool {
	return len(s) > 1 && s[0] == '-' && strings.Trim(s[1:], "0123456789,.") == ""
}

// Printable returns a text from a trace as it is safe to print: the characters
// with which it could steer a terminal, or break a line, become spaces.
func Printable(s string) string { return replaceControls(s, "") }

// replaceControls puts a space for each control character but those to keep. Bytes
// that are no UTF-8, which a terminal may take for controls, become U+FFFD.
func replaceControls(s, keep string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) && !strings.ContainsRune(keep, r) {
			return ' '
		}
		return r
	}, s)
}

// isControl also covers the characters that reverse the text around them.
func isControl(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
