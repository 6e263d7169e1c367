package debug

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A printedArray is an array as gdb writes it.
type printedArray struct {
	text        string
	lowerBounds string // such as "(-1, 1)"; only Fortran has them
}

// An element is a number of an array.
type element struct {
	number float64
	// path has its position in each bracket, from the outermost.
	path []int
}

var (
	// containerName matches what gdb writes before the elements, as in "std::vector of length 3, capacity 4 = {".
	containerName = regexp.MustCompile(`std::[^{}]* = \{`)
	// stdArray matches the structure that a std::array is.
	stdArray = regexp.MustCompile(`\{_M_elems = (\{[^{}]*\})\}`)
	// notANumber matches how gdb writes one, with its bits.
	notANumber    = regexp.MustCompile(`-?nan\(0x[0-9a-f]+\)`)
	wordOrBracket = regexp.MustCompile(`[{}()]|[^{}(), ]+`)
	truths        = strings.NewReplacer("true", "1", "false", "0", ".TRUE.", "1", ".FALSE.", "0", "...", "")
)

var errNoArray = errors.New("is no array of numbers")

// parseElements reads an array of any rank as gdb prints it.
func parseElements(text string) (elements []element, _ error) {
	if address.MatchString(text) && !strings.ContainsAny(text, "{,") {
		return nil, errors.New("is a pointer; say how many elements it has, as in p[0]@100")
	}
	text = stdArray.ReplaceAllString(text, "$1")
	text = containerName.ReplaceAllString(text, "{")
	text = truths.Replace(notANumber.ReplaceAllString(text, "nan"))
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "(") {
		return nil, errNoArray
	}
	var path []int
	for _, word := range wordOrBracket.FindAllString(text, -1) {
		switch {
		case word == "{" || word == "(":
			path = append(path, 0)
			continue
		case len(path) == 0:
			return nil, errNoArray
		case word == "}" || word == ")":
			path = path[:len(path)-1]
		default:
			number, err := strconv.ParseFloat(word, 64)
			if err != nil && !errors.Is(err, strconv.ErrRange) {
				return nil, errNoArray
			}
			elements = append(elements, element{number, slices.Clone(path)})
		}
		if len(path) > 0 {
			path[len(path)-1]++
		}
	}
	return elements, nil
}

// labels returns the subscripts of some elements, as the program writes them but for the brackets.
func (p printedArray) labels(elements []element) (labels []string) {
	bounds, _ := parseElements(p.lowerBounds) // An old gdb knows none.
	for _, e := range elements {
		if strings.HasPrefix(p.text, "(") {
			labels = append(labels, fortranLabel(e.path, bounds))
		} else {
			labels = append(labels, commaList(e.path))
		}
	}
	return labels
}

func fortranLabel(path []int, lowerBounds []element) string {
	part := ""
	if last := len(path) - 1; lowerBounds != nil && last == len(lowerBounds) { // The innermost bracket is a complex number's.
		part = []string{" re", " im"}[path[last]%2]
		path = path[:last]
	}
	var subscripts []int
	for _, position := range slices.Backward(path) {
		first := 1
		if dimension := len(subscripts); dimension < len(lowerBounds) {
			first = int(lowerBounds[dimension].number)
		}
		subscripts = append(subscripts, first+position)
	}
	return commaList(subscripts) + part
}

func commaList(numbers []int) string {
	return strings.Join(strings.Fields(strings.Trim(fmt.Sprint(numbers), "[]")), ",")
}
