package shortname

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// maxPlain is the length of the longest identifier that is left whole.
	maxPlain = 64
	// minStem is how much a longer one keeps of its start.
	minStem = 28
)

var (
	// A qualifier is a namespace, or the class of a member.
	qualifier = regexp.MustCompile(`\w+::`)
	word      = regexp.MustCompile(`#?\w+`)
	// A function is what remains of a C++ declaration without its brackets: a result, and a qualified name.
	function = regexp.MustCompile(`^(?:(?:void|auto|int|[\w:]+::\w+) +)?[\w:]*?(\w+)(?: +const)?$`)
	// Libraries run all their work through a few templates, whose arguments say what that is.
	genericStem = regexp.MustCompile(`(?i)^(\w*(elementwise|apply|reduce|device)_)?k(ernel|entry)\d*$`)
	// An operation is a word that names what such a template applies.
	operation = regexp.MustCompile(`Functor|Ops?$|_kernel`)
	// A suffix is what linkers and AMD's tools add to a kernel's name.
	suffix = regexp.MustCompile(`(?: \[clone [^\]]*\]|\.kd)$`)
)

// parse takes a name apart. Text that is no function is its own stem.
func parse(text string) *name {
	declaration := strings.ReplaceAll(suffix.ReplaceAllString(text, ""), "(anonymous namespace)::", "")
	outside, templates, parameters := splitBrackets(declaration)
	match := function.FindStringSubmatch(outside)
	if match == nil {
		return &name{stem: text, subject: -1}
	}
	n := &name{stem: match[1], subject: -1}
	if len(n.stem) > maxPlain {
		n.cutStem()
	}
	n.add(qualifier.ReplaceAllString(templates, ""))
	if genericStem.MatchString(n.stem) {
		n.subject = subjectOf(n.words)
	}
	n.add(qualifier.ReplaceAllString(parameters, ""))
	n.add(strings.Join(qualifier.FindAllString(declaration, -1), ""))
	n.kept = make([]bool, len(n.words))
	return n
}

// subjectOf returns the position of the innermost operation, or else of the first telling word, or -1.
func subjectOf(words []string) int {
	for i, w := range slices.Backward(words) {
		if operation.MatchString(w) {
			return i
		}
	}
	return slices.IndexFunc(words, isTelling)
}

// splitBrackets returns the text outside all brackets, that within angle brackets, and that within parentheses.
func splitBrackets(text string) (outside, templates, parameters string) {
	const inNone, inAngles, inParentheses = 0, 1, 2
	var parts [3]strings.Builder
	var angles, parentheses int
	for _, c := range text {
		switch {
		case c == '(':
			parentheses++
		case c == '<' && parentheses == 0: // Within parentheses it may compare two numbers.
			angles++
		}
		switch {
		case angles > 0:
			parts[inAngles].WriteRune(c)
		case parentheses > 0:
			parts[inParentheses].WriteRune(c)
		default:
			parts[inNone].WriteRune(c)
		}
		switch {
		case c == ')':
			parentheses = max(0, parentheses-1)
		case c == '>' && parentheses == 0:
			angles = max(0, angles-1)
		}
	}
	return parts[inNone].String(), parts[inAngles].String(), parts[inParentheses].String()
}

// cutStem turns the end of a long identifier into words.
func (n *name) cutStem() {
	end := strings.IndexByte(n.stem[minStem:], '_')
	if end < 0 {
		return
	}
	rest := n.stem[minStem+end:]
	n.stem = n.stem[:minStem+end]
	n.isPlain = true
	n.add(strings.ReplaceAll(rest, "_", " "))
}

// add adds the new words of a text.
func (n *name) add(text string) {
	for _, w := range word.FindAllString(text, -1) {
		if !slices.Contains(n.words, w) {
			n.words = append(n.words, w)
		}
	}
}

// dullWords are those of the language, which say little of what a kernel does.
var dullWords = strings.Fields("bool char const double false float int lambda long operator short signed true unsigned void")

// isTelling reports whether a word is a name that a programmer chose.
func isTelling(word string) bool {
	return len(word) > 3 && !strings.ContainsAny(word[:1], "#0123456789") && !slices.Contains(dullWords, word)
}
