package filter

import "strconv"

// ParseExact returns the entry of [Test.Exact] for the text of a number. It
// reports false if a float64 serves as well.
func ParseExact(text string) (n int64, ok bool) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || -1<<53 < x && x < 1<<53 {
		return 0, false
	}
	// A program that wrote a float64 has padded its shortest digits with zeros.
	if shortest := strconv.FormatFloat(x, 'f', -1, 64); text == shortest && text != strconv.FormatFloat(x, 'f', 0, 64) {
		return 0, false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	unsigned, err := strconv.ParseUint(text, 10, 64)
	return int64(unsigned), err == nil
}

// Format returns the value at a position of the list, with every digit.
func (t Test) Format(i int) string {
	if i < len(t.Exact) {
		switch exact := t.Exact[i]; t.Values[i] {
		case float64(exact):
			return strconv.FormatInt(exact, 10)
		case float64(uint64(exact)):
			return strconv.FormatUint(uint64(exact), 10)
		}
	}
	return strconv.FormatFloat(t.Values[i], 'f', -1, 64)
}
