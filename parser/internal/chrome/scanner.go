package chrome

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/bits"
)

// A scanner reads JSON values from some text. After a fault, it stays at the end of the text.
type scanner struct {
	text []byte
	at   int

	// irregular is set by what producers write although JSON forbids it, such as NaN.
	irregular bool
	// escaped is set by a string that has a backslash.
	escaped bool

	fault   fault
	faultAt int
}

// A fault says what a scanner wanted and did not find.
type fault uint8

const (
	noFault fault = iota
	textEnded
	wantEvent
	wantKey
	wantColon
	wantComma
	wantValue
	tooDeep
	tooLarge
)

// explain returns a fault in a user's words, given the byte at which it is.
func (f fault) explain(found byte) string {
	switch f {
	case tooDeep:
		return fmt.Sprintf("values are nested more than %d deep", maxDepth)
	case tooLarge:
		return fmt.Sprintf("an event is larger than %d MB", maxValueBytes>>20)
	}
	wanted := map[fault]string{wantEvent: "an event", wantKey: "a key in quotes", wantColon: "a colon", wantComma: "a comma", wantValue: "a value"}
	return fmt.Sprintf("found %+q in place of %s", string([]byte{found}), wanted[f])
}

func (s *scanner) fail(f fault) {
	if s.fault != noFault {
		return
	}
	if s.at >= len(s.text) {
		f = textEnded
	}
	s.fault = f
	s.faultAt = s.at
	s.at = len(s.text)
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// peek moves past white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	text := s.text
	for at := s.at; at < len(text); at++ {
		if c := text[at]; c > ' ' || !isSpace(c) {
			s.at = at
			return c
		}
	}
	s.at = len(text)
	return 0
}

// nextSpecial returns the position of the first quote, backslash or control character from some position on.
func nextSpecial(text []byte, at int) int {
	const (
		ones  = 0x0101010101010101
		highs = 0x8080808080808080
	)
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		// A byte of ASCII borrows, which sets its high bit, if it is less than what is subtracted.
		borrows := ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)
		if found := borrows &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] != '"' && text[at] != '\\' && text[at] >= ' ' {
		at++
	}
	return at
}

// quoted reads the string at the scanner's quote, and returns what is between its quotes.
func (s *scanner) quoted() []byte {
	text := s.text
	begin := s.at + 1
	for at := nextSpecial(text, begin); at < len(text); at = nextSpecial(text, at+1) {
		switch text[at] {
		case '"':
			s.at = at + 1
			return text[begin:at]
		case '\\':
			s.escaped = true
			s.irregular = s.irregular || escapeLength(text[at:]) == 0
			at++
		default:
			s.irregular = true
		}
	}
	s.at = len(text)
	s.fail(textEnded)
	return nil
}

// inWord has the bytes of numbers, and of words such as true and NaN.
var inWord = func() (table [256]bool) {
	for _, c := range "0123456789+-._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		table[c] = true
	}
	return table
}()

// word reads a value without quotes or brackets. Kineto leaves some values out, which gives an empty word.
func (s *scanner) word() []byte {
	text := s.text
	begin := s.at
	end := begin
	for end < len(text) && inWord[text[end]] {
		end++
	}
	s.at = end
	if end == len(text) || end == begin && text[end] != ',' && text[end] != '}' {
		s.fail(wantValue)
	}
	return text[begin:end]
}

// isRegularWord reports whether JSON allows a word.
func isRegularWord(word []byte) bool {
	whole := leadingDigits(word)
	if whole == 1 || whole > 1 && word[0] != '0' {
		rest := word[whole:]
		if len(rest) == 0 || len(rest) > 1 && rest[0] == '.' && leadingDigits(rest[1:]) == len(rest)-1 {
			return true
		}
	}
	return json.Valid(word)
}

func leadingDigits(text []byte) int {
	for i, c := range text {
		if c-'0' > 9 {
			return i
		}
	}
	return len(text)
}

// scalar reads any value. It returns a string without its quotes and a word as it is, and nil for others.
func (s *scanner) scalar() []byte {
	switch s.peek() {
	case '"':
		return s.quoted()
	case '{', '[':
		s.value(1)
		return nil
	}
	return s.word()
}

// value reads any value that lies within some objects and lists, and returns all its text.
func (s *scanner) value(depth int) []byte {
	c := s.peek()
	begin := s.at
	switch {
	case c == '"':
		s.quoted()
	case c != '{' && c != '[':
		if !isRegularWord(s.word()) {
			s.irregular = true
		}
	case depth >= maxDepth:
		s.fail(tooDeep)
	case c == '{':
		for _, more := s.firstKey(); more; _, more = s.nextKey() {
			s.value(depth + 1)
		}
	default:
		for more := s.firstElement(']'); more; more = s.nextElement(']') {
			s.value(depth + 1)
		}
	}
	return s.text[begin:s.at]
}

// firstElement moves past the scanner's opening bracket, and reports whether anything comes before the closing one.
func (s *scanner) firstElement(closing byte) bool {
	s.at++
	if s.peek() == closing {
		s.at++
		return false
	}
	return true
}

// nextElement moves past a comma or a closing bracket, and reports whether an element follows.
func (s *scanner) nextElement(closing byte) bool {
	switch s.peek() {
	case ',':
		if s.firstElement(closing) {
			return true
		}
		s.irregular = true
	case closing:
		s.at++
	default:
		s.fail(wantComma)
	}
	return false
}

// firstKey enters the object at the scanner's brace, and moves to its first value.
func (s *scanner) firstKey() (key []byte, ok bool) {
	if !s.firstElement('}') {
		return nil, false
	}
	return s.key()
}

// nextKey moves from the end of a member to the next one's value, or out of the object.
func (s *scanner) nextKey() (key []byte, ok bool) {
	if !s.nextElement('}') {
		return nil, false
	}
	return s.key()
}

func (s *scanner) key() (key []byte, ok bool) {
	if s.peek() != '"' {
		s.fail(wantKey)
		return nil, false
	}
	key = s.quoted()
	if s.peek() != ':' {
		s.fail(wantColon)
		return nil, false
	}
	s.at++
	return key, true
}
